package org.ubipri.prisec.coap.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Policies;

/** For a longer run, set the system property {@code prisec.simulation.seeds}. */
class SimulationTest {
  private static final int STEPS = 1500;

  @TempDir private Path folder;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("prisec.simulation.seeds", 4));
  }

  private Simulation simulation(long seed) {
    return new Simulation(seed, Policies.of(folder, 256, Cipher.AES_256_GCM));
  }

  private static List<String> postsThatRan(Simulation simulation) {
    return simulation.executed().stream()
        .filter(request -> request.getCode() == Code.POST)
        .map(request -> request.getOptions().getUriQueryString())
        .toList();
  }

  private static void assertSafe(Simulation simulation) {
    assertThat(simulation.witness().seals()).isGreaterThan(STEPS);
    assertThat(simulation.witness().repeats()).as("repeated keys and nonces").isEmpty();
    assertThat(simulation.underFloor()).as("data under the floor").isEmpty();
    assertThat(simulation.executed())
        .as("datagrams that ran")
        .map(request -> request.getOptions().getUriHost())
        .doesNotContainNull()
        .doesNotHaveDuplicates();
    // A stock device keeps no record across its own restart, so it challenges the retransmission of
    // a command that has run, and has it repeated.
    assertThat(postsThatRan(simulation))
        .filteredOn(query -> !query.startsWith("to-" + Simulation.STOCK))
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void crashesAndReplaysBreakNoPromiseAndEveryDeviceRecovers(long seed) {
    try (Simulation simulation = simulation(seed)) {
      simulation.run(STEPS, true);

      assertSafe(simulation);
      assertThat(simulation.rig().reasons())
          .contains(Reason.REPLAY, Reason.BAD_TAG, Reason.UNKNOWN_CONTEXT);
      assertThat(postsThatRan(simulation)).hasSizeGreaterThan(simulation.posts().size() / 3);
      for (String name : Simulation.DEVICES) {
        assertThat(simulation.device(name).get("sensor").isSuccess()).isTrue();
        assertThat(simulation.device(name).post("echo", "x").isSuccess()).isTrue();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whileTheServerHoldsTheGrantNoRequestOrObservationIsLost(long seed) {
    try (Simulation simulation = simulation(seed)) {
      // The first challenge sets the window, and with it refuses what that answer overtook.
      simulation.rig().time().advance(Duration.ofMinutes(1));
      simulation.run(STEPS, false);
      int latest = simulation.publish();
      simulation.rig().pause();

      assertSafe(simulation);
      assertThat(simulation.rig().grants()).hasSizeGreaterThan(2);
      assertThat(simulation.posts())
          .filteredOn(post -> post.getResponse() == null || !post.getResponse().isSuccess())
          .map(post -> post + " " + post.getResponse())
          .isEmpty();
      assertThat(postsThatRan(simulation))
          .hasSameSizeAs(simulation.posts())
          .doesNotHaveDuplicates();
      for (String name : Simulation.DEVICES) {
        assertThat(simulation.watch(name).last()).isEqualTo("<to " + name + ">" + latest);
      }
    }
  }

  @Test
  void aBrokenCounterIsCaught() {
    try (Simulation simulation = simulation(0)) {
      simulation.breakTheCounter();

      simulation.run(STEPS, true);

      assertThat(simulation.witness().repeats()).isNotEmpty();
    }
  }
}
