package org.ubipri.prisec.profile;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.Architecture;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.device.Simd;
import org.ubipri.prisec.device.Support;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.internal.names.ProfileNames;

/** Reads the stored form of a profile, which {@code profile.schema.json} describes. */
final class ProfileFormat {
  private static final int SCHEMA_VERSION = 1;
  private static final int MAX_FIGURES = 500;

  private ProfileFormat() {}

  static Profile read(String json, String source) {
    JsonValue root = Json.parse(json, source);
    root.requireSchemaVersion(SCHEMA_VERSION)
        .allowKeys(
            "$schema", "schemaVersion", "id", "description", "hardware", "sources", "figures");
    JsonValue hardware =
        root.get("hardware")
            .allowKeys(
                "architecture",
                "hardwareAes",
                "carrylessMultiply",
                "simd",
                "clockMhz",
                "fingerprint");
    return new Profile(
        name(root.get("id")),
        root.has("description") ? root.get("description").label() : "",
        new HardwareClass(
            hardware.get("architecture").as(Architecture::parse),
            support(hardware.get("hardwareAes")),
            support(hardware.get("carrylessMultiply")),
            hardware.get("simd").as(Simd::parse)),
        hardware.has("fingerprint") ? hardware.get("fingerprint").label() : null,
        figures(root.get("figures"), new CurveFormat(root.get("sources"), hardware)),
        json);
  }

  private static List<Figure> figures(JsonValue list, CurveFormat curves) {
    if (list.list().size() > MAX_FIGURES) {
      throw list.error("a profile has at most " + MAX_FIGURES + " figures.");
    }
    List<Figure> figures = new ArrayList<>();
    for (JsonValue entry : list.nonEmptyList()) {
      Figure figure = figure(entry, curves);
      for (Figure earlier : figures) {
        requireCompatible(earlier, figure, entry);
      }
      figures.add(figure);
    }
    return figures;
  }

  private static Figure figure(JsonValue entry, CurveFormat curves) {
    entry.allowKeys("cipher", "backend", "time", "energy", "keySetup", "memory");
    Curve time = curves.time(entry.get("time"));
    String backend = name(entry.get("backend"));
    if (entry.has("memory")) {
      curves.checkMemory(entry.get("memory"));
    }
    return new Figure(
        entry.get("cipher").as(Cipher::parse),
        backend,
        time,
        entry.has("energy") ? curves.energy(entry.get("energy"), time) : null,
        entry.has("keySetup") ? curves.keySetup(entry.get("keySetup"), backend) : null);
  }

  private static void requireCompatible(Figure earlier, Figure figure, JsonValue entry) {
    if (earlier.cipher() == figure.cipher() && earlier.backend().equals(figure.backend())) {
      throw entry.error(figure.cipher() + " on " + figure.backend() + " appears twice.");
    }
    Curve before = earlier.energy();
    Curve now = figure.energy();
    if (before != null && now != null && before.unit() != now.unit()) {
      throw entry.get("energy").error("joules and mAh cannot be compared. Use one throughout.");
    }
  }

  private static Support support(JsonValue value) {
    return value.isNull() ? Support.UNKNOWN : Support.of(value.bool());
  }

  private static String name(JsonValue value) {
    return ProfileNames.normalised(value.string())
        .orElseThrow(() -> value.error(ProfileNames.RULE));
  }
}
