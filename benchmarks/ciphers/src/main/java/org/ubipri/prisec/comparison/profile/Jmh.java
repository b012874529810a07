package org.ubipri.prisec.comparison.profile;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.ubipri.prisec.cipher.NativeMode;

/** Times {@link RoundTrips} in a new JVM. Turns are in milliseconds. */
record Jmh(int warmUpRounds, int warmUpTurn, int rounds, int turn) {

  /** Each entry's best turn, in nanoseconds: on a shared machine the others time its neighbours. */
  Map<Entry, Double> measure(NativeMode mode, List<Entry> entries) throws RunnerException {
    Options options =
        new OptionsBuilder()
            .include(RoundTrips.class.getName())
            .param("mode", mode.name())
            .param("entries", entries.stream().map(Entry::encode).collect(joining(" ")))
            .jvmArgsAppend("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch")
            .forks(1)
            .warmupIterations(warmUpRounds * entries.size())
            .warmupTime(TimeValue.milliseconds(warmUpTurn))
            .measurementIterations(rounds * entries.size())
            .measurementTime(TimeValue.milliseconds(turn))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    Map<Entry, Double> best = new LinkedHashMap<>();
    int next = 0;
    for (IterationResult result :
        new Runner(options).runSingle().getAggregatedResult().getIterationResults()) {
      best.merge(
          entries.get(next++ % entries.size()), result.getPrimaryResult().getScore(), Math::min);
    }
    return best;
  }
}
