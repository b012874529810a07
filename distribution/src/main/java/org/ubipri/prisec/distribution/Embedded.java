package org.ubipri.prisec.distribution;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The table embedded.json, which explains itself. */
record Embedded(String about, List<Row> parts, Map<String, Terms> withoutLicenceFile) {
  record Terms(String licence, @Nullable String copyright) {}

  record Row(
      List<String> in,
      String name,
      String purl,
      String licence,
      @Nullable String copyright,
      @Nullable String entry,
      @Nullable String version) {

    Part foundIn(Jar jar) {
      return new Part(name, version == null ? null : find(version, jar), purl, licence, copyright);
    }

    private String find(String pattern, Jar jar) {
      String text =
          entry == null
              ? String.join("\n", jar.entries())
              : jar.entries().stream()
                  .filter(Pattern.compile(entry).asMatchPredicate())
                  .map(jar::content)
                  .collect(joining("\n"));
      Matcher found = Pattern.compile(pattern).matcher(text);
      if (!found.find()) {
        throw new IllegalStateException(
            jar.file() + " shows no version of " + name + ". Correct embedded.json.");
      }
      return found.group(1).replace('_', '.');
    }
  }

  List<Part> in(Jar jar) {
    return parts.stream()
        .filter(row -> row.in().contains(jar.artifact()))
        .map(row -> row.foundIn(jar))
        .toList();
  }
}
