package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requireFitMessage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.literature.catalogue.Catalogue;
import org.ubipri.prisec.literature.catalogue.Entry;

/** A user's ciphers for the benchmarks. Their sizes go to a C compiler, and names to a terminal. */
final class CatalogueTarget implements Target {
  private final Path file = Inputs.scratch().resolve("mine.csv");

  CatalogueTarget() throws IOException {}

  @Override
  public boolean test(byte[] input) throws IOException {
    Inputs.saved(file, input);
    Optional<Catalogue> catalogue = parsed(() -> new Catalogue(List.of()).with(file));
    catalogue.ifPresent(it -> it.entries().forEach(CatalogueTarget::requireUsable));
    return catalogue.isPresent();
  }

  private static void requireUsable(Entry entry) {
    requireFitMessage(entry + entry.rounds() + entry.structure() + entry.note());
    require(!entry.suites().isEmpty(), "no suite times the cipher");
    require(entry.keyBytes() > 0 && entry.keyBytes() * 8 == entry.keyBits(), "a key in part");
    require(entry.blockBytes() <= 64 && entry.tagBytes() <= 64, "more than C's buffers hold");
  }
}
