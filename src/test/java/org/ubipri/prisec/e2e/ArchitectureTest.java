package org.ubipri.prisec.e2e;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.security.Provider;
import java.security.Security;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.policy.Policy;

class ArchitectureTest {
  private static final String CLI = "org.ubipri.prisec.cli..";
  private static final String ADMISSION = "..coap.internal.admission";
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
            CLI, "picocli..", STARTER, "..internal.cose", "..internal.kdf", "..internal.select")
        .orShould()
        .dependOnClassesThat(
            resideInAPackage("..coap.internal..").and(not(resideInAPackage(ADMISSION))))
        .check(SHIPPED);
  }

  @Test
  void onlyAdmissionJudgesACipherForAListenerOrAPreview() {
    noClasses()
        .that()
        .resideInAnyPackage(COAP, GATEWAY)
        .and()
        .resideOutsideOfPackage(ADMISSION)
        .should()
        .callMethodWhere(target(owner(type(Policy.class))).and(target(name("permits"))))
        .orShould()
        .callMethodWhere(target(owner(type(Prisec.class))).and(target(name("selectFor"))))
        .check(SHIPPED);
  }

  @Test
  void noTwoClassesOfTheProductShareAName() {
    assertThat(topLevelClasses().map(JavaClass::getSimpleName)).doesNotHaveDuplicates();
  }

  @Test
  void noPackageGrowsPastWhatOneCanTakeIn() {
    assertThat(topLevelClasses().collect(groupingBy(JavaClass::getPackageName, counting())))
        .isNotEmpty()
        .allSatisfy((name, count) -> assertThat(count).as(name).isLessThanOrEqualTo(23));
  }

  /** Those of the modules whose folders are named {@code prisec-*}. */
  private static Stream<JavaClass> topLevelClasses() {
    return SHIPPED.stream()
        .filter(it -> it.isTopLevelClass() && !it.getSimpleName().endsWith("-info"))
        .filter(
            it ->
                !it.getPackageName()
                    .matches("org.ubipri.prisec.(bench|report|avr|literature)\\b.*"));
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
