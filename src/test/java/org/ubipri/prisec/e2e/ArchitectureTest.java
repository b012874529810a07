package org.ubipri.prisec.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.security.Provider;
import java.security.Security;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String CLI = "org.ubipri.prisec.cli..";
  private static final String COAP = "org.ubipri.prisec.coap..";
  private static final String GATEWAY = "org.ubipri.prisec.gateway..";
  private static final String STARTER = "org.ubipri.prisec.spring..";
  static final JavaClasses SHIPPED =
      new ClassFileImporter()
          .withImportOption(place -> !place.contains("/e2e/") && !place.contains("/testkit/"))
          .importPackages("org.ubipri.prisec");

  @Test
  void packagesHaveNoCycles() {
    slices().matching("org.ubipri.(**)").should().beFreeOfCycles().check(SHIPPED);
  }

  @Test
  void librariesKnowNothingOfSpringOrTheCommandLine() {
    noClasses()
        .that()
        .resideOutsideOfPackages(CLI, GATEWAY, STARTER)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            CLI, GATEWAY, STARTER, "picocli..", "org.springframework..", "io.micrometer..")
        .check(SHIPPED);
  }

  @Test
  void theStarterUsesOnlyThePublicApiAndAddsNothingToIt() {
    noClasses()
        .that()
        .resideInAPackage(STARTER)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(CLI, "org.ubipri..internal..")
        .check(SHIPPED);
    noClasses()
        .that()
        .resideInAPackage(STARTER)
        .and()
        .doNotHaveSimpleName("PrisecAutoConfiguration")
        .should()
        .bePublic()
        .check(SHIPPED);
  }

  @Test
  void theGatewayProtectsTrafficThroughThePublicApi() {
    noClasses()
        .that()
        .resideInAPackage(GATEWAY)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            CLI,
            "picocli..",
            "..coap.internal..",
            "..internal.cose",
            "..internal.kdf",
            "..internal.select")
        .check(SHIPPED);
  }

  @Test
  void sealingDrawsNoWeakRandomness() {
    noClasses()
        .that()
        .resideInAnyPackage("org.ubipri.prisec", "..internal.cose")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Random.class, SplittableRandom.class, ThreadLocalRandom.class)
        .check(SHIPPED);
  }

  @Test
  void coreKnowsNothingOfCoap() {
    noClasses()
        .that()
        .resideOutsideOfPackages(CLI, COAP, GATEWAY, STARTER)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(COAP, "org.eclipse.californium..")
        .check(SHIPPED);
  }

  @Test
  void policyDependsOnNothingThatKnowsACost() {
    noClasses()
        .that()
        .resideInAPackage("..prisec.policy")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..prisec.profile", "..prisec.device", "..internal.backend")
        .check(SHIPPED);
  }

  @Test
  void thereIsNoGlobalState() {
    // A shared library is loaded once for the whole process, so its handle is the one exception.
    fields()
        .that()
        .areStatic()
        .and()
        .doNotHaveFullName("org.ubipri.prisec.internal.jna.Library.loaded")
        .should()
        .beFinal()
        .check(SHIPPED);
    noClasses().should().callMethod(Security.class, "addProvider", Provider.class).check(SHIPPED);
  }

  @Test
  void librariesNeitherPrintNorExit() {
    noClasses()
        .that()
        .resideOutsideOfPackage(CLI)
        .should()
        .accessField(System.class, "out")
        .orShould()
        .accessField(System.class, "err")
        .orShould()
        .callMethod(System.class, "exit", int.class)
        .check(SHIPPED);
  }
}
