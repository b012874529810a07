package org.ubipri.prisec.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.ubipri.prisec.e2e.ArchitectureTest.SHIPPED;

import org.eclipse.californium.core.network.Exchange;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.database.Postgres;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.replicas.ReplicaSet;
import org.ubipri.prisec.gateway.replicas.SoleGateway;
import org.ubipri.prisec.gateway.requests.DeviceRequest;

class GatewayArchitectureTest {
  private static final String ROOT = "org.ubipri.prisec.gateway";

  @Test
  void theCommandLineComesInByTheAdministration() {
    noClasses()
        .that()
        .resideInAPackage("..prisec.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(in("store"), in("database"), in("counters"), in("endings"))
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching(ROOT + "\\..*Table")
        .orShould()
        .callMethodWhere(
            describe(
                "a backup's own methods",
                call ->
                    call.getTargetOwner().getPackageName().equals(in("backup"))
                        && !call.getTargetOwner().isRecord()))
        .check(SHIPPED);
  }

  @Test
  void aFeatureGetsTheTablesThatItNeedsAndNotTheStore() {
    classes()
        .that()
        .resideInAPackage(in("store"))
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAnyPackage(ROOT, in("store"), in("backup"), in("diagnosis"), in("health"))
        .check(SHIPPED);
  }

  @Test
  void onlyTheStoreAsksWhetherThereAreReplicas() {
    // A backup and a move work on an SQLite file by definition.
    classes()
        .that()
        .belongToAnyOf(ReplicaSet.class, SoleGateway.class, Postgres.class)
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAnyPackage(in("store"), in("replicas"), in("database"), in("backup"))
        .check(SHIPPED);
  }

  @Test
  void aDestinationKnowsNothingOfTheDevicesExchange() {
    noClasses()
        .that()
        .resideInAPackage(in("forwarding.destination"))
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Exchange.class, DeviceRequest.class)
        .check(SHIPPED);
  }

  @Test
  void theCacheOnlyReads() {
    noClasses()
        .that()
        .resideInAPackage(in("devices.cache"))
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Database.class, Devices.class, ContextStore.class)
        .check(SHIPPED);
  }

  @Test
  void springBuildsNothingButTheAdminServer() {
    noClasses()
        .that()
        .resideInAPackage(ROOT + "..")
        .and()
        .resideOutsideOfPackage(in("http"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.springframework.context..", "org.springframework.beans..")
        .check(SHIPPED);
  }

  private static String in(String feature) {
    return ROOT + "." + feature;
  }
}
