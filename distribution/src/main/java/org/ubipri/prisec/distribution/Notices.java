package org.ubipri.prisec.distribution;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.cyclonedx.model.License;
import org.jspecify.annotations.Nullable;

/** THIRD-PARTY.txt, and the texts of the licences that it names. */
final class Notices {
  private static final String PREFACE =
      """
      PRISEC is under the Apache License 2.0, in LICENSE. This archive also holds the work of others,
      listed here. The texts of their licences are in the folder licenses. Their jars are unchanged,
      and keep their own notices in the entries named here; the source of each is in Maven Central,
      under the same coordinates.
      """;

  private Notices() {}

  static void write(List<Item> items, Path folder) throws IOException {
    Files.writeString(
        folder.resolve("THIRD-PARTY.txt"),
        items.stream()
            .filter(item -> !item.jar().isOurs() || !item.parts().isEmpty())
            .sorted(Comparator.comparing(item -> item.jar().file()))
            .map(Notices::paragraph)
            .collect(joining("\n", PREFACE + "\n", "")));

    Set<String> ids = new TreeSet<>();
    for (Item item : items) {
      item.licences().stream().map(License::getId).filter(Objects::nonNull).forEach(ids::add);
      item.parts().forEach(part -> ids.addAll(part.spdxIds()));
    }
    Path texts = Files.createDirectories(folder.resolve("licenses"));
    for (String id : ids) {
      Files.write(texts.resolve(id + ".txt"), textOf(id));
    }
  }

  /** CycloneDX's library carries SPDX's texts. */
  private static byte[] textOf(String id) throws IOException {
    for (String name : List.of(id, "deprecated_" + id)) {
      try (InputStream text = License.class.getResourceAsStream("/licenses/" + name + ".txt")) {
        if (text != null) {
          return text.readAllBytes();
        }
      }
    }
    throw new IllegalStateException("There is no text of the licence " + id + ".");
  }

  private static String paragraph(Item item) {
    Jar jar = item.jar();
    String licences =
        item.licences().stream()
            .map(it -> Objects.requireNonNullElse(it.getId(), it.getName()))
            .collect(joining("; "));
    StringBuilder text = new StringBuilder();
    text.append("lib/%s (%s)\n".formatted(jar.file().getFileName(), jar.purl()));
    text.append(line("Licence: " + licences, item.copyright()));
    jar.legalEntries().forEach(entry -> text.append(line("Notice: " + entry, null)));
    for (Part part : item.parts()) {
      String name = part.name() + (part.version() == null ? "" : " " + part.version());
      text.append(line("Holds " + name + ", under " + part.licence(), part.copyright()));
    }
    return text.toString();
  }

  private static String line(String fact, @Nullable String copyright) {
    return "  " + fact + (copyright == null ? "" : ". " + copyright) + "\n";
  }
}
