package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;
import static org.ubipri.prisec.e2e.fuzz.Checks.requireFitMessage;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.internal.io.TextFiles;

/** What is made of a dump is safe to show, and does not depend on its line endings. */
final class CpuinfoTarget implements Target {
  private final Path file = Inputs.scratch().resolve("cpuinfo");

  CpuinfoTarget() throws IOException {}

  @Override
  public boolean test(byte[] input) throws IOException {
    Inputs.saved(file, input);
    Capabilities device = parsed(() -> Capabilities.fromCpuinfo(file)).orElse(null);
    if (device == null) {
      return false;
    }
    require(device.cores() > 0, "no cores");
    requireFitMessage(device.fingerprint());
    String crlf = TextFiles.read(file).lines().collect(Collectors.joining("\r\n", "\r\n", ""));
    Capabilities again =
        Capabilities.fromCpuinfo(Inputs.saved(file, crlf.getBytes(StandardCharsets.UTF_16)));
    require(
        again.fingerprint().equals(device.fingerprint()) && again.cores() == device.cores(),
        "Windows' copy describes another device");
    return true;
  }
}
