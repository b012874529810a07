package org.ubipri.prisec.e2e.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.coap.context.SequenceClock;

/** Reads the input as the mark beside a credentials file that was put back from a backup. */
final class MarkTarget implements Target {
  /** Years ahead of the clock, so that only the mark can bring the counter there. */
  private static final int LEAD = 1 << 30;

  private final Path file = Inputs.scratch().resolve("credentials.json");
  private final Path mark = file.resolveSibling("credentials.json.mark");
  private final byte[] backup = Files.readAllBytes(SAMPLES.resolve("credentials-used.json"));
  private final long marked;
  private final byte[] goodMark;

  MarkTarget() throws IOException {
    marked = reserve(LEAD) + LEAD;
    goodMark = Files.readAllBytes(mark);
  }

  @Override
  public List<byte[]> samples() {
    return List.of(goodMark);
  }

  @Override
  public boolean test(byte[] input) throws IOException {
    Inputs.saved(mark, input);
    long earliest = SequenceClock.now();
    long first = reserve(1);
    String text = new String(input, ISO_8859_1);
    boolean intact = text.replaceFirst("^0+", "").equals(new String(goodMark, ISO_8859_1));
    require(first == marked ? intact : first < marked - LEAD / 2, "a damaged mark was taken");
    require(first >= earliest, "a mark has lowered the counter");
    return first == marked;
  }

  private long reserve(int count) throws IOException {
    try (CredentialsFile restored = CredentialsFile.open(Inputs.saved(file, backup))) {
      return restored.reserve(count);
    }
  }
}
