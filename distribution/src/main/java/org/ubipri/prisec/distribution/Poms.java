package org.ubipri.prisec.distribution;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.xml.XmlMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.cyclonedx.model.License;
import org.cyclonedx.util.LicenseResolver;

/** The licences that libraries declare, read from Maven's local repository. */
record Poms(Path repository) {
  private static final XmlMapper XML = new XmlMapper();

  /** Each has an SPDX id if its name or address is a known one, and otherwise both of those. */
  List<License> licencesOf(Jar jar) {
    JsonNode pom = read(jar.group(), jar.artifact(), jar.version());
    while (!pom.has("licenses") && pom.has("parent")) {
      JsonNode parent = pom.get("parent");
      pom = read(text(parent, "groupId"), text(parent, "artifactId"), text(parent, "version"));
    }
    JsonNode declared = pom.path("licenses").path("license");
    List<License> licences = new ArrayList<>();
    if (declared.isArray()) {
      declared.forEach(one -> licences.add(licence(one)));
    } else if (declared.isObject()) {
      licences.add(licence(declared));
    } else {
      throw new IllegalStateException(jar.purl() + " declares no licence.");
    }
    return licences;
  }

  private static License licence(JsonNode declared) {
    String name = text(declared, "name");
    String url = text(declared, "url");
    License licence = new License();
    Stream.of(name, url)
        .flatMap(text -> spdxId(text).stream())
        .findFirst()
        .ifPresentOrElse(
            licence::setId,
            () -> {
              licence.setName(name);
              licence.setUrl(url.isEmpty() ? null : url);
            });
    return licence;
  }

  private static Optional<String> spdxId(String text) {
    return Optional.of(text)
        .filter(it -> !it.isEmpty())
        .map(it -> LicenseResolver.resolve(it, false))
        .map(choice -> choice.getLicenses())
        .map(licences -> licences.get(0).getId());
  }

  private JsonNode read(String group, String artifact, String version) {
    Path folder = repository.resolve(Path.of(group.replace('.', '/'), artifact, version));
    try {
      return XML.readTree(folder.resolve(artifact + "-" + version + ".pom").toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String text(JsonNode node, String name) {
    return node.path(name).asText().strip();
  }
}
