package org.ubipri.prisec.comparison;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs a benchmark whose entries take turns, in a new JVM. Turns are in milliseconds. */
public record Jmh(int warmUpRounds, int warmUpTurn, int rounds, int turn) {

  /** Each entry's best turn, in nanoseconds: on a shared machine the others time its neighbours. */
  public <T> Map<T, Double> measure(ChainedOptionsBuilder benchmark, List<T> entries)
      throws RunnerException {
    Options options =
        benchmark
            .forks(1)
            .warmupIterations(warmUpRounds * entries.size())
            .warmupTime(TimeValue.milliseconds(warmUpTurn))
            .measurementIterations(rounds * entries.size())
            .measurementTime(TimeValue.milliseconds(turn))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    Map<T, Double> best = new LinkedHashMap<>();
    int next = 0;
    for (IterationResult result :
        new Runner(options).runSingle().getAggregatedResult().getIterationResults()) {
      best.merge(
          entries.get(next++ % entries.size()), result.getPrimaryResult().getScore(), Math::min);
    }
    return best;
  }
}
