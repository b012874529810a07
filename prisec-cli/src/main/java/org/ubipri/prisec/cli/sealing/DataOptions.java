package org.ubipri.prisec.cli.sealing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.ubipri.prisec.cli.support.OutputFile;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import picocli.CommandLine.Option;

/** Where the data comes from and goes to. Nothing is written until all of it is ready. */
final class DataOptions {
  private static final Path STANDARD = Path.of("-");

  @Option(names = "--in", paramLabel = "FILE", description = "Read this, not standard input.")
  private Path in = STANDARD;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Write this, not standard output: whole or not at all, for its owner alone.")
  private Path out = STANDARD;

  @Option(
      names = "--aad",
      paramLabel = "TEXT",
      description = "Associated data, as UTF-8. Opening needs the same text as sealing.")
  private String associatedData = "";

  /** Reads at most {@code limit} bytes, and writes what becomes of them and the associated data. */
  void convert(int limit, Supplier<PrisecException> tooLarge, BinaryOperator<byte[]> change) {
    // Java puts this in place of bytes that the locale cannot decode, so two texts would be one.
    if (associatedData.contains("\uFFFD")) {
      throw new InvalidInputException("--aad is not text in this locale's encoding. Use UTF-8.");
    }
    OutputFile destination = new OutputFile(out);
    destination.requireSafe();
    try {
      destination.write(
          change.apply(new InputFile(in).read(limit, tooLarge), associatedData.getBytes(UTF_8)));
    } catch (OutOfMemoryError e) {
      throw new UnavailableException(
          "This much data does not fit in Java's heap. Set PRISEC_JAVA_OPTS=-Xmx1500m.", e);
    }
  }
}
