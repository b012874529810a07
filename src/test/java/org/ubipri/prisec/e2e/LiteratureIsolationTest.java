package org.ubipri.prisec.e2e;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.literature.catalogue.Catalogue;
import org.ubipri.prisec.literature.catalogue.Entry;

/** The literature's ciphers share a class path with the gateway, and must never carry traffic. */
class LiteratureIsolationTest {
  private static final String LITERATURE = "org.ubipri.prisec.literature..";
  private static final Pattern MODULE = Pattern.compile("(?<=<module>)[^<]+");

  @Test
  void onlyTheCommandLineDependsOnTheirArtifact() throws IOException {
    String root = Files.readString(Cli.ROOT.resolve("pom.xml"));
    List<String> dependents = new ArrayList<>();
    for (String module : MODULE.matcher(root).results().map(MatchResult::group).toList()) {
      String pom = Files.readString(Cli.ROOT.resolve(module).resolve("pom.xml"));
      if (pom.contains(">prisec-bench-literature<") || pom.contains(">prisec-cli<")) {
        dependents.add(module);
      }
    }
    // The last three package or run the command, and nothing depends on them.
    assertThat(dependents)
        .containsExactlyInAnyOrder(
            "benchmarks/literature", "prisec-cli", "distribution", "benchmarks/coap", "src/test");
  }

  @Test
  void onlyBenchUsesThemAndNoneCanBeABackend() {
    JavaClasses shipped =
        new ClassFileImporter()
            .withImportOption(place -> !place.contains("/e2e/"))
            .importPackages("org.ubipri.prisec");
    noClasses()
        .that()
        .resideOutsideOfPackages(LITERATURE, "org.ubipri.prisec.cli.bench")
        .should()
        .dependOnClassesThat()
        .resideInAPackage(LITERATURE)
        .check(shipped);
    noClasses()
        .that()
        .resideInAPackage(LITERATURE)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..internal.backend", "..prisec.cipher")
        .check(shipped);
  }

  /** Two studies take a selectable cipher as a contender, with code of their own for it. */
  @Test
  void theirNamesAreNotCiphers() {
    List<String> names = Catalogue.builtIn().entries().stream().map(Entry::name).toList();
    assertThat(names)
        .filteredOn(name -> !List.of("AES-128-GCM", "ACORN-128").contains(name))
        .hasSizeGreaterThan(70)
        .allSatisfy(
            name ->
                assertThatThrownBy(() -> Cipher.parse(name))
                    .isInstanceOf(InvalidInputException.class));
  }

  @Test
  void theCommandRefusesToSelectOrSealWithThem(@TempDir Path folder) {
    Cli cli = Cli.packaged(folder);
    cli.run("keygen", "--out", "keys.json").expect(0);
    assertThat(cli.run("seal", "--keys", "keys.json", "--cipher", "TinyJAMBU-256").expect(2).err())
        .contains("Unknown cipher 'TinyJAMBU-256'");
    assertThat(
            cli.run("select", "--level", "basic", "--environment", "private", "--allow", "XTEA")
                .expect(2)
                .err())
        .contains("Unknown cipher 'XTEA'");
  }
}
