package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.internal.json.Json;

/** No edit of a file with a counter is accepted, unless it leaves the counter where it was. */
final class CredentialsTarget implements Target {
  private final Path file = Inputs.scratch().resolve("credentials.json");
  private final long counter = counterIn(SAMPLES.resolve("credentials-used.json"));

  CredentialsTarget() throws IOException {}

  @Override
  public List<byte[]> samples() throws IOException {
    return Inputs.of(
        SAMPLES.resolve("credentials-unused.json"), SAMPLES.resolve("credentials-used.json"));
  }

  @Override
  public boolean test(byte[] input) throws IOException {
    Inputs.saved(file, input);
    Credentials credentials = parsed(this::read).orElse(null);
    if (credentials == null) {
      return false;
    }
    require(credentials.masterSecret().length >= 16, "a short secret");
    require(!Arrays.equals(credentials.senderId(), credentials.recipientId()), "one id for both");
    require(counterIn(file) == -1 || counterIn(file) == counter, "an edited counter");
    return true;
  }

  private Credentials read() {
    try (CredentialsFile opened = CredentialsFile.open(file)) {
      return opened.credentials();
    }
  }

  private static long counterIn(Path file) {
    return Json.read(file).find("nextSequenceNumber").map(it -> (long) it.number()).orElse(-1L);
  }
}
