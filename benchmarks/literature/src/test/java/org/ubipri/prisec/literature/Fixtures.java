package org.ubipri.prisec.literature;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Optional;
import java.util.function.Supplier;
import org.junit.jupiter.api.Assumptions;
import org.ubipri.prisec.avr.Scratch;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.literature.catalogue.Catalogue;
import org.ubipri.prisec.literature.engine.HostCompiler;
import org.ubipri.prisec.literature.engine.Sources;
import org.ubipri.prisec.literature.lab.Platform;
import org.ubipri.prisec.literature.lab.Settings;

final class Fixtures {
  static final String HEADER =
      "name,suites,implementation,block_bits,key_bits,iv_bits,tag_bits,rounds,vectors,digest\n";

  static final String COMPILER = "cc";

  private Fixtures() {}

  /** Skips the calling test if a tool is missing, except in CI. */
  static <T> T needing(Supplier<T> tool) {
    try {
      return tool.get();
    } catch (UnavailableException e) {
      if ("required".equals(System.getProperty("prisec.literature"))) {
        throw e;
      }
      return Assumptions.abort(e.getMessage());
    }
  }

  static HostCompiler compiler(Scratch scratch) {
    return needing(() -> new HostCompiler(COMPILER, Sources.unpackInto(scratch), scratch));
  }

  static void assumeCompiler() {
    try (Scratch scratch = new Scratch()) {
      compiler(scratch);
    }
  }

  static Settings quick(Platform platform, String compiler) {
    return new Settings(true, EnumSet.of(platform), Optional.empty(), compiler, "here", it -> {});
  }

  /** The built-in catalogue and some more lines, which are saved in the folder. */
  static Catalogue with(Path folder, String lines) throws IOException {
    return Catalogue.builtIn().with(Files.writeString(folder.resolve("mine.csv"), HEADER + lines));
  }
}
