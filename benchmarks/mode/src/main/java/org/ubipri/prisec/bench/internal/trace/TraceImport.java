package org.ubipri.prisec.bench.internal.trace;

import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ubipri.prisec.bench.internal.document.ProfileDocument;
import org.ubipri.prisec.bench.internal.timing.Summary;
import org.ubipri.prisec.bench.internal.trace.Trace.Pulse;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;
import tools.jackson.databind.node.ObjectNode;

/** Turns an instrument's power trace into a profile's energy figures. */
public final class TraceImport {
  /** With fewer, the sample at each edge is a large part of a pulse. */
  private static final int MIN_SAMPLES_PER_PULSE = 10;

  private static final double NOISY_SPREAD = 0.25;

  /** A pulse that is this many times too long or too short suggests a wrong unit or plan. */
  private static final double MAX_TIME_RATIO = 3;

  private final String source;
  private final PulsePlan plan;
  private final Consumer<String> warnings;
  private final List<Pulse> pulses;
  private final double idleWatts;

  /**
   * Reads a trace, which messages call {@code source}.
   *
   * @throws InvalidInputException with the place and the cause
   */
  public TraceImport(
      byte[] csv, String source, TraceLayout layout, PulsePlan plan, Consumer<String> warnings) {
    Trace trace = TraceReader.read(csv, source, layout);
    this.source = source;
    this.plan = plan;
    this.warnings = warnings;
    this.pulses = trace.pulses();
    int cycle = plan.pulsesPerCycle();
    if (cycle > 1 && trace.startsInAPulse()) {
      throw error(
          "the trace starts during a pulse, so the order of pulses is unknown. Start it earlier.");
    }
    if (pulses.isEmpty() || pulses.size() % cycle != 0) {
      throw error(
          "there are %s whole pulses, but these ciphers and sizes need %s, or a multiple."
              .formatted(pulses.size(), cycle));
    }
    this.idleWatts = plan.lessIdle() ? trace.idleWatts() : 0;
  }

  /** Returns a profile in which the traced figures have this energy in place of any they had. */
  public Profile into(Profile profile) {
    if (Stream.of(Cipher.values())
        .flatMap(cipher -> profile.energy(cipher, 1).stream())
        .anyMatch(cost -> cost.unit() != Cost.Unit.NANOJOULES)) {
      throw new InvalidInputException(
          "Profile "
              + profile
              + " gives energy in mAh, which cannot be compared with a trace's joules.");
    }
    int fewest = pulses.stream().mapToInt(Pulse::samples).min().orElseThrow();
    if (fewest < MIN_SAMPLES_PER_PULSE) {
      warnings.accept(
          "A pulse is short of samples (%s), so its energy is rough. Put more messages in each."
              .formatted(fewest));
    }
    String method = method();
    // Earlier imports keep their own sources.
    String key = "trace-" + HexFormat.of().toHexDigits(method.hashCode());
    ProfileDocument document = new ProfileDocument(profile).source(key, method);
    for (Cipher cipher : plan.ciphers()) {
      String backend = backendOf(profile, cipher);
      Profile own = profile.limitedTo((name, any) -> name.equals(backend)).orElseThrow();
      List<ObjectNode> points =
          plan.sizes().stream().sorted().map(bytes -> point(own, cipher, bytes)).toList();
      ObjectNode energy = ProfileDocument.series(Origin.MEASURED, key, "nJ", points);
      document.figure(cipher, backend).set("energy", energy);
    }
    Profile result = document.toProfile();
    List<Cipher> without =
        Stream.of(Cipher.values())
            .filter(it -> result.time(it, 1).isPresent() && result.energy(it, 1).isEmpty())
            .toList();
    if (!without.isEmpty()) {
      warnings.accept(
          "Time ranks in place of energy wherever a cipher without energy is allowed: "
              + Names.join(without)
              + ".");
    }
    return result;
  }

  private String backendOf(Profile profile, Cipher cipher) {
    List<String> backends = profile.backends(cipher);
    if (backends.isEmpty()) {
      throw new InvalidInputException(
          "Profile " + profile + " has no time for " + cipher + " to add energy to.");
    }
    if (plan.backend().isEmpty() && backends.size() > 1) {
      throw new InvalidInputException(
          "Say with --backend which ran %s: %s.".formatted(cipher, Names.join(backends)));
    }
    return plan.backend()
        .map(name -> Names.parse("backend", name, backends.toArray(String[]::new)))
        .orElse(backends.get(0));
  }

  private ObjectNode point(Profile profile, Cipher cipher, int bytes) {
    String step = cipher + " at " + bytes + " bytes";
    int first = plan.offset(cipher, bytes);
    int last = first + plan.pulsesPerStep() - 1;
    // One pulse for both directions is shared evenly; only their sum ranks.
    double share = plan.pulsesPerStep() / 2.0 / plan.messages();
    Summary encrypt = summary(first, pulse -> 1e9 * share * joules(pulse));
    Summary decrypt = summary(last, pulse -> 1e9 * share * joules(pulse));
    if (!(encrypt.median() > 0 && decrypt.median() > 0)) {
      throw error(
          step
              + (plan.lessIdle()
                  ? " draws no more than the idle load."
                  : " draws no energy. Is the sensor reversed?"));
    }
    double spread = Math.max(encrypt.spread(), decrypt.spread());
    if (spread > NOISY_SPREAD) {
      warnings.accept(
          "The pulses of %s differ by %s%%. Check their order."
              .formatted(step, Math.round(100 * spread)));
    }
    double seconds =
        summary(first, Pulse::seconds).median() + summary(last, Pulse::seconds).median();
    Cost known = profile.time(cipher, bytes).orElseThrow();
    double ratio = 1e9 * share * seconds / known.amount();
    if (ratio > MAX_TIME_RATIO || ratio < 1 / MAX_TIME_RATIO) {
      warnings.accept(
          String.format(
              Locale.ROOT,
              "In the trace, %s takes %.3g times the profile's %s. Check the time's unit, and --messages.",
              step,
              ratio,
              known));
    }
    return ProfileDocument.point(bytes, encrypt.median(), decrypt.median(), spread);
  }

  private Summary summary(int offset, ToDoubleFunction<Pulse> figure) {
    return Summary.of(
        IntStream.iterate(offset, i -> i < pulses.size(), i -> i + plan.pulsesPerCycle())
            .mapToObj(pulses::get)
            .mapToDouble(figure));
  }

  private double joules(Pulse pulse) {
    return pulse.joules() - idleWatts * pulse.seconds();
  }

  private String method() {
    return String.format(
        Locale.ROOT,
        "Imported from the power trace %s: the median pulse of %d, for %d %s; %s.%s",
        source.replaceFirst(".*/", ""),
        pulses.size() / plan.pulsesPerCycle(),
        plan.messages(),
        plan.messages() == 1 ? "message" : "messages",
        plan.lessIdle()
            ? String.format(Locale.ROOT, "less %.4g W when idle", idleWatts)
            : "idle power included",
        plan.alternating() ? "" : " Each pulse is split evenly between the two directions.");
  }

  private InvalidInputException error(String cause) {
    return new InvalidInputException(source + ": " + cause);
  }
}
