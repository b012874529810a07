package org.ubipri.prisec.cli.profile;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import org.ubipri.prisec.avr.CipherProfile;
import org.ubipri.prisec.avr.Report;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;

/** What a board printed when it ran the image from {@code prisec bench --firmware}. */
final class SerialOutputImporter implements Importer {
  private static final String DEFAULT_ID = "atmega328p-board";
  private static final int MAX_BYTES = TextFiles.MAX_MEBIBYTES << 20;

  @Override
  public String kind() {
    return "the serial output of 'prisec bench --firmware' at 115200 baud";
  }

  @Override
  public boolean recognises(byte[] content) {
    return Report.appearsIn(text(content));
  }

  @Override
  public Profile read(byte[] content, String source) {
    if (content.length > MAX_BYTES) {
      throw new InvalidInputException(
          source + ": serial output is at most " + TextFiles.MAX_MEBIBYTES + " MiB. Keep one run.");
    }
    String text = text(content);
    Origin origin = Report.isSimavrOutput(text) ? Origin.SIMULATED : Origin.MEASURED;
    return CipherProfile.of(DEFAULT_ID, origin, List.of(Report.parse(text, source)));
  }

  /**
   * A report is ASCII amid a bootloader's noise, which fits no encoding. Without its zero bytes,
   * PowerShell's UTF-16 is ASCII too.
   */
  private static String text(byte[] content) {
    return new String(content, 0, Math.min(content.length, MAX_BYTES), ISO_8859_1)
        .replace("\0", "");
  }
}
