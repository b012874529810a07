package org.ubipri.prisec.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleNameEndingWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.ubipri.prisec.e2e.ArchitectureTest.SHIPPED;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CoapArchitectureTest {
  private static final DescribedPredicate<JavaClass> PROTOCOL =
      inside("oscore", "grant", "admission", "session", "recovery");

  private static DescribedPredicate<JavaClass> inside(String... packages) {
    return resideInAnyPackage(
        Stream.of(packages)
            .map(it -> "org.ubipri.prisec.coap.internal." + it)
            .toArray(String[]::new));
  }

  private static void forbid(DescribedPredicate<JavaClass> from, DescribedPredicate<JavaClass> to) {
    noClasses().that(from).should().dependOnClassesThat(to).check(SHIPPED);
  }

  @Test
  void theProtocolKnowsNothingOfTheStack() {
    forbid(PROTOCOL, inside("udp", "wire", "bounds", "server", "client", "endpoint"));
    forbid(
        PROTOCOL,
        resideInAnyPackage(
            "org.eclipse.californium.core.network..", "org.eclipse.californium.elements"));
  }

  @Test
  void theProtocolDoesNoInputOrOutput() {
    forbid(PROTOCOL, resideInAnyPackage("java.nio.file..", "java.nio.channels.."));
    forbid(PROTOCOL, resideInAPackage("java.net").and(not(simpleNameEndingWith("Address"))));
    forbid(PROTOCOL, simpleName("Thread").or(simpleName("ScheduledExecutorService")));
  }

  @Test
  void recoveryKnowsNothingOfCalifornium() {
    forbid(inside("recovery"), resideInAPackage("org.eclipse.californium.."));
  }

  @Test
  void servingAndCallingMeetOnlyInTheEndpoint() {
    forbid(inside("server"), inside("client", "recovery", "endpoint"));
    forbid(inside("client"), inside("server", "endpoint"));
  }

  @Test
  void theWireFormatKnowsNoLayer() {
    forbid(inside("wire"), inside("bounds", "server", "client", "recovery", "endpoint"));
    forbid(inside("wire"), resideInAPackage("org.eclipse.californium.core.network.stack"));
  }

  @Test
  void theBoundsKnowNothingOfOscoreSoThatAnyListenerCanShareThem() {
    forbid(inside("bounds"), PROTOCOL);
    forbid(inside("bounds"), inside("wire", "server", "client", "endpoint"));
    forbid(inside("bounds"), resideInAPackage("org.ubipri.prisec.coap.context"));
  }

  @Test
  void californiumIsNotReachedByReflection() {
    noClasses()
        .that()
        .resideInAPackage("org.ubipri.prisec.coap..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("java.lang.reflect")
        .orShould()
        .callMethod(Class.class, "getEnclosingClass")
        .orShould()
        .callMethod(Class.class, "forName", String.class)
        .check(SHIPPED);
  }
}
