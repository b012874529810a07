package org.ubipri.prisec.comparison.sealing;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.Options;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;

/** Prints the time of a 1 KiB seal beside Tink's, and the time to a new process's first seal. */
public final class Comparison {
  private static final int WARM_UP_ROUNDS = 12;
  private static final int ROUNDS = 31;
  private static final int TURN_MILLIS = 50;

  private static final List<Contender> ALL = List.of(Contender.values());

  private Comparison() {}

  public static void main(String[] args) throws Exception {
    Cipher selected = Contender.prisec(NativeMode.REQUIRED).select(Contender.THEATRE).cipher();
    System.out.println("The selected cipher is " + selected + ".\n");
    printSeals(timeSeals());

    double[] starts = Launches.time();
    System.out.printf(
        Locale.ROOT,
        "%nFrom launching a JVM to core's first sealed message: %.0f ms (%.0f to %.0f).%n",
        median(starts),
        Arrays.stream(starts).min().orElseThrow(),
        Arrays.stream(starts).max().orElseThrow());
  }

  /** Nanoseconds for each turn, in the order of the turns. */
  private static double[] timeSeals() throws RunnerException {
    Options options =
        new OptionsBuilder()
            .include(Turns.class.getName())
            .forks(1)
            .warmupIterations(WARM_UP_ROUNDS * ALL.size())
            .warmupTime(TimeValue.milliseconds(TURN_MILLIS))
            .measurementIterations(ROUNDS * ALL.size())
            .measurementTime(TimeValue.milliseconds(TURN_MILLIS))
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT)
            .build();
    return new Runner(options)
        .runSingle().getBenchmarkResults().stream()
            .flatMap(fork -> fork.getIterationResults().stream())
            .mapToDouble(turn -> turn.getPrimaryResult().getScore())
            .toArray();
  }

  private static void printSeals(double[] turns) {
    System.out.println("| 1 KiB | ns | vs Tink AES-GCM | vs Tink ChaCha20 |\n|---|--:|--:|--:|");
    for (Contender contender : ALL) {
      double[] own = turnsOf(contender, turns);
      boolean compared = contender != Contender.NONCE;
      System.out.printf(
          Locale.ROOT,
          "| %s | %,.0f | %s | %s |%n",
          contender.label,
          median(own),
          compared ? speedUp(own, turnsOf(Contender.TINK_AES, turns)) : "",
          compared ? speedUp(own, turnsOf(Contender.TINK_CHACHA, turns)) : "");
    }
  }

  private static double[] turnsOf(Contender contender, double[] turns) {
    int place = ALL.indexOf(contender);
    return IntStream.range(0, ROUNDS).mapToDouble(i -> turns[i * ALL.size() + place]).toArray();
  }

  /** The median of the ratios within each round. */
  private static String speedUp(double[] own, double[] peer) {
    double[] ratios = IntStream.range(0, ROUNDS).mapToDouble(i -> peer[i] / own[i]).toArray();
    return String.format(Locale.ROOT, "%.2f", median(ratios));
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }
}
