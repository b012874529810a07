package org.ubipri.prisec.avr;

import static org.ubipri.prisec.bench.internal.document.ProfileDocument.series;

import java.util.List;
import java.util.Locale;
import org.ubipri.prisec.bench.internal.document.ProfileDocument;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.Architecture;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.device.Simd;
import org.ubipri.prisec.device.Support;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Makes a profile of the reports of {@link CipherFirmware}. Each level counts as a backend. */
public final class CipherProfile {
  private static final HardwareClass HARDWARE =
      new HardwareClass(Architecture.AVR, Support.NO, Support.NO, Simd.NONE);

  private static final String METHOD_KEY = "firmware";
  private static final String METHOD =
      "prisec-device built with avr-gcc %s, and run %s. Cycles are counted by the processor's"
          + " timers, with 16 bytes of associated data. They include expanding the key, which every"
          + " message does; key set-up is an empty message. RAM leaves out the key, the nonce and"
          + " the message.";

  private static final String POWER_KEY = "kane-power";
  private static final String POWER =
      "Time x the power of an ATmega328P at 16 MHz during encryption in Kane et al., Security and"
          + " Performance in IoT: A Balancing Act, IEEE Access 8, 2020: ChaCha20's for"
          + " ChaCha20-Poly1305, ACORN's for ACORN and AES-CTR's for the rest.";

  private CipherProfile() {}

  /** The origin is {@code SIMULATED} or {@code MEASURED}. */
  public static Profile of(String id, Origin origin, List<Report> reports) {
    Line start = reports.get(0).only("start");
    int megahertz = start.number("hz") / 1_000_000;
    String where = origin == Origin.SIMULATED ? "in simavr" : "on a board";
    ProfileDocument document =
        new ProfileDocument(
                id,
                "prisec-device on an ATmega328P at " + megahertz + " MHz, " + where,
                ProfileDocument.hardware(HARDWARE).put("clockMhz", megahertz))
            .source(METHOD_KEY, METHOD.formatted(start.text("gcc"), where))
            .source(POWER_KEY, POWER);
    for (Report report : reports) {
      CipherCosts.in(report).forEach(costs -> add(document, origin, costs));
    }
    return document.toProfile();
  }

  private static void add(ProfileDocument document, Origin origin, CipherCosts costs) {
    List<ObjectNode> points =
        costs.messages().stream()
            .map(
                message ->
                    JsonNodeFactory.instance
                        .objectNode()
                        .put("bytes", message.bytes())
                        .put("encrypt", message.seal())
                        .put("decrypt", message.open()))
            .toList();
    document
        .figure(costs.cipher(), "device-" + costs.level().name().toLowerCase(Locale.ROOT))
        .set("time", series(origin, METHOD_KEY, "cycles", points))
        .set(
            "keySetup",
            series(origin, METHOD_KEY).put("unit", "cycles").put("value", costs.setupCycles()))
        .set(
            "memory",
            series(origin, METHOD_KEY)
                .put("flashBytes", costs.flashBytes())
                .put("ramBytes", costs.ramBytes()))
        .set(
            "energy",
            series(Origin.ESTIMATED, POWER_KEY).put("milliwatts", milliwatts(costs.cipher())));
  }

  private static double milliwatts(Cipher cipher) {
    return switch (cipher) {
      case CHACHA20_POLY1305 -> 43.527;
      case ACORN_128 -> 43.290;
      default -> 41.704;
    };
  }
}
