package org.ubipri.prisec.distribution;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.cyclonedx.exception.GeneratorException;
import org.cyclonedx.model.License;

/**
 * A step of the build: lists what the archive holds, as an SBOM and as legal notices. CycloneDX's
 * own plugin does not run offline, and cannot be told what the jars embed.
 */
public final class Inventory {
  private static final String APACHE = "Apache-2.0";

  private final Poms poms;
  private final Embedded embedded;
  private final NativeLibraries nativeLibraries;

  Inventory(Poms poms, Embedded embedded, NativeLibraries nativeLibraries) {
    this.poms = poms;
    this.embedded = embedded;
    this.nativeLibraries = nativeLibraries;
  }

  /** Takes the checkout, Maven's local repository, the build's time and the folder to write. */
  public static void main(String[] args) throws IOException, GeneratorException {
    Path root = Path.of(args[0]);
    Path packaged = root.resolve("prisec-cli/target");
    ObjectMapper json = new ObjectMapper();
    Jar command =
        Jar.ofTree(
            json.readTree(packaged.resolve("dependencies.json").toFile()),
            packaged.resolve("prisec.jar"),
            packaged.resolve("lib"));
    Inventory inventory =
        new Inventory(
            new Poms(Path.of(args[1])),
            json.readValue(root.resolve("distribution/embedded.json").toFile(), Embedded.class),
            new NativeLibraries(root.resolve("prisec-native/target/native")));
    List<Item> items = command.all().map(inventory::itemOf).toList();

    Path folder = Files.createDirectories(Path.of(args[3]));
    Files.writeString(folder.resolve("sbom.cdx.json"), Sbom.of(items, Instant.parse(args[2])));
    Notices.write(items, folder);
  }

  Item itemOf(Jar jar) {
    List<Part> parts =
        Stream.concat(embedded.in(jar).stream(), nativeLibraries.in(jar).stream()).toList();
    if (jar.isOurs()) {
      return new Item(jar, List.of(licence(APACHE)), null, parts);
    }
    Embedded.Terms terms = embedded.withoutLicenceFile().get(jar.artifact());
    if (terms != null) {
      return new Item(jar, List.of(licence(terms.licence())), terms.copyright(), parts);
    }
    List<License> licences = poms.licencesOf(jar);
    // The others want a copyright line or a text of their own passed on.
    if (licences.stream().noneMatch(it -> APACHE.equals(it.getId()))
        && jar.legalEntries().isEmpty()) {
      throw new IllegalStateException(
          jar.file() + " carries no licence. Put its terms in embedded.json.");
    }
    return new Item(jar, licences, null, parts);
  }

  private static License licence(String spdxId) {
    License licence = new License();
    licence.setId(spdxId);
    return licence;
  }
}
