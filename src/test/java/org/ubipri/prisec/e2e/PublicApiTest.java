package org.ubipri.prisec.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import java.io.IOException;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleDescriptor.Exports;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Whatever is public must work for good, so nothing may become public by accident. */
class PublicApiTest {
  private static final String ROOT = "org.ubipri.prisec";
  private static final Pattern LIBRARY_JAR =
      Pattern.compile("/prisec-(core|native|coap|bench|spring-boot-starter)-\\d[^/]*\\.jar!");
  private static final List<JavaClass> API =
      ArchitectureTest.SHIPPED.stream()
          .filter(type -> isInLibrary(type) && isVisible(type) && !isInternal(type))
          .toList();

  @Test
  void theTypesAreThoseThatTheManualLists() throws IOException {
    Set<String> listed = new TreeSet<>();
    for (String line : Files.readAllLines(Cli.ROOT.resolve("docs/compatibility.md"))) {
      if (line.startsWith("| `" + ROOT)) {
        String[] cells = line.replace("`", "").split("\\|", -1);
        for (String name : cells[2].split(",", -1)) {
          listed.add(cells[1].strip() + "." + name.strip());
        }
      }
    }
    assertThat(API.stream().map(type -> type.getName().replace('$', '.')))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(listed);
  }

  @Test
  void theModulesExportThoseTypesPackagesAndNoOthers() throws IOException {
    // The starter has no descriptor, since Spring reflects on all of it.
    Set<String> exported = new TreeSet<>(Set.of(ROOT + ".spring"));
    for (String module :
        List.of("prisec-core", "prisec-native", "prisec-coap", "benchmarks/mode")) {
      try (InputStream in =
          Files.newInputStream(Cli.ROOT.resolve(module + "/target/classes/module-info.class"))) {
        ModuleDescriptor.read(in).exports().stream()
            .filter(it -> !it.isQualified())
            .map(Exports::source)
            .forEach(exported::add);
      }
    }
    assertThat(exported)
        .isEqualTo(API.stream().map(JavaClass::getPackageName).collect(Collectors.toSet()));
  }

  @Test
  void noSignatureShowsAnInternalType() {
    assertThat(API.stream().flatMap(type -> type.getMembers().stream()))
        .filteredOn(PublicApiTest::isVisible)
        .isNotEmpty()
        .filteredOn(it -> it.getAllInvolvedRawTypes().stream().anyMatch(PublicApiTest::isInternal))
        .map(JavaMember::getFullName)
        .isEmpty();
  }

  private static boolean isInLibrary(JavaClass type) {
    return LIBRARY_JAR.matcher(type.getSource().orElseThrow().getUri().toString()).find();
  }

  private static boolean isVisible(HasModifiers element) {
    Set<JavaModifier> modifiers = element.getModifiers();
    return (modifiers.contains(JavaModifier.PUBLIC) || modifiers.contains(JavaModifier.PROTECTED))
        && !(element instanceof JavaClass type
            && type.getEnclosingClass().filter(outer -> !isVisible(outer)).isPresent());
  }

  private static boolean isInternal(JavaClass type) {
    return type.getName().contains(".internal.");
  }
}
