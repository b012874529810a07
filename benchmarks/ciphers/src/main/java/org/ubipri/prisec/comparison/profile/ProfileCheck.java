package org.ubipri.prisec.comparison.profile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.comparison.Jmh;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.ProfileMatch;

/** Holds fresh profiles against JMH. {@code check-profile} measures them and starts this. */
public final class ProfileCheck {
  private static final double MAX_DISAGREEMENT = 0.15;

  /** A shared core can halve the speed of all of a brief timing's turns. */
  private static final double CLOSE = 2.5;

  /** A family's JVM lives for seconds, and a shared core can be slow for all of them. */
  private static final int PASSES = 3;

  /** Each power of two, and some sizes between, which no profile has measured. */
  private static final List<Integer> SIZES =
      IntStream.concat(
              IntStream.rangeClosed(4, 20).map(bits -> 1 << bits), IntStream.of(48, 200, 768))
          .sorted()
          .boxed()
          .toList();

  private static final List<Integer> AGREEMENT_SIZES = List.of(16, 128, 1 << 10, 16 << 10, 1 << 20);

  private ProfileCheck() {}

  /** Takes {@code java} or {@code native}, and a home folder for each run. */
  public static void main(String[] arguments) throws RunnerException {
    NativeMode mode = arguments[0].equals("java") ? NativeMode.OFF : NativeMode.REQUIRED;
    List<Prisec> runs =
        Stream.of(arguments).skip(1).map(home -> measuredIn(Path.of(home), mode)).toList();
    System.out.printf(
        "%s; Java %s; %s backends%n%n", Capabilities.detect(), Runtime.version(), arguments[0]);
    Decisions decisions = new Decisions(runs, SIZES);
    List<Cipher> selectable = Decisions.selectable(runs.get(0).policy());
    boolean met = report(decisions.stability());
    met &= report(decisions.regret(costs(mode, selectable)));
    Map<Entry, Double> byFamily = costsByFamily(mode);
    for (int run = 0; run < runs.size(); run++) {
      met &= report(agreement(run + 1, runs.get(run), byFamily));
    }
    System.exit(met ? 0 : 1);
  }

  private static Prisec measuredIn(Path home, NativeMode mode) {
    Prisec prisec = Prisec.builder().home(home).nativeMode(mode).build();
    if (prisec.profileMatch().kind() != ProfileMatch.Kind.MEASURED) {
      throw new IllegalStateException(home + " holds no profile of this machine");
    }
    return prisec;
  }

  /** Times every entry briefly, and then at length those that might be the best for some floor. */
  private static Map<Entry, Double> costs(NativeMode mode, List<Cipher> ciphers)
      throws RunnerException {
    Map<Entry, Double> nanos =
        measure(new Jmh(2, 3, 4, 1), mode, Entry.all(Backends.load(mode), ciphers, SIZES));
    Map<Integer, Double> bestOfStrongest = new HashMap<>();
    nanos.forEach(
        (entry, time) -> {
          if (entry.cipher().keyBits() == 256) {
            bestOfStrongest.merge(entry.bytes(), time, Math::min);
          }
        });
    List<Entry> close =
        nanos.entrySet().stream()
            .filter(
                it ->
                    it.getValue()
                        <= CLOSE * requireNonNull(bestOfStrongest.get(it.getKey().bytes())))
            .map(Map.Entry::getKey)
            .toList();
    measure(new Jmh(4, 5, 50, 1), mode, close)
        .forEach((entry, time) -> nanos.merge(entry, time, Math::min));
    return nanos;
  }

  /** Each family has JVMs to itself, as is usual with JMH. */
  private static Map<Entry, Double> costsByFamily(NativeMode mode) throws RunnerException {
    Backends backends = Backends.load(mode);
    Map<Entry, Double> nanos = new HashMap<>();
    for (int pass = 0; pass < PASSES; pass++) {
      for (Cipher.Family family : Cipher.Family.values()) {
        List<Cipher> first =
            Stream.of(Cipher.values()).filter(it -> it.family() == family).limit(1).toList();
        measure(new Jmh(5, 30, 50, 2), mode, Entry.all(backends, first, AGREEMENT_SIZES))
            .forEach((entry, time) -> nanos.merge(entry, time, Math::min));
      }
    }
    return nanos;
  }

  private static Map<Entry, Double> measure(Jmh jmh, NativeMode mode, List<Entry> entries)
      throws RunnerException {
    return jmh.measure(
        new OptionsBuilder()
            .include(RoundTrips.class.getName())
            .param("mode", mode.name())
            .param("entries", entries.stream().map(Entry::encode).collect(joining(" ")))
            .jvmArgsAppend("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"),
        entries);
  }

  private static Finding agreement(int number, Prisec run, Map<Entry, Double> nanos) {
    Finding finding = new Finding("Run " + number + " agrees with JMH within 15%");
    Profile profile = run.profileMatch().profile().orElseThrow();
    nanos.forEach(
        (entry, jmh) ->
            finding.add(entry.toString(), nanosIn(profile, entry) / jmh - 1, MAX_DISAGREEMENT));
    return finding;
  }

  private static double nanosIn(Profile profile, Entry entry) {
    return profile
        .limitedTo((backend, cipher) -> backend.equals(entry.backend()))
        .flatMap(own -> own.time(entry.cipher(), entry.bytes()))
        .orElseThrow()
        .amount();
  }

  private static boolean report(Finding finding) {
    System.out.println(finding);
    return finding.isMet();
  }
}
