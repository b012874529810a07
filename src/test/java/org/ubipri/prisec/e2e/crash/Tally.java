package org.ubipri.prisec.e2e.crash;

import static java.util.Comparator.comparingDouble;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import org.ubipri.prisec.e2e.crash.Meter.Told;

/** Compares what each client was told with what the service received. Times are in seconds. */
final class Tally {
  /** A gateway's promise of three seconds, and two for a busy machine. */
  private static final double NEAR = 5;

  enum Fate {
    ONCE,
    LOST,
    DOUBLED,
    FAILED,
    UNKNOWN
  }

  /**
   * @param doubtsOutage its client does not trust its clock, and so cannot argue that a request
   *     which it had to retransmit came after the crash
   */
  record Reading(
      String client, boolean doubtsOutage, String text, double sent, double ended, Told told) {}

  record Crash(double killed, double back) {}

  private final List<Reading> readings = new ArrayList<>();
  private final List<Crash> crashes = new ArrayList<>();
  private final ToIntFunction<String> runs;

  Tally(ToIntFunction<String> runs) {
    this.runs = runs;
  }

  synchronized void add(Reading reading) {
    readings.add(reading);
  }

  synchronized void add(Crash crash) {
    crashes.add(crash);
  }

  /** The readings that break the guarantee. */
  synchronized List<String> faults() {
    return readings.stream().filter(this::isFault).map(this::describe).toList();
  }

  /** A table by client, and then each reading that did not simply run once. */
  synchronized String report() {
    Map<String, int[]> counts = new TreeMap<>();
    for (Reading reading : readings) {
      int[] row = counts.computeIfAbsent(reading.client(), client -> new int[Fate.values().length]);
      row[List.of(Fate.values()).indexOf(fateOf(reading))]++;
    }
    StringBuilder text = new StringBuilder("client  ");
    for (Fate fate : Fate.values()) {
      text.append("%9s".formatted(fate.name().toLowerCase(Locale.ROOT)));
    }
    counts.forEach(
        (client, row) -> {
          text.append("\n%-8s".formatted(client));
          for (int count : row) {
            text.append("%9d".formatted(count));
          }
        });
    readings.stream()
        .filter(it -> fateOf(it) != Fate.ONCE)
        .forEach(it -> text.append('\n').append(describe(it)));
    return text.toString();
  }

  private Fate fateOf(Reading reading) {
    int count = runsOf(reading);
    if (count > 1) {
      return Fate.DOUBLED;
    }
    return switch (reading.told().kind()) {
      case SUCCESS -> count == 0 ? Fate.LOST : Fate.ONCE;
      case NOTHING -> count == 0 ? Fate.LOST : Fate.UNKNOWN;
      case FAILED -> Fate.FAILED;
      case UNKNOWN -> Fate.UNKNOWN;
    };
  }

  private boolean isFault(Reading reading) {
    return switch (fateOf(reading)) {
      case ONCE -> false;
      case LOST, DOUBLED -> true;
      // A caller who believes this sends it again.
      case FAILED -> runsOf(reading) > 0;
      case UNKNOWN -> crashes.stream().noneMatch(crash -> excuses(crash, reading));
    };
  }

  private static boolean excuses(Crash crash, Reading reading) {
    double last =
        Math.max(crash.killed() + NEAR, reading.doubtsOutage() ? crash.back() : crash.killed());
    return reading.ended() >= crash.killed()
        && reading.sent() >= crash.killed() - NEAR
        && reading.sent() <= last;
  }

  /** From the nearest kill before its end to its first sending. */
  private OptionalDouble sinceKill(Reading reading) {
    return crashes.stream()
        .map(Crash::killed)
        .filter(kill -> kill <= reading.ended())
        .map(kill -> reading.sent() - kill)
        .min(comparingDouble(Math::abs))
        .map(OptionalDouble::of)
        .orElse(OptionalDouble.empty());
  }

  private int runsOf(Reading reading) {
    return runs.applyAsInt(reading.text());
  }

  private String describe(Reading reading) {
    OptionalDouble since = sinceKill(reading);
    return String.format(
        Locale.ROOT,
        "%s: %s (%s), runs: %d, sent %s",
        reading.text(),
        fateOf(reading).name().toLowerCase(Locale.ROOT),
        reading.told().detail(),
        runsOf(reading),
        since.isEmpty()
            ? "before any kill"
            : String.format(Locale.ROOT, "%+.2f s from a kill", since.getAsDouble()));
  }
}
