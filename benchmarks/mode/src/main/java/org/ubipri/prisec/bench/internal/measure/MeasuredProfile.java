package org.ubipri.prisec.bench.internal.measure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.zip.CRC32;
import org.ubipri.prisec.bench.internal.document.ProfileDocument;
import org.ubipri.prisec.bench.internal.timing.Summary;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.profile.Origin;
import tools.jackson.databind.node.ObjectNode;

/** Writes a run's timings as a profile of the hardware that they were taken on. */
public final class MeasuredProfile {
  private static final String SOURCE = "bench";
  private static final int MAX_NAME_LENGTH = 32;

  private MeasuredProfile() {}

  /** The same for every run on one kind of hardware, so that a new profile replaces the old. */
  public static String idOf(Capabilities device) {
    String name =
        nameOf(device)
            .toLowerCase(Locale.ROOT)
            .replaceAll("\\((r|tm)\\)|\\bcpu\\b|@.*", "")
            .replaceAll("[^a-z0-9]+", " ")
            .strip();
    name = name.substring(0, Math.min(name.length(), MAX_NAME_LENGTH));
    CRC32 checksum = new CRC32();
    checksum.update(device.fingerprint().getBytes(UTF_8));
    String suffix = HexFormat.of().toHexDigits(checksum.getValue(), 6);
    return (name + " " + suffix).strip().replaceAll(" +", "-");
  }

  public static ProfileDocument of(
      String id, Capabilities device, Effort effort, List<Timings> all, Noise noise) {
    ObjectNode hardware =
        ProfileDocument.hardware(device.hardwareClass()).put("fingerprint", device.fingerprint());
    ProfileDocument document =
        new ProfileDocument(id, nameOf(device), hardware)
            .source(SOURCE, method(effort, all, noise));
    for (Timings timings : all) {
      Contender contender = timings.contender();
      ObjectNode figure = document.figure(contender.cipher(), contender.backend().name());
      List<ObjectNode> points = timings.points().stream().map(MeasuredProfile::point).toList();
      figure.set("time", ProfileDocument.series(Origin.MEASURED, SOURCE, "ns", points));
      // The set-up is a difference of two times, which noise can swallow.
      Summary keySetup = timings.keySetup();
      if (keySetup.median() > 0) {
        double spread = ProfileDocument.rounded(keySetup.spread());
        figure.set(
            "keySetup",
            ProfileDocument.series(Origin.MEASURED, SOURCE)
                .put("unit", "ns")
                .put("value", keySetup.median())
                .put("spread", spread));
      }
    }
    return document;
  }

  private static String nameOf(Capabilities device) {
    return device.coreNames().isEmpty()
        ? device.hardwareClass().architecture().toString()
        : String.join(" and ", device.coreNames());
  }

  private static ObjectNode point(Timings.Point point) {
    return ProfileDocument.point(
        point.bytes(),
        point.encrypt().median(),
        point.decrypt().median(),
        point.roundTrip().spread());
  }

  private static String method(Effort effort, List<Timings> all, Noise noise) {
    String backends =
        all.stream()
            .map(it -> it.contender().backend().description())
            .distinct()
            .collect(joining(", "));
    return String.format(
        Locale.ROOT,
        "prisec bench%s, %s, Java %s, on %s. Medians of interleaved turns with %d bytes of"
            + " associated data; the typical spread was %.1f%%.%s",
        effort.quick() ? " --quick" : "",
        LocalDate.now(ZoneOffset.UTC),
        Runtime.version(),
        backends,
        Link.AAD_BYTES,
        100 * noise.spread(),
        noise.signs().map(it -> " " + it).orElse(""));
  }
}
