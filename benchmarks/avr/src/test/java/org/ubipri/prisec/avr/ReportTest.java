package org.ubipri.prisec.avr;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;

/** From serial output to a profile. The capture is of the firmware in simavr. */
class ReportTest {
  private static final String CAPTURE = TextFiles.resource(ReportTest.class, "/capture.txt");

  private static Profile profile(String capture) {
    return CipherProfile.of("board", Origin.MEASURED, List.of(Report.parse(capture, "capture")));
  }

  private static String eachLine(UnaryOperator<String> change) {
    return CAPTURE.lines().map(change).collect(joining("\r\n"));
  }

  /** As if the firmware itself had said otherwise. */
  private static String reported(String regex, String replacement) {
    return eachLine(
        line -> {
          String text = line.replaceFirst(" crc=\\d+", "").replaceFirst(regex, replacement);
          return text + " crc=" + Report.crc(text);
        });
  }

  private static void assertRefused(String capture, String... causes) {
    assertThatThrownBy(() -> profile(capture))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(causes);
  }

  @Test
  void aRunAndItsLinesHaveBounds() {
    String start = CAPTURE.lines().findFirst().orElseThrow() + "\n";
    String line = "prisec a crc=" + Report.crc("prisec a") + "\n";
    assertRefused(start + line.repeat(1000), "at most 1000 lines");
    // Each of these words once began a search to the end of the line.
    assertRefused(start + "prisec a ".repeat(20_000), "line 2 is damaged");
  }

  @Test
  void cyclesBecomeTimeAndEnergy() {
    Profile profile =
        profile(reported("bytes=128 seal=\\d+ open=\\d+", "bytes=128 seal=7000 open=9000"));

    Cost time = profile.time(Cipher.CHACHA20_POLY1305, 128).orElseThrow();
    assertThat(time.amount()).as("nanoseconds at 16 MHz").isEqualTo(1e6);
    assertThat(time.origin()).isEqualTo(Origin.MEASURED);
    assertThat(time.backend()).isEqualTo("device-os");
    Cost energy = profile.energy(Cipher.CHACHA20_POLY1305, 128).orElseThrow();
    assertThat(energy.amount()).as("nanojoules at 43.5 mW").isBetween(43_500.0, 43_550.0);
    assertThat(energy.origin()).isEqualTo(Origin.ESTIMATED);
  }

  @Test
  void whatTerminalsAddChangesNothing() {
    String half = CAPTURE.substring(0, CAPTURE.length() / 2);
    for (String capture :
        List.of(
            eachLine(line -> "10:42:07.113 -> " + line),
            eachLine(line -> line + "  \r\n"),
            "--- Terminal on /dev/ttyACM0\n\u00ff\u00f8" + CAPTURE + "--- exit ---",
            half + "\r\n" + CAPTURE,
            CAPTURE + half)) {
      assertThat(profile(capture).toJson()).isEqualTo(profile(CAPTURE).toJson());
    }
  }

  @Test
  void aChangedCharacterIsNeverMisread() {
    String expected = profile(CAPTURE).toJson();
    Random random = new Random(8);
    int refused = 0;
    for (int i = 0; i < 500; i++) {
      char[] text = CAPTURE.toCharArray();
      text[random.nextInt(text.length)] ^= (char) (1 << random.nextInt(8));
      try {
        assertThat(profile(new String(text)).toJson()).isEqualTo(expected);
      } catch (InvalidInputException e) {
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(450);
  }

  @Test
  void aBrokenCaptureIsRefusedWithItsCause() {
    assertRefused("", "no 'prisec start' line", "115200");
    assertRefused(CAPTURE.substring(0, CAPTURE.indexOf("prisec end")), "stops before");
    assertRefused(CAPTURE.replaceFirst("bytes=16", "bytes=17"), "line 5 is damaged");
    assertRefused(CAPTURE.replaceFirst("prisec message.*bytes=16.*", ""), "lost or repeated");
  }

  @Test
  void aRunThatWentWrongIsRefused() {
    assertRefused(reported("(bytes=64 .*tag=)..", "$1zz"), "ChaCha20-Poly1305 gave a wrong tag");
    assertRefused(reported("prisec memory.*", "prisec fault reason=out-of-ram"), "out-of-ram");
    assertRefused(reported("prisec ciphers", "prisec other"), "0 'ciphers' lines");
    assertRefused(reported("cipher=24", "cipher=25"), "does not know the cipher");
    assertRefused(reported("bytes=8 ", "bytes=-8 "), "'bytes' is not from 0");
  }
}
