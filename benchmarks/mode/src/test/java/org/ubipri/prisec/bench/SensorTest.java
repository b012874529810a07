package org.ubipri.prisec.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.ubipri.prisec.cipher.Cipher.AES_128_GCM;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.bench.internal.measure.Effort;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Origin;

/** Runs whole benchmarks against a folder that is laid out like Linux's {@code /sys}. */
class SensorTest {
  private static final double ROUND_TRIP_NANOS = 3 * 1_000_000;
  private static final double NANOJOULES =
      (Machine.LOAD_WATTS - Machine.IDLE_WATTS) * ROUND_TRIP_NANOS;

  private static final long RANGE_MICROJOULES = 200_000;

  @TempDir Path sys;
  private final Machine machine = new Machine();

  private void set(String device, Object... attributesAndValues) {
    try {
      Path folder = Files.createDirectories(sys.resolve("class").resolve(device));
      for (int i = 0; i < attributesAndValues.length; i += 2) {
        Files.writeString(
            folder.resolve((String) attributesAndValues[i]), attributesAndValues[i + 1] + "\n");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Benchmark benchmark(boolean quick) {
    Effort effort =
        new Effort(
            quick, List.of(16, 256, 4096), Duration.ZERO, Duration.ZERO, Duration.ofSeconds(1));
    return new Benchmark(effort, machine, sys)
        .backends(Backends.of(List.of(machine.backend("only", bytes -> 1_000_000))))
        .ciphers(List.of(AES_128_GCM));
  }

  private static Optional<Cost> energy(BenchmarkResult result) {
    return result.profile().energy(AES_128_GCM, 16);
  }

  private static void assertMeasured(BenchmarkResult result, String sensor) {
    assertThat(result.warnings()).isEmpty();
    Cost cost = energy(result).orElseThrow();
    assertThat(cost.origin()).isEqualTo(Origin.MEASURED);
    assertThat(cost.amount()).isCloseTo(NANOJOULES, withinPercentage(1));
    assertThat(cost.source()).contains(sensor, "less 4.0");
  }

  private void zone(String device, String name) {
    set(
        "powercap/" + device,
        "name",
        name,
        "max_energy_range_uj",
        RANGE_MICROJOULES,
        "energy_uj",
        0);
  }

  /** The gauge is refreshed twice a second, and its last digit wanders. */
  private void gauge(Consumer<Long> microwatts) {
    set("power_supply/BAT0", "type", "Battery", "status", "Discharging");
    set("power_supply/AC", "type", "Mains");
    set("power_supply/mouse", "type", "Battery", "status", "Discharging", "scope", "Device");
    microwatts.accept(4_000_000L);
    long[] refreshes = {0};
    machine.sensor =
        watts -> {
          if (machine.nanos() / 500_000_000 > refreshes[0]) {
            refreshes[0] = machine.nanos() / 500_000_000;
            microwatts.accept((long) (1e6 * watts) + 100 * refreshes[0]);
          }
        };
  }

  @Test
  void raplSumsItsPackagesOnceAcrossManyWraps() throws InterruptedException {
    Map<String, String> zones =
        Map.of(
            "intel-rapl:0",
            "package-0",
            "intel-rapl:1",
            "package-1",
            "intel-rapl:0:0",
            "core",
            "intel-rapl:2",
            "psys",
            "intel-rapl-mmio:0",
            "package-0");
    zones.forEach(this::zone);
    machine.sensor =
        watts -> {
          long half = (long) (machine.joules * 1e6 / 2) % RANGE_MICROJOULES;
          zones.keySet().forEach(zone -> set("powercap/" + zone, "energy_uj", half));
        };
    assertMeasured(benchmark(true).watts(99).run(), "RAPL");
    assertThat(machine.joules * 1e6 / 2 / RANGE_MICROJOULES).as("wraps").isGreaterThan(5);
  }

  @Test
  void aCounterThatStandsStillGivesNoMeasurement() throws InterruptedException {
    zone("intel-rapl:0", "package-0");
    BenchmarkResult result = benchmark(true).run();
    assertThat(energy(result)).isEmpty();
    assertThat(result.warnings()).singleElement().asString().contains("no more under load");
  }

  @Test
  void withoutAUsableSensorEnergyIsAnEstimateAndSaysSo() throws InterruptedException {
    set("powercap/intel-rapl:0", "name", "package-0", "energy_uj", "garbage");
    BenchmarkResult result = benchmark(true).watts(2.5).run();
    Cost cost = energy(result).orElseThrow();
    assertThat(cost.origin()).isEqualTo(Origin.ESTIMATED);
    assertThat(cost.amount()).isEqualTo(2.5 * ROUND_TRIP_NANOS);
    assertThat(cost.source()).startsWith("Not measured: a stated 2.5 W");
    assertThat(result.warnings()).singleElement().asString().contains("energy_uj gives no number");
    assertThat(benchmark(true).withoutSensor().run().warnings()).isEmpty();
  }

  @Test
  void aBatteryGaugeThatGivesPower() throws InterruptedException {
    gauge(microwatts -> set("power_supply/BAT0", "power_now", microwatts));
    assertMeasured(benchmark(false).run(), "battery");

    BenchmarkResult quick = benchmark(true).run();
    assertThat(energy(quick)).isEmpty();
    assertThat(quick.warnings()).singleElement().asString().contains("too slow for a quick run");
  }

  @Test
  void aBatteryGaugeThatGivesANegativeCurrent() throws InterruptedException {
    gauge(
        microwatts ->
            set("power_supply/BAT0", "current_now", -microwatts / 4, "voltage_now", 4_000_000));
    assertMeasured(benchmark(false).run(), "battery");
  }

  @Test
  void aGaugeThatIsStaleOrPluggedInGivesNoMeasurement() throws InterruptedException {
    gauge(microwatts -> set("power_supply/BAT0", "power_now", 5_000_000));
    assertThat(benchmark(false).run().warnings())
        .singleElement()
        .asString()
        .contains("did not change");

    long plugged = machine.nanos() + 3_000_000_000L;
    gauge(
        microwatts ->
            set(
                "power_supply/BAT0",
                "power_now",
                microwatts,
                "status",
                machine.nanos() > plugged ? "Charging" : "Discharging"));
    BenchmarkResult result = benchmark(false).run();
    assertThat(result.warnings()).singleElement().asString().contains("stopped discharging");
    assertThat(energy(result)).isEmpty();
  }
}
