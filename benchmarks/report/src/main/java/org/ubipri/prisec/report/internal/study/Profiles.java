package org.ubipri.prisec.report.internal.study;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.report.internal.study.Evidence.Fit;

/**
 * Turns profiles into studies. Costs come from the profile itself, as they do for selection. Its
 * JSON adds what selection has no use for: the sizes that were measured, and memory.
 */
public final class Profiles {
  private static final String SUITE = "profile";

  /** Where a cost that is given as a straight line is shown. */
  private static final List<Integer> COAP_SIZES = List.of(16, 64, 256, 1024);

  private final Profile profile;
  private final int messageBytes;
  private final JsonValue root;
  private final List<JsonValue> entries;
  private final Set<Integer> sizes = new TreeSet<>();

  private Profiles(Profile profile, int messageBytes) {
    this.profile = profile;
    this.messageBytes = messageBytes;
    this.root = Json.parse(profile.toJson(), profile.id());
    this.entries = root.get("figures").nonEmptyList();
    sizes.add(messageBytes);
    for (JsonValue entry : entries) {
      sizes.addAll(entry.get("time").has("line") ? COAP_SIZES : measuredSizes(entry, "time"));
      sizes.addAll(measuredSizes(entry, "energy"));
    }
  }

  /** A second profile with the same id is told from the first by a number. */
  public static List<Study> studies(List<Profile> profiles, int messageBytes) {
    Map<String, Integer> seen = new HashMap<>();
    List<Study> studies = new ArrayList<>();
    for (Profile profile : profiles) {
      int count = seen.merge(profile.id(), 1, Integer::sum);
      String name = profile.id() + (count > 1 ? " (" + count + ")" : "");
      studies.add(new Profiles(profile, messageBytes).study(name));
    }
    return studies;
  }

  private Study study(String name) {
    List<Series> series = new ArrayList<>();
    for (Cipher cipher : Cipher.values()) {
      List<Figure> figures =
          entries.stream()
              .filter(entry -> entry.get("cipher").as(Cipher::parse) == cipher)
              .flatMap(entry -> figures(cipher, entry).stream())
              .toList();
      if (!figures.isEmpty()) {
        Map<Trait, String> traits = Map.of(Trait.KEY_BITS, String.valueOf(cipher.keyBits()));
        series.add(new Series(cipher.toString(), cipher.toString(), traits, figures));
      }
    }
    return new Study(
        SUITE, name, profile.description(), series, Study.firstAes(series), Optional.of(profile));
  }

  private List<Figure> figures(Cipher cipher, JsonValue entry) {
    String backend = entry.get("backend").string().strip().toLowerCase(Locale.ROOT);
    Profile alone =
        profile.limitedTo((name, it) -> it == cipher && name.equals(backend)).orElse(null);
    if (alone == null) {
      return List.of();
    }
    List<Figure> figures = new ArrayList<>();
    List<Integer> timedSizes = measuredSizes(entry, "time");
    List<Integer> meteredSizes = measuredSizes(entry, "energy");
    for (int bytes : sizes) {
      if (bytes <= cipher.maxMessageBytes()) {
        boolean timed = timedSizes.contains(bytes);
        boolean metered = meteredSizes.contains(bytes);
        alone
            .time(cipher, bytes)
            .ifPresent(it -> figures.add(figure(Measure.ROUND_TRIP, bytes, it, timed)));
        alone
            .energy(cipher, bytes)
            .ifPresent(it -> figures.add(figure(Measure.ENERGY, bytes, it, metered)));
      }
    }
    figures.removeIf(it -> it.isExtrapolated() && it.bytes() != messageBytes);
    alone.keySetup(cipher).ifPresent(it -> figures.add(figure(Measure.KEY_SETUP, 0, it, true)));
    if (entry.has("memory")) {
      memory(Measure.ROM, entry.get("memory"), "flashBytes", backend).ifPresent(figures::add);
      memory(Measure.RAM, entry.get("memory"), "ramBytes", backend).ifPresent(figures::add);
    }
    return figures;
  }

  private static Figure figure(String metric, int bytes, Cost cost, boolean exact) {
    Fit fit = cost.extrapolated() ? Fit.EXTRAPOLATED : exact ? Fit.EXACT : Fit.INTERPOLATED;
    return new Figure(
        new Measure(metric, new Unit(cost.unit().toString())),
        bytes,
        cost.amount(),
        cost.spread(),
        implementation(cost.backend()),
        Evidence.of(cost.origin(), cost.source(), fit));
  }

  private Optional<Figure> memory(String metric, JsonValue memory, String key, String backend) {
    if (!memory.has(key)) {
      return Optional.empty();
    }
    Origin origin = Evidence.originNamed(memory.get("origin").string()).orElseThrow();
    Evidence evidence = Evidence.of(origin, source(memory.get("source").string()), Fit.EXACT);
    Measure measure = new Measure(metric, Unit.BYTES);
    return Optional.of(
        new Figure(measure, 0, memory.get(key).number(), 0, implementation(backend), evidence));
  }

  private String source(String key) {
    return root.get("sources").members().entrySet().stream()
        .filter(it -> it.getKey().equals(key) || it.getKey().equalsIgnoreCase(key.strip()))
        .min(Comparator.comparing(it -> !it.getKey().equals(key)))
        .orElseThrow()
        .getValue()
        .label();
  }

  private static List<Integer> measuredSizes(JsonValue entry, String kind) {
    if (!entry.has(kind)) {
      return List.of();
    }
    JsonValue curve = entry.get(kind);
    if (curve.has("milliwatts")) {
      return measuredSizes(entry, "time");
    }
    return curve.has("points")
        ? curve.get("points").nonEmptyList().stream()
            .map(it -> it.get("bytes").integer(1, Integer.MAX_VALUE))
            .toList()
        : List.of();
  }

  /** Profiles name only the backend. Those of NIST's benchmarks are C, some with assembly. */
  private static Implementation implementation(String backend) {
    String language =
        switch (backend) {
          case "jdk", "java", "bouncy-castle" -> "Java";
          case "kernel", "cryptopp", "arduino-crypto" -> "C++";
          default -> backend.matches("(device|nist)-.*") ? "C" : "an unknown language";
        };
    return new Implementation(language, backend);
  }
}
