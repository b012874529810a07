package org.ubipri.prisec.coap.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.simulation.Outages.Reading;

/** Counts the runs of every reading, and compares them with what its sender was told. */
class OutagesTest {
  private static final int FAULTS = 24;

  /** A server's promise of three seconds, and the delays of a grant's answer and of an inquiry. */
  private static final Duration NEAR = Duration.ofSeconds(10);

  private static List<Reading> doubled(Outages site) {
    Map<String, List<Request>> runs = site.runs();
    return site.readings().stream()
        .filter(it -> !it.repeatable && runs.getOrDefault(it.number, List.of()).size() > 1)
        .toList();
  }

  @ParameterizedTest
  @MethodSource("org.ubipri.prisec.coap.simulation.SimulationTest#seeds")
  void everyReadingRunsOnceUnlessItWasNearACrashOrAMove(long seed) {
    try (Outages site = new Outages(seed)) {
      site.run(FAULTS);
      Map<String, List<Request>> runs = site.runs();
      List<Reading> granted =
          site.readings().stream().filter(it -> !it.device.equals(Simulation.STOCK)).toList();
      System.out.println(
          "Seed "
              + seed
              + ": "
              + granted.stream()
                  .collect(
                      Collectors.groupingBy(
                          it -> it.succeeded() ? "succeeded" : String.valueOf(it.failure()),
                          TreeMap::new,
                          Collectors.counting())));

      assertThat(doubled(site)).isEmpty();
      assertThat(site.readings())
          .filteredOn(it -> it.succeeded() || it.failure() == Reason.TRANSFER_LOST)
          .as("said to have run")
          .hasSizeGreaterThan(site.readings().size() * 3 / 4)
          .allMatch(it -> runs.containsKey(it.number));
      assertThat(site.readings())
          .filteredOn(it -> it.failure() == Reason.NO_GRANT)
          .as("said not to have run")
          .noneMatch(it -> runs.containsKey(it.number));
      assertThat(granted)
          // A clean stop hands over only replies without options, which an upload's is not.
          .filteredOn(
              it -> !it.succeeded() && !(it.isUpload() && it.failure() == Reason.TRANSFER_LOST))
          .as("not answered")
          .isNotEmpty()
          .filteredOn(
              it ->
                  it.repeatable
                      || it.failure() != Reason.OUTCOME_UNKNOWN
                      || !site.wasNearAFault(it, NEAR))
          .isEmpty();
      assertThat(runs.values())
          .filteredOn(copies -> copies.size() > 1)
          .as("repeated")
          .allSatisfy(
              copies ->
                  assertThat(copies.stream().map(PrisecServer::idempotencyKeyOf).distinct())
                      .hasSize(1));
    }
  }

  @Test
  void aStoreThatDatesCrashesTooEarlyIsCaught() {
    try (Outages site = new Outages(0)) {
      site.rig().store().tenureTable().exaggerateBy(Duration.ofSeconds(10));

      site.run(FAULTS);

      assertThat(doubled(site)).isNotEmpty();
    }
  }
}
