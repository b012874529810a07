package org.ubipri.prisec.distribution;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A jar of the archive, with those that Maven brought in for it. */
record Jar(String group, String artifact, String version, Path file, List<Jar> dependencies) {
  private static final Pattern LEGAL =
      Pattern.compile("(?i)(?!.*\\.class$)(.*/)?[^/]*(licen[sc]e|notice)[^/]*");

  /** Reads the JSON of {@code dependency:tree}. The dependencies are in the folder lib. */
  static Jar ofTree(JsonNode node, Path file, Path lib) {
    List<Jar> dependencies =
        StreamSupport.stream(node.path("children").spliterator(), false)
            .map(child -> ofTree(child, lib.resolve(fileName(child)), lib))
            .toList();
    return new Jar(
        node.required("groupId").asText(),
        node.required("artifactId").asText(),
        node.required("version").asText(),
        file,
        dependencies);
  }

  private static String fileName(JsonNode node) {
    String classifier = node.path("classifier").asText();
    return "%s-%s%s.jar"
        .formatted(
            node.required("artifactId").asText(),
            node.required("version").asText(),
            classifier.isEmpty() ? "" : "-" + classifier);
  }

  /** This jar and all below it. */
  Stream<Jar> all() {
    return Stream.concat(Stream.of(this), dependencies.stream().flatMap(Jar::all));
  }

  boolean isOurs() {
    return group.equals("org.ubipri");
  }

  String purl() {
    return "pkg:maven/" + group + "/" + artifact + "@" + version;
  }

  List<String> entries() {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The licences and notices that it carries itself. */
  List<String> legalEntries() {
    return entries().stream().filter(LEGAL.asMatchPredicate()).toList();
  }

  /** One character for each byte, so that a pattern can search a binary too. */
  String content(String entry) {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      return new String(zip.getInputStream(zip.getEntry(entry)).readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
