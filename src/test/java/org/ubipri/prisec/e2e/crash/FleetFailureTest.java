package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.e2e.crash.Reporter.Outcome;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Packet;

/**
 * What can happen to a fleet under load, with recorded requests replayed to every replica after
 * each. It prints its times, and asserts none. For a longer run, pass {@code
 * -Dprisec.fleet.rounds=5 -Dprisec.fleet.devices=24}.
 */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class FleetFailureTest {
  private static final int ROUNDS = Integer.getInteger("prisec.fleet.rounds", 1);
  private static final int DEVICES = Integer.getInteger("prisec.fleet.devices", 6);
  private static final int REPLAYS_EACH = 10;
  private static final String STRICT =
      "{`schemaVersion`:1,`name`:`strict`,`extends`:`default-2026-12`,`minKeyBits`:{`basic`:256}}";

  private final Campus campus = new Campus();
  private final List<Reporter> devices = campus.devices;
  private final Random random = new Random(8613);
  private final Map<String, List<Double>> seconds = new LinkedHashMap<>();

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    Awaitility.setDefaultTimeout(Duration.ofSeconds(Child.PATIENCE_SECONDS));
    campus.start(folder, DEVICES);
  }

  @AfterEach
  void stop() {
    campus.stop();
  }

  @Test
  void noNonceRepeatsNoReplayRunsAndNoAcknowledgedChangeIsLost() throws Throwable {
    long start = System.nanoTime();
    for (int round = 0; round < ROUNDS; round++) {
      Reporter device = devices.get(round % DEVICES);
      for (Executable event :
          List.<Executable>of(
              this::moveEveryDevice,
              () -> killTheReplicaOf(device),
              () -> pauseTheReplicaOf(device),
              this::crashTheDatabase,
              this::changeThePolicy)) {
        event.execute();
        campus.balancer.awaitEveryReplica();
        devices.forEach(it -> it.link.wire.forwardTo(campus.balancer.port));
        replayToEveryReplica();
      }
    }
    rotateAKey();
    count(start);
  }

  private void moveEveryDevice() {
    List<Replica> next = devices.stream().map(campus::replicaOf).map(campus::otherThan).toList();
    for (int i = 0; i < DEVICES; i++) {
      devices.get(i).link.wire.forwardTo(next.get(i).port);
    }
    timeUntil("Every device moves to another replica", devices, Outcome::served);
    assertThat(devices.stream().map(campus::replicaOf)).isEqualTo(next);
  }

  private void killTheReplicaOf(Reporter device) throws InterruptedException {
    Replica victim = campus.replicaOf(device);
    victim.close();
    timeUntil("A replica is killed", devices, Outcome::served);
    victim.start();
  }

  /** What reaches it meanwhile waits in its socket, and must not be served from its old memory. */
  private void pauseTheReplicaOf(Reporter device) throws Exception {
    Replica victim = campus.replicaOf(device);
    Replica other = campus.otherThan(victim);
    device.link.wire.forwardTo(victim.port);
    device.awaitFirst(System.nanoTime(), it -> it.answer().startsWith(victim.name + " "));
    victim.signal("STOP");
    long paused = System.nanoTime();
    setLevel(other, device, "blocked");
    long blocked = System.nanoTime();
    List<Reporter> others = devices.stream().filter(it -> it != device).toList();
    timeUntil("A replica is paused", paused, others, Outcome::served);
    await().until(() -> System.nanoTime() - blocked > Campus.GRACE.toNanos());
    victim.signal("CONT");

    timeUntil(
        "A replica resumes after its lease", List.of(device), it -> it.answer().equals("4.03"));
    assertThat(device.since(blocked).map(Outcome::reading))
        .doesNotContainAnyElementsOf(campus.service.readings());

    setLevel(other, device, "basic");
    timeUntil("A context changes on another replica", List.of(device), Outcome::served);
  }

  private void crashTheDatabase() {
    // Past the balancer, so that no device loses its grant to a move.
    for (int i = 0; i < DEVICES; i++) {
      devices.get(i).link.wire.forwardTo(campus.replicas.get(i % campus.replicas.size()).port);
    }
    devices.forEach(Reporter::replica);
    campus.postgres.crash();
    long crashed = System.nanoTime();
    for (Reporter device : devices) {
      Outcome first = device.awaitFirst(crashed, any -> true);
      assertThat(first.served()).as("%s, just after the crash", first).isEqualTo(device.usesGrants);
    }
    await().until(() -> campus.replicas.stream().noneMatch(Replica::isReady));
    long expired = crashed + Campus.GRACE.toNanos();
    devices.forEach(it -> it.awaitFirst(expired, any -> true));
    assertThat(devices.stream().flatMap(it -> it.since(expired)).map(Outcome::reading))
        .doesNotContainAnyElementsOf(campus.service.readings());

    campus.postgres.start();
    timeUntil("PostgreSQL returns after a crash", devices, Outcome::served);
    await().until(() -> campus.replicas.stream().allMatch(Replica::isReady));
  }

  private void changeThePolicy() {
    devices.forEach(Reporter::replica);
    campus.replicas.get(0).api("PUT", "/policy", STRICT);
    timeUntil("The policy raises the floor", devices, it -> it.answer().endsWith("AES-256-GCM"));
    campus.replicas.get(1).api("PUT", "/policy", "default");
  }

  private void rotateAKey() {
    Reporter device = devices.get(0);
    String path = "/devices/" + device.link.device + "/rotate";
    campus.otherThan(campus.replicaOf(device)).api("POST", path, "{}");
    timeUntil("A key is rotated on another replica", List.of(device), it -> !it.served());
  }

  private void replayToEveryReplica() throws Exception {
    for (Reporter device : devices) {
      List<Packet> sample = device.link.sample(random);
      Collections.shuffle(sample, random);
      for (Replica replica : campus.replicas) {
        device.link.replay(sample.subList(0, REPLAYS_EACH), replica.port);
      }
    }
  }

  private void count(long start) throws Exception {
    List<String> acknowledged = List.copyOf(campus.acknowledged);
    List<String> stored =
        campus
            .replicas
            .get(2)
            .api("GET", "/devices.csv", "")
            .lines()
            .map(it -> it.split(",", -1)[0])
            .toList();
    long nonces = 0;
    for (Reporter device : devices) {
      device.link.read();
      NonceLedger ledger = device.link.ledger;
      assertThat(ledger.repeats()).as("nonces used twice").isEmpty();
      assertThat(ledger.count(NonceLedger.Sender.SERVER)).isPositive();
      nonces += ledger.count(NonceLedger.Sender.SERVER) + ledger.count(NonceLedger.Sender.CLIENT);
    }
    assertThat(campus.service.runTwice()).as("replays that ran").isEmpty();
    assertThat(acknowledged).as("acknowledged changes").isNotEmpty().isSubsetOf(stored);
    System.out.printf(
        "In %.0f s: %d readings, %d base nonces, %d replays and %d acknowledged changes%n",
        (System.nanoTime() - start) / 1e9,
        campus.service.readings().size(),
        nonces,
        devices.stream().mapToInt(it -> it.link.replays()).sum(),
        acknowledged.size());
    seconds.forEach(
        (event, times) ->
            System.out.printf(
                "%s: %.2f to %.2f s%n", event, Collections.min(times), Collections.max(times)));
  }

  private static void setLevel(Replica replica, Reporter device, String level) {
    replica.api("PUT", "/devices/" + device.link.device + "/context", "{`level`:`" + level + "`}");
  }

  /** From now until the last of them has had such an outcome. */
  private void timeUntil(String event, List<Reporter> affected, Predicate<Outcome> outcome) {
    timeUntil(event, System.nanoTime(), affected, outcome);
  }

  private void timeUntil(
      String event, long start, List<Reporter> affected, Predicate<Outcome> outcome) {
    long slowest =
        affected.stream()
            .mapToLong(it -> it.awaitFirst(start, outcome).endedAt() - start)
            .max()
            .orElseThrow();
    seconds.computeIfAbsent(event, name -> new ArrayList<>()).add(slowest / 1e9);
  }
}
