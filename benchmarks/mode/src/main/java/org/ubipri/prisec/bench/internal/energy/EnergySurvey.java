package org.ubipri.prisec.bench.internal.energy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import org.ubipri.prisec.bench.internal.document.ProfileDocument;
import org.ubipri.prisec.bench.internal.measure.Contender;
import org.ubipri.prisec.bench.internal.measure.Field;
import org.ubipri.prisec.bench.internal.measure.Timings;
import org.ubipri.prisec.bench.internal.timing.Clock;
import org.ubipri.prisec.bench.internal.timing.Stopwatch;
import org.ubipri.prisec.bench.internal.timing.Summary;
import org.ubipri.prisec.bench.internal.timing.Timeline;
import org.ubipri.prisec.bench.internal.timing.Trial;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.profile.Origin;
import tools.jackson.databind.node.ObjectNode;

/**
 * Measures what round trips add to an idle machine's power. Each contender runs for a window at a
 * few sizes, which is enough: between sizes a cost is close to a straight line.
 */
public final class EnergySurvey {
  private static final String SOURCE = "sensor";
  private static final int POLLS_PER_WINDOW = 10;

  /** For a slow meter: the time under a new load before its readings count. */
  private static final Duration SETTLING = Duration.ofSeconds(1);

  private record Cell(Timings timings, Timings.Point point) {}

  /** One piece of a window's load. Returns the round trips that it made. */
  private interface Step {
    int take() throws InterruptedException;
  }

  private record Reading(double joules, double seconds, long roundTrips) {}

  private final Meter meter;
  private final List<Integer> sizes;
  private final Duration window;
  private final Duration idleWindow;
  private final int passes;

  EnergySurvey(Meter meter, boolean quick) {
    this.meter = meter;
    this.sizes = meter.isSlow() ? List.of(16, 16 << 10) : List.of(16, 256, 16 << 10);
    this.window = Duration.ofMillis(meter.isSlow() ? 2000 : quick ? 20 : 50);
    this.idleWindow = Duration.ofMillis(meter.isSlow() ? 6000 : quick ? 250 : 2000);
    this.passes = meter.isSlow() || quick ? 1 : 5;
  }

  /** Finds RAPL, or else a discharging battery. A sensor that cannot be used gives a warning. */
  public static Optional<EnergySurvey> find(
      Path sys, Clock clock, boolean quick, Consumer<String> warnings) {
    Optional<Meter> meter = Optional.empty();
    try {
      meter = Rapl.find(sys);
    } catch (IOException e) {
      warnings.accept("RAPL cannot measure energy: " + e.getMessage() + ".");
    }
    try {
      meter = meter.isPresent() ? meter : BatteryGauge.find(sys, clock);
    } catch (IOException e) {
      warnings.accept("The battery gauge cannot measure energy: " + e.getMessage() + ".");
    }
    if (quick && meter.filter(Meter::isSlow).isPresent()) {
      warnings.accept(
          "The battery gauge is too slow for a quick run. The full run measures energy.");
      return Optional.empty();
    }
    return meter.map(found -> new EnergySurvey(found, quick));
  }

  public Duration plan(List<Contender> contenders) {
    long measured =
        meter.isSlow()
            ? contenders.stream().map(Contender::cipher).distinct().count()
            : contenders.size();
    Duration settling = meter.isSlow() ? SETTLING : Duration.ZERO;
    return window
        .plus(settling)
        .multipliedBy(measured * sizes.size() * passes)
        .plus(idleWindow.plus(settling).multipliedBy(2));
  }

  /**
   * Adds the figures to a profile: all of them, or none and a warning.
   *
   * @return whether it added them
   */
  public boolean addTo(
      ProfileDocument document,
      Field field,
      List<Timings> all,
      Timeline timeline,
      Consumer<String> warnings)
      throws InterruptedException {
    timeline.begin("Measuring energy", plan(all.stream().map(Timings::contender).toList()));
    try {
      Map<Cell, List<Reading>> readings = new LinkedHashMap<>();
      double idleBefore = idleWatts(timeline);
      for (int pass = 0; pass < passes; pass++) {
        for (Cell cell : cells(all)) {
          readings.computeIfAbsent(cell, it -> new ArrayList<>()).add(load(cell, field, timeline));
        }
      }
      write(document, readings, (idleBefore + idleWatts(timeline)) / 2);
      return true;
    } catch (IOException e) {
      warnings.accept("Energy was not measured with " + meter.name() + ": " + e.getMessage() + ".");
      return false;
    }
  }

  /** A slow meter has time only for each cipher's fastest backend at a CoAP message's size. */
  private List<Cell> cells(List<Timings> all) {
    Map<Cipher, Timings> fastest = new EnumMap<>(Cipher.class);
    Comparator<Timings> bySpeed =
        Comparator.comparingDouble(it -> it.atOrBelow(128).roundTrip().median());
    all.forEach(it -> fastest.merge(it.contender().cipher(), it, BinaryOperator.minBy(bySpeed)));
    return (meter.isSlow() ? fastest.values() : all)
        .stream()
            .flatMap(it -> sizes.stream().map(bytes -> new Cell(it, it.atOrBelow(bytes))))
            .toList();
  }

  private double idleWatts(Timeline timeline) throws IOException, InterruptedException {
    Step rest =
        () -> {
          timeline.clock().sleep(idleWindow.dividedBy(POLLS_PER_WINDOW));
          return 0;
        };
    Reading idle = read(rest, idleWindow, timeline);
    return idle.joules() / idle.seconds();
  }

  private Reading load(Cell cell, Field field, Timeline timeline)
      throws IOException, InterruptedException {
    Trial trial = field.roundTrip(cell.timings().contender(), cell.point().bytes());
    double nanosPerPoll = (double) window.toNanos() / POLLS_PER_WINDOW;
    int times = (int) Math.ceil(nanosPerPoll / cell.point().roundTrip().median());
    Step work =
        () -> {
          trial.run(times, new Stopwatch(timeline.clock()));
          return times;
        };
    return read(work, window, timeline);
  }

  private Reading read(Step step, Duration length, Timeline timeline)
      throws IOException, InterruptedException {
    if (meter.isSlow()) {
      poll(step, SETTLING, timeline);
    }
    return poll(step, length, timeline);
  }

  private Reading poll(Step step, Duration length, Timeline timeline)
      throws IOException, InterruptedException {
    timeline.tick();
    Clock clock = timeline.clock();
    double before = meter.joules();
    double after = before;
    long started = clock.nanos();
    long roundTrips = 0;
    while (clock.nanos() - started < length.toNanos()) {
      roundTrips += step.take();
      after = meter.joules();
    }
    return new Reading(after - before, (clock.nanos() - started) / 1e9, roundTrips);
  }

  private void write(ProfileDocument document, Map<Cell, List<Reading>> readings, double idleWatts)
      throws IOException {
    Map<Contender, List<ObjectNode>> points = new LinkedHashMap<>();
    for (Map.Entry<Cell, List<Reading>> entry : readings.entrySet()) {
      Summary nanojoules =
          Summary.of(
              entry.getValue().stream()
                  .mapToDouble(
                      it -> 1e9 * (it.joules() - idleWatts * it.seconds()) / it.roundTrips()));
      if (!(nanojoules.median() > 0)) {
        throw new IOException("it read no more under load than when idle");
      }
      points
          .computeIfAbsent(entry.getKey().timings().contender(), it -> new ArrayList<>())
          .add(point(entry.getKey().point(), nanojoules));
    }
    document.source(
        SOURCE,
        String.format(
            Locale.ROOT,
            "Round trips measured with %s, less %.3f W when idle, and split between the two directions by their times.",
            meter.name(),
            idleWatts));
    points.forEach(
        (contender, list) ->
            document
                .figure(contender.cipher(), contender.backend().name())
                .set("energy", ProfileDocument.series(Origin.MEASURED, SOURCE, "nJ", list)));
  }

  private static ObjectNode point(Timings.Point time, Summary nanojoules) {
    double encrypt = time.encrypt().median();
    double share = encrypt / (encrypt + time.decrypt().median());
    double total = nanojoules.median();
    double spread = Math.max(nanojoules.spread(), time.roundTrip().spread());
    return ProfileDocument.point(time.bytes(), total * share, total * (1 - share), spread);
  }
}
