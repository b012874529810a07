package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.ubipri.prisec.avr.CipherProfile;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;

/** A board's serial output gives a usable profile, or a refusal. */
final class SerialTarget implements Target {
  /** Stands for a line's right checksum, which a fuzzer would not find. */
  private static final Pattern UNSUMMED = Pattern.compile("(?m)^(.*) crc=\\?$");

  @Override
  public List<byte[]> samples() throws IOException {
    return Inputs.of(ROOT.resolve("benchmarks/avr/src/test/resources/capture.txt"));
  }

  @Override
  public boolean test(byte[] input) {
    String text =
        UNSUMMED
            .matcher(new String(input, StandardCharsets.ISO_8859_1))
            .replaceAll(line -> "$1 crc=" + xmodem(line.group(1)));
    Optional<Profile> profile =
        parsed(
            () ->
                CipherProfile.of(
                    "board",
                    Origin.MEASURED,
                    List.of(org.ubipri.prisec.avr.Report.parse(text, "capture"))));
    profile.ifPresent(ProfileTarget::requireUsable);
    return profile.isPresent();
  }

  private static int xmodem(String line) {
    int crc = 0;
    for (int i = 0; i < line.length() * 8; i++) {
      int bit = (line.charAt(i / 8) >> (7 - i % 8)) & 1;
      crc = ((crc << 1) & 0xFFFF) ^ ((crc >> 15) == bit ? 0 : 0x1021);
    }
    return crc;
  }
}
