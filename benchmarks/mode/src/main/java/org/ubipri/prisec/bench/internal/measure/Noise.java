package org.ubipri.prisec.bench.internal.measure;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.ubipri.prisec.bench.internal.timing.Samples;
import org.ubipri.prisec.bench.internal.timing.Summary;

/**
 * How far a run can be trusted.
 *
 * @param spread the median of all the round trips' spreads
 * @param slowdown by what fraction a typical figure is above its fastest turn. A core that is
 *     slowed for most of a run shows here, and hardly in the spread
 * @param coreShare the share of the run for which the measuring thread had a core
 */
public record Noise(double spread, double slowdown, double coreShare) {
  private static final double NOISY_SPREAD = 0.10;
  private static final double MAX_SLOWDOWN = 0.20;
  private static final double MIN_CORE_SHARE = 0.85;

  static Noise of(List<Timings> timings, Collection<Samples> samples, double coreShare) {
    DoubleStream spreads =
        timings.stream()
            .flatMap(it -> it.points().stream())
            .mapToDouble(point -> point.roundTrip().spread());
    DoubleStream slowdowns = samples.stream().mapToDouble(Samples::slowdown);
    return new Noise(Summary.of(spreads).median(), Summary.of(slowdowns).median(), coreShare);
  }

  /** What shows that the machine was noisy; empty if nothing does. */
  Optional<String> signs() {
    List<String> signs = new ArrayList<>();
    if (spread > NOISY_SPREAD) {
      signs.add("the typical spread was " + Math.round(100 * spread) + "%");
    }
    if (slowdown > MAX_SLOWDOWN) {
      signs.add("the figures are " + Math.round(100 * slowdown) + "% above the fastest turns");
    }
    if (coreShare < MIN_CORE_SHARE) {
      signs.add(
          "the benchmark had a core for only " + Math.round(100 * coreShare) + "% of the time");
    }
    return signs.isEmpty()
        ? Optional.empty()
        : Optional.of("The machine was noisy: " + String.join(", and ", signs) + ".");
  }

  public Optional<String> warning() {
    return signs()
        .map(
            it ->
                it
                    + " Ciphers of similar cost may rank wrongly. Stop other work and measure again.");
  }
}
