package org.ubipri.prisec.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.ubipri.prisec.cipher.Cipher.AES_128_GCM;
import static org.ubipri.prisec.cipher.Cipher.AES_CCM_16_64_128;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.bench.internal.measure.Effort;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.names.CipherNames;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.ProfileMatch;

class BenchmarkTest {
  static final Effort BRIEF =
      new Effort(
          true,
          List.of(16, 256, 4096, 16384, 65536),
          Duration.ofMillis(60),
          Duration.ofSeconds(1),
          Duration.ofMillis(80));

  @TempDir Path folder;
  private final Machine machine = new Machine();
  private final Machine.Priced small = machine.backend("small", bytes -> 20_000 + 100 * bytes);
  private final Machine.Priced large = machine.backend("large", bytes -> 90_000 + 10 * bytes);

  private Benchmark of(Backend... backends) {
    return new Benchmark(BRIEF, machine, folder)
        .backends(Backends.of(List.of(backends)))
        .ciphers(List.of(AES_128_GCM));
  }

  private static Cost time(BenchmarkResult result, int bytes) {
    return result.profile().time(AES_128_GCM, bytes).orElseThrow();
  }

  @Test
  void findsEachBackendsCostsAndTheirCrossover() throws InterruptedException {
    BenchmarkResult result = of(small, large).run();

    assertThat(time(result, 16).backend()).isEqualTo("small");
    assertThat(time(result, 16).amount()).isCloseTo(3 * 21_600, withinPercentage(0.1));
    assertThat(time(result, 4096).backend()).isEqualTo("large");
    assertThat(time(result, 4096).amount()).isCloseTo(3 * 130_960, withinPercentage(0.1));
    assertThat(time(result, 16).origin()).isEqualTo(Origin.MEASURED);
    assertThat(result.profile().toJson())
        .contains("{\"bytes\": 16, \"encrypt\": 21600, \"decrypt\": 43200,");
    assertThat(result.profile().keySetup(AES_128_GCM).orElseThrow().amount()).isEqualTo(50_000);
    assertThat(result.profile().energy(AES_128_GCM, 16)).isEmpty();
    assertThat(result.warnings()).isEmpty();
    assertThat(small.sealed).doesNotHaveDuplicates();
  }

  @Test
  void aSlowStartAndRareStallsChangeNoFigure() throws InterruptedException {
    Random random = new Random(1);
    machine.slowdown = () -> machine.nanos() < 8_000_000 || random.nextInt(200) == 0 ? 3 : 1;
    assertThat(time(of(large).run(), 256).amount()).isCloseTo(3 * 92_560, withinPercentage(0.1));
  }

  @Test
  void aMachineThatDriftsTreatsEqualContendersAlike() throws InterruptedException {
    machine.slowdown = () -> 1 + machine.nanos() / 1e9;
    Backend twin = machine.backend("twin", bytes -> 90_000 + 10 * bytes);
    BenchmarkResult result = of(large, twin).ciphers(CipherNames.expand("AES")).run();

    Profile ofTwin = result.profile().limitedTo((name, any) -> name.equals("twin")).orElseThrow();
    Profile ofLarge = result.profile().limitedTo((name, any) -> name.equals("large")).orElseThrow();
    assertThat(ofTwin.time(Cipher.AES_256_GCM, 16).orElseThrow().amount())
        .isCloseTo(ofLarge.time(AES_128_GCM, 16).orElseThrow().amount(), withinPercentage(1));
  }

  @Test
  void noiseAndAMissingCoreAreReported() throws InterruptedException {
    Random random = new Random(1);
    machine.slowdown = () -> 1 + 2 * random.nextDouble();
    machine.coreShare = 0.5;
    BenchmarkResult result = of(large).run();
    assertThat(result.spread()).isGreaterThan(0.1);
    assertThat(result.warnings())
        .singleElement()
        .asString()
        .contains("noisy", "typical spread", "only 50% of the time");
    assertThat(time(result, 16).source()).contains("noisy");
  }

  @Test
  void aCoreThatIsMostlySlowedIsReportedThoughTheSpreadIsSmall() throws InterruptedException {
    machine.slowdown = () -> machine.nanos() / 10_000_000 % 20 == 9 ? 1 : 1.5;
    BenchmarkResult result = of(large).run();
    assertThat(result.spread()).isLessThan(0.01);
    assertThat(result.warnings()).singleElement().asString().contains("50% above the fastest");
    assertThat(time(result, 16).source()).contains("50% above the fastest");
  }

  @Test
  void oneStallInTheWarmUpLeavesNoSizeOut() throws InterruptedException {
    AtomicBoolean first = new AtomicBoolean(true);
    Backend stalling =
        machine.backend("stalling", bytes -> bytes == 4096 && first.getAndSet(false) ? 3e7 : 1e5);
    assertThat(time(of(stalling).run(), 65536).extrapolated()).isFalse();
    assertThat(first).isFalse();
  }

  @Test
  void aBackendThatWritesNoPlaintextEndsTheRun() {
    large.faultyAt = 16384;
    assertThatThrownBy(() -> of(small, large).run())
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("AES-128-GCM on large did not decrypt the 16384 bytes");
  }

  @Test
  void sizesThatAreTooSlowOrTooLargeAreLeftOut() throws InterruptedException {
    BenchmarkResult slow = of(machine.backend("slow", bytes -> 50_000 + 1000 * bytes)).run();
    assertThat(time(slow, 16384).extrapolated()).isFalse();
    assertThat(time(slow, 65536).extrapolated()).isTrue();

    Profile ccm = of(large).ciphers(List.of(AES_CCM_16_64_128)).run().profile();
    assertThat(ccm.toJson()).contains("16384").doesNotContain("65536");
  }

  @Test
  void progressCountsDownAndAnInterruptStopsTheRun() throws InterruptedException {
    List<Progress> heard = new ArrayList<>();
    Effort longer =
        new Effort(
            true, List.of(16, 4096), Duration.ofSeconds(3), Duration.ofSeconds(7), BRIEF.slowest());
    Benchmark benchmark =
        new Benchmark(longer, machine, folder)
            .backends(Backends.of(List.of(large)))
            .ciphers(List.of(AES_128_GCM));
    benchmark.onProgress(heard::add).run();
    assertThat(heard).map(Progress::stage).startsWith("Warming up").endsWith("Timing");
    assertThat(heard).map(Progress::fraction).isSorted();
    assertThat(heard)
        .allSatisfy(
            it -> assertThat(it.elapsed().plus(it.left()).toMillis()).isBetween(1490L, 1520L));

    heard.clear();
    benchmark.onProgress(heard::add);
    Thread.currentThread().interrupt();
    assertThatThrownBy(benchmark::run).isInstanceOf(InterruptedException.class);
    assertThat(heard).isEmpty();
  }

  @Test
  void theInstalledProfileSelectsAndRoutesAndKeepsTheOneBefore() throws InterruptedException {
    Effort tiny =
        new Effort(true, List.of(16, 4096), Duration.ZERO, Duration.ZERO, BRIEF.slowest());
    Backends backends = Backends.of(List.of(small, large));
    BenchmarkResult result = new Benchmark(tiny, machine, folder).backends(backends).run();
    result.install(folder);
    Path file = result.install(folder);

    Prisec prisec = Wiring.choose(Prisec.builder(), backends).home(folder).build();
    assertThat(prisec.profileMatch().kind()).isEqualTo(ProfileMatch.Kind.MEASURED);
    assertThat(Wiring.backendsOf(prisec).route(AES_128_GCM, 16)).isSameAs(small);
    assertThat(Wiring.backendsOf(prisec).route(AES_128_GCM, 4096)).isSameAs(large);
    assertThat(file.getParent().toFile().list())
        .containsExactlyInAnyOrder(result.profile() + ".json", result.profile() + ".previous");
  }

  @Test
  void aProfileOfSomeCiphersIsNotInstalled() throws InterruptedException {
    BenchmarkResult result = of(large).run();
    assertThatThrownBy(() -> result.install(folder)).hasMessageContaining("lacks some ciphers");
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, -1, Double.NaN, Double.POSITIVE_INFINITY})
  void aPowerMustBeRealAndPositive(double watts) {
    assertThatThrownBy(() -> of(large).watts(watts)).isInstanceOf(InvalidInputException.class);
  }
}
