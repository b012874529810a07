package org.ubipri.prisec.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.bench.internal.document.ProfileDocument;
import org.ubipri.prisec.bench.internal.energy.EnergySurvey;
import org.ubipri.prisec.bench.internal.energy.Estimate;
import org.ubipri.prisec.bench.internal.measure.Contender;
import org.ubipri.prisec.bench.internal.measure.Effort;
import org.ubipri.prisec.bench.internal.measure.Field;
import org.ubipri.prisec.bench.internal.measure.MeasuredProfile;
import org.ubipri.prisec.bench.internal.timing.Clock;
import org.ubipri.prisec.bench.internal.timing.Timeline;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.internal.names.ProfileNames;

/**
 * Measures every cipher on every backend, so that selection is true for this machine.
 *
 * <pre>{@code
 * BenchmarkResult result = Benchmark.quick().onProgress(progress -> log.info("{}", progress)).run();
 * result.warnings().forEach(log::warn);
 * result.install();
 * }</pre>
 *
 * <p>It keeps one core busy, on the caller's thread. Every setting is optional. Not safe for
 * concurrent use.
 */
public final class Benchmark {
  private final Effort effort;
  private final Clock clock;
  private final Path sys;
  private Set<Cipher> ciphers = EnumSet.allOf(Cipher.class);
  private Supplier<Backends> backends = () -> Backends.load(NativeMode.AUTO);
  private @Nullable String id;
  private @Nullable Estimate estimate;
  private boolean useSensor = true;
  private Consumer<Progress> listener = progress -> {};

  Benchmark(Effort effort, Clock clock, Path sys) {
    this.effort = effort;
    this.clock = clock;
    this.sys = sys;
  }

  /** Takes under 30 seconds. */
  public static Benchmark quick() {
    return new Benchmark(Effort.QUICK, Clock.system(), Path.of("/sys"));
  }

  /** Takes more sizes and more samples, in under 5 minutes. */
  public static Benchmark full() {
    return new Benchmark(Effort.FULL, Clock.system(), Path.of("/sys"));
  }

  /** Measures only these ciphers. Such a profile cannot be installed. */
  public Benchmark ciphers(Collection<Cipher> only) {
    if (only.isEmpty()) {
      throw new InvalidInputException("Name at least one cipher to measure.");
    }
    ciphers = EnumSet.copyOf(only);
    return this;
  }

  /** Says whether to measure native backends too; by default they are measured if they load. */
  public Benchmark nativeMode(NativeMode mode) {
    backends = () -> Backends.load(mode);
    return this;
  }

  Benchmark backends(Backends value) {
    backends = () -> value;
    return this;
  }

  /** Names the profile. The default is made from the processor's name and fingerprint. */
  public Benchmark id(String value) {
    id = ProfileNames.parse(value);
    return this;
  }

  /** States the power under load. Where no sensor measures energy, it is estimated from this. */
  public Benchmark watts(double value) {
    estimate = new Estimate(value);
    return this;
  }

  /** Leaves RAPL and the battery gauge alone, which shortens the run on a machine that has them. */
  public Benchmark withoutSensor() {
    useSensor = false;
    return this;
  }

  /** Hears of progress a few times a second, on the measuring thread, between turns. */
  public Benchmark onProgress(Consumer<Progress> value) {
    listener = value;
    return this;
  }

  /**
   * Measures, and stores nothing.
   *
   * @throws UnavailableException if a backend fails a round trip, or required ones are missing
   * @throws InterruptedException soon after the thread is interrupted
   */
  public BenchmarkResult run() throws InterruptedException {
    Backends loaded = backends.get();
    List<Contender> contenders = Contender.all(loaded, ciphers);
    List<String> warnings = new ArrayList<>(loaded.problems());
    if (contenders.isEmpty()) {
      throw new UnavailableException("No backend serves " + Names.join(ciphers) + " here.");
    }
    compilerWarning().ifPresent(warnings::add);
    Effort scaled = effort.scaledTo((double) ciphers.size() / Cipher.values().length);
    Optional<EnergySurvey> survey =
        useSensor ? EnergySurvey.find(sys, clock, effort.quick(), warnings::add) : Optional.empty();
    Duration plan = scaled.warmUp().plus(scaled.timing());
    Timeline timeline =
        new Timeline(
            clock,
            plan.plus(survey.map(it -> it.plan(contenders)).orElse(Duration.ZERO)),
            (stage, elapsed, left) -> listener.accept(new Progress(stage, elapsed, left)));

    try (Field field = new Field(contenders, scaled)) {
      Field.Result timed = field.time(timeline);
      timed.noise().warning().ifPresent(warnings::add);
      Capabilities device = Capabilities.detect();
      String name = id != null ? id : MeasuredProfile.idOf(device);
      ProfileDocument document =
          MeasuredProfile.of(name, device, effort, timed.timings(), timed.noise());
      boolean sensed =
          survey.isPresent()
              && survey.get().addTo(document, field, timed.timings(), timeline, warnings::add);
      if (!sensed && estimate != null) {
        estimate.addTo(document, contenders);
      }
      return new BenchmarkResult(document.toProfile(), timed.noise().spread(), warnings);
    }
  }

  /** HotSpot calls itself an emulated client when it stops at its first compiler. */
  private static Optional<String> compilerWarning() {
    String mode = System.getProperty("java.vm.info", "");
    return mode.contains("interpreted") || mode.contains("emulated-client")
        ? Optional.of(
            "This JVM runs without its optimising compiler, so Java backends are slower here than in one that has it.")
        : Optional.empty();
  }
}
