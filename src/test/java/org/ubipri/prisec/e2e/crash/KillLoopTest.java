package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.e2e.crash.NonceLedger.Sender.CLIENT;
import static org.ubipri.prisec.e2e.crash.NonceLedger.Sender.SERVER;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.e2e.crash.Deployment.Run;
import org.ubipri.prisec.e2e.crash.NonceLedger.Use;
import org.ubipri.prisec.e2e.interop.Packet;
import org.ubipri.prisec.e2e.stress.WallClock;

/**
 * Kills real processes while traffic runs. For a longer or another run, pass {@code
 * -Dprisec.kill.rounds=200} or {@code -Dprisec.kill.seed=7}. The seed fixes who is killed and after
 * what delay; what the process is doing by then is up to the scheduler.
 */
@Tag("slow")
@DisabledOnOs(OS.WINDOWS)
class KillLoopTest {
  private static final int ROUNDS = Integer.getInteger("prisec.kill.rounds", 6);
  private static final long SEED = Long.getLong("prisec.kill.seed", 8613);
  private static final int LONGEST_DELAY_MILLIS = 300;

  private enum Victim {
    SERVER,
    CLIENT,
    BOTH
  }

  private final Random random = new Random(SEED);
  @TempDir Path folder;
  private Deployment deployment;
  private int kills;

  @BeforeEach
  void enrol() throws IOException {
    deployment = new Deployment(folder);
  }

  @AfterEach
  void stop() {
    deployment.close();
  }

  @Test
  void noNonceRepeatsNoReplayRunsAndTrafficRecovers() throws Exception {
    start();
    for (Victim victim : victims()) {
      Map<Link, List<Packet>> recorded = killAndRestart(victim);
      if (random.nextBoolean()) {
        // Once more, in the midst of the first reservations, challenges and grants.
        recorded = killAndRestart(victim);
      }
      assertThat(runsOfReplays(recorded)).as("replays that ran, with seed %d", SEED).isEmpty();
      assertThat(deployment.repeats()).as("nonces used twice, with seed %d", SEED).isEmpty();
    }
    for (Link link : deployment.links) {
      long fromClient = link.ledger.count(CLIENT);
      long fromServer = link.ledger.count(SERVER);
      assertThat(Math.min(fromClient, fromServer)).as("nonces seen").isGreaterThan(ROUNDS);
      System.out.printf(
          "%s device: %d kills, %d + %d base nonces, %d replays%n",
          link.device, kills, fromClient, fromServer, link.replays());
    }
  }

  /** Without a clock, the same is the control that must be caught. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aServerCounterThatIsRolledBackRepeatsOnlyIfTheClockIsWrong(boolean clockIsSet)
      throws Exception {
    setClock(clockIsSet);
    Snapshot unused = Snapshot.of(deployment.store);
    start();
    assertThat(deployment.repeats()).isEmpty();

    deployment.killServer();
    unused.restore();
    deployment.startServer();
    deployment.connect();
    deployment.awaitTraffic();

    assertThat(repeaters()).isEqualTo(clockIsSet ? Set.of() : Set.of(SERVER));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void soDoesAClientsFile(boolean clockIsSet) throws Exception {
    Snapshot unused = Snapshot.of(folder);
    setClock(clockIsSet);
    start();
    assertThat(deployment.repeats()).isEmpty();

    // The server too, or its replay window would keep the traffic from recovering.
    deployment.killClient();
    deployment.killServer();
    unused.restore();
    if (!clockIsSet) {
      for (Link link : deployment.links) {
        Files.delete(Path.of(link.credentialsFile + ".mark"));
      }
      FileSystemUtils.deleteRecursively(deployment.store.resolve("runs"));
    }
    start();

    assertThat(repeaters()).isEqualTo(clockIsSet ? Set.of() : Set.of(CLIENT));
  }

  private void setClock(boolean isSet) throws IOException {
    if (!isSet) {
      deployment.variables = new WallClock(folder, "@2020-01-01 00:00:00").variables();
    }
  }

  private Set<NonceLedger.Sender> repeaters() throws Exception {
    return deployment.repeats().stream().map(Use::sender).collect(Collectors.toSet());
  }

  private void start() throws InterruptedException {
    deployment.startServer();
    deployment.connect();
    deployment.startClient();
    deployment.awaitTraffic();
  }

  /** Each kind equally often, so that a short run has them all. */
  private List<Victim> victims() {
    List<Victim> victims = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      victims.add(Victim.values()[round % Victim.values().length]);
    }
    Collections.shuffle(victims, random);
    return victims;
  }

  /** Returns requests from before the kill. A new server gets them before any live one. */
  private Map<Link, List<Packet>> killAndRestart(Victim victim) throws Exception {
    Thread.sleep(random.nextInt(LONGEST_DELAY_MILLIS));
    if (victim != Victim.CLIENT) {
      deployment.killServer();
      kills++;
    }
    if (victim != Victim.SERVER) {
      deployment.killClient();
      kills++;
    }
    Map<Link, List<Packet>> recorded = new LinkedHashMap<>();
    for (Link link : deployment.links) {
      recorded.put(link, link.sample(random));
    }
    if (victim != Victim.CLIENT) {
      deployment.startServer();
      replay(recorded);
      assertThat(deployment.takeRuns()).as("replays that ran on a new server").isEmpty();
      deployment.connect();
    }
    if (victim != Victim.SERVER) {
      deployment.startClient();
    }
    return recorded;
  }

  /** Replays amid recovered traffic, when the server has its windows again. */
  private List<Run> runsOfReplays(Map<Link, List<Packet>> recorded) throws Exception {
    Map<String, Long> firstLive = deployment.awaitTraffic();
    assertThat(deployment.takeRuns()).isNotEmpty().doesNotHaveDuplicates();
    replay(recorded);
    deployment.awaitTraffic();
    return deployment.takeRuns().stream()
        .filter(run -> run.number() <= firstLive.get(run.device()))
        .toList();
  }

  private void replay(Map<Link, List<Packet>> recorded) throws Exception {
    for (Link link : deployment.links) {
      link.replay(recorded.get(link), deployment.port());
    }
  }
}
