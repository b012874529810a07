package org.ubipri.prisec.distribution;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import org.cyclonedx.Version;
import org.cyclonedx.exception.GeneratorException;
import org.cyclonedx.exception.ParseException;
import org.cyclonedx.generators.BomGeneratorFactory;
import org.cyclonedx.model.Bom;
import org.cyclonedx.model.Component;
import org.cyclonedx.model.Dependency;
import org.cyclonedx.model.Hash;
import org.cyclonedx.model.LicenseChoice;
import org.cyclonedx.model.Metadata;
import org.cyclonedx.model.license.Expression;
import org.cyclonedx.parsers.JsonParser;
import org.cyclonedx.util.BomUtils;

/** The software bill of materials, in CycloneDX's JSON. */
final class Sbom {
  private static final Version FORMAT = Version.VERSION_16;

  private Sbom() {}

  /** The first item is the product. The same jars give the same text. */
  @SuppressWarnings("JavaUtilDate") // The library takes no other.
  static String of(List<Item> items, Instant time) throws IOException, GeneratorException {
    Bom bom = new Bom();
    Metadata metadata = new Metadata();
    metadata.setTimestamp(Date.from(time));
    metadata.setComponent(component(items.get(0), Component.Type.APPLICATION));
    bom.setMetadata(metadata);
    for (Item item : items.subList(1, items.size())) {
      bom.addComponent(component(item, Component.Type.LIBRARY));
    }
    for (Item item : items) {
      // Maven's tree names each jar once, so an empty list here could be untrue.
      if (!item.jar().dependencies().isEmpty()) {
        Dependency node = new Dependency(item.jar().purl());
        item.jar().dependencies().forEach(it -> node.addDependency(new Dependency(it.purl())));
        bom.addDependency(node);
      }
    }
    bom.setSerialNumber("urn:uuid:" + UUID.nameUUIDFromBytes(text(bom).getBytes(UTF_8)));
    String text = text(bom);
    List<ParseException> faults = new JsonParser().validate(text, FORMAT);
    if (!faults.isEmpty()) {
      throw new IllegalStateException("The SBOM breaks CycloneDX's schema: " + faults);
    }
    return text;
  }

  private static String text(Bom bom) throws GeneratorException {
    return BomGeneratorFactory.createJson(FORMAT, bom).toJsonString(true);
  }

  private static Component component(Item item, Component.Type type) throws IOException {
    Jar jar = item.jar();
    Component component = new Component();
    component.setType(type);
    component.setBomRef(jar.purl());
    component.setPurl(jar.purl());
    component.setGroup(jar.group());
    component.setName(jar.artifact());
    component.setVersion(jar.version());
    component.setCopyright(item.copyright());
    component.setHashes(
        BomUtils.calculateHashes(jar.file().toFile(), FORMAT, List.of(Hash.Algorithm.SHA_256)));
    LicenseChoice licences = new LicenseChoice();
    licences.setLicenses(item.licences());
    component.setLicenses(licences);
    item.parts().forEach(part -> component.addComponent(component(part, jar)));
    return component;
  }

  private static Component component(Part part, Jar holder) {
    Component component = new Component();
    component.setType(Component.Type.LIBRARY);
    component.setBomRef(holder.purl() + " " + part.versionedPurl());
    component.setPurl(part.versionedPurl());
    component.setName(part.name());
    component.setVersion(part.version());
    component.setCopyright(part.copyright());
    LicenseChoice licences = new LicenseChoice();
    licences.setExpression(new Expression(part.licence()));
    component.setLicenses(licences);
    return component;
  }
}
