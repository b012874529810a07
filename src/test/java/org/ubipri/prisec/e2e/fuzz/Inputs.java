package org.ubipri.prisec.e2e.fuzz;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** Where inputs come from, and where they go for a parser that reads only files. */
final class Inputs {
  private static final Path KEPT = Target.ROOT.resolve("src/test/fuzz");

  private Inputs() {}

  /** The inputs that are kept for a target: seeds, and all that once failed. */
  static List<byte[]> keptFor(String target) throws IOException {
    return in(KEPT.resolve(target));
  }

  static List<byte[]> in(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return of(files.sorted().toArray(Path[]::new));
    }
  }

  static List<byte[]> of(Path... files) throws IOException {
    List<byte[]> inputs = new ArrayList<>();
    for (Path file : files) {
      inputs.add(Files.readAllBytes(file));
    }
    return inputs;
  }

  static List<byte[]> hex(String... inputs) {
    return Stream.of(inputs).map(it -> HexFormat.of().parseHex(it.replace(" ", ""))).toList();
  }

  /** A new folder in the build's own. */
  static Path scratch() throws IOException {
    Path folder = Files.createDirectories(Target.ROOT.resolve("src/test/target/fuzz/scratch"));
    return Files.createTempDirectory(folder, "");
  }

  /** Writes in place, as some file systems flush a file that was emptied and written again. */
  static Path saved(Path file, byte[] input) throws IOException {
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.write(input);
      out.setLength(input.length);
    }
    return file;
  }
}
