package org.ubipri.prisec.e2e.stress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.ubipri.prisec.e2e.stress.Sensor.failuresOf;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.e2e.crash.NonceLedger;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Packet;

/**
 * One gateway meets one stress after another, and keeps what each has left in its memory. For a
 * longer run, pass {@code -Dprisec.stress.seconds=30}.
 */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StressTest {
  private static final int BURST = 100_000;
  private static final String LARGEST_BODY = "x".repeat(65_536);

  private final Ground ground = new Ground();
  private final List<Sensor> sensors = ground.sensors;
  private final List<Rogue> rogues = ground.rogues;

  private Subject gateway;
  private Trial trial;

  @BeforeAll
  void start(@TempDir Path folder) throws Exception {
    Awaitility.setDefaultTimeout(Duration.ofSeconds(Child.PATIENCE_SECONDS));
    Awaitility.setDefaultPollInterval(Duration.ofMillis(20));
    ground.start(folder);
    gateway = ground.gateway;
    Sensor.awaitRound(sensors);
    System.out.printf("Before: %d MB, %d threads%n", gateway.liveMegabytes(), gateway.threads());
  }

  @AfterAll
  void stop() {
    Awaitility.reset();
    ground.stop();
  }

  @BeforeEach
  void begin() {
    trial = new Trial(gateway, sensors);
  }

  @AfterEach
  void genuineDevicesWereServedAndMemoryAndLogAreBounded(TestInfo test) throws Exception {
    trial.judge(test.getDisplayName());
  }

  @Test
  @Order(1)
  void forgedAndMalformedDatagramsAtTenTimesTheGenuineLoad() throws Exception {
    try (Forger forger = new Forger(overhear(sensors), gateway.coap())) {
      int genuine = 0;
      while (!trial.isOver() || genuine < 200) {
        for (Sensor sensor : sensors) {
          genuine += (int) sensor.link.read().stream().filter(Packet::isRequest).count();
        }
        while (forger.sent() < 10 * genuine) {
          forger.sendAnything();
        }
        Thread.sleep(10);
      }
      trial.counts.put("genuine datagrams", genuine);
      trial.counts.put("forged", forger.sent());
    }
    assertThat(gateway.call("GET", "/metrics", "").body())
        .containsIgnoringCase("BAD_TAG")
        .containsIgnoringCase("REPLAY")
        .containsIgnoringCase("MALFORMED");
  }

  @Test
  @Order(2)
  void burstsOfForgeriesThatAreLargerThanTheHeap() throws Exception {
    do {
      try (Forger forger = new Forger(overhear(stockClients()), gateway.coap())) {
        byte[] forgery = forger.costliestForgery();
        while (forger.sent() < BURST) {
          forger.send(forgery);
        }
        trial.counts.merge("forged", BURST, Integer::sum);
      }
      gateway.requireAlive();
      Sensor.awaitRound(sensors);
    } while (!trial.isOver());
  }

  @Test
  @Order(3)
  void unfinishedUploadsOfOneDevice() throws IOException {
    trial.flood(rogues.subList(0, 1), Abuse::startUpload);

    assertThat(trial.counts).containsEntry("2.31", 64).containsKey("4.29");
  }

  @Test
  @Order(4)
  void unfinishedUploadsOfManyDevices() throws IOException {
    trial.flood(rogues, Abuse::startUpload);

    assertThat(trial.counts.get("2.31") * 65_536L).isGreaterThan(Trial.MAX_LIVE_MEGABYTES << 20);
  }

  @Test
  @Order(5)
  void unfinishedDownloads() throws IOException {
    List<Rogue> readers = rogues.subList(0, 50);
    readers.forEach(it -> assertThat(fillInbox(it).statusCode()).isEqualTo(204));

    trial.flood(readers, Abuse::startDownload);

    assertThat(trial.counts.get("2.05") * 65_536L).isGreaterThan(Trial.MAX_LIVE_MEGABYTES << 20);
  }

  @Test
  @Order(6)
  void blocksAndSizesThatMakeNoSense() throws IOException {
    trial.flood(rogues.subList(25, 75), Abuse.senselessBlocks(new Random(7959)));

    assertThat(trial.counts).containsKeys("2.31", "4.08", "4.13");
  }

  @Test
  @Order(7)
  void grantRequests() throws IOException {
    trial.flood(rogues.subList(0, 20), Abuse::askForGrant);

    assertThat(trial.counts.get("2.01")).isGreaterThan(1000);
    String events = "/api/v1/audit?limit=1000&kind=decision&device=" + rogues.get(0).id;
    String audit =
        await().until(() -> gateway.call("GET", events, "").body(), it -> it.contains("Granted"));
    assertThat(audit.split("\"detail\"", -1)).hasSizeLessThan(10 * (Trial.SECONDS / 60 + 2));
  }

  @Test
  @Order(8)
  void observations() throws IOException {
    trial.flood(rogues, Abuse::observe);
    // A short flood leaves each device under its own limit.
    trial.flood(rogues.subList(100, 101), Abuse::observe, 100);

    assertThat(trial.counts).containsKeys("observed", "2.05");
  }

  @Test
  @Order(9)
  void stalledUpstreams() throws IOException {
    trial.flood(rogues, Abuse::postToStalledUpstream);

    await()
        .untilAsserted(
            () ->
                assertThat(gateway.call("GET", "/metrics", "").body())
                    .contains(
                        "outcome=\"upstream_timeout\",route=\"/stalled-http\"",
                        "outcome=\"upstream_timeout\",route=\"/stalled-coap\""));
    assertThat(trial.counts.keySet()).contains("acknowledged").containsAnyOf("4.29", "5.03");
  }

  /** After a leap ahead the gateway must read its database again, and refuses until it has. */
  @Test
  @Order(10)
  void aClockThatJumps() throws IOException {
    do {
      for (int days : new int[] {400, -400, 0}) {
        ground.clock.set(gateway, days);
        if (days >= 0) {
          await().until(gateway::isReady);
          Sensor.awaitRequests(sensors, 2);
          trial.counts.merge("refused at a leap ahead", failuresOf(sensors).size(), Integer::sum);
        }
        Sensor.awaitRound(sensors);
        assertThat(failuresOf(sensors)).isEmpty();
        trial.counts.merge("jumps", 1, Integer::sum);
      }
    } while (!trial.isOver());
    assertThat(trial.counts.get("refused at a leap ahead"))
        .isLessThan(3 * sensors.size() * trial.counts.get("jumps"));
  }

  /** What needs a reservation or a commit fails, and devices that hold a grant carry on. */
  @Test
  @Order(11)
  void aFullDisk() throws Exception {
    List<Sensor> granted = sensors.stream().filter(it -> it.usesGrants).toList();
    granted.forEach(it -> it.renews = false);
    Sensor.awaitRequests(granted, 2);
    ground.disk.fill(gateway);
    Sensor latecomer;
    try {
      latecomer = ground.startLatecomer();
      // SQLite first uses up the room that its files already have.
      HttpResponse<String> change;
      int changes = 0;
      do {
        change = fillInbox(rogues.get(rogues.size() - ++changes));
      } while (change.statusCode() == 204);
      assertThat(change.statusCode()).isEqualTo(503);
      assertThat(change.body()).containsIgnoringCase("disk");
      await().until(() -> !latecomer.failures().isEmpty());
      await().until(() -> !gateway.isReady());
      await().until(trial::isOver);
      assertThat(failuresOf(granted)).isEmpty();
    } finally {
      ground.disk.free(gateway);
    }

    await().until(gateway::isReady);
    assertThat(fillInbox(rogues.get(0)).statusCode()).isEqualTo(204);
    Sensor.awaitRequests(sensors, 2);
    trial.counts.put("refused on a " + ground.disk, failuresOf(sensors).size());
    granted.forEach(it -> it.renews = true);
    Sensor.awaitRound(sensors);
    await()
        .untilAsserted(
            () -> {
              latecomer.link.read();
              assertThat(latecomer.link.ledger.count(NonceLedger.Sender.SERVER)).isGreaterThan(64);
            });
  }

  private HttpResponse<String> fillInbox(Rogue rogue) {
    return gateway.call("PUT", "/api/v1/devices/" + rogue.id + "/inbox", LARGEST_BODY);
  }

  /** Their contexts last, while a forgery soon names a grant that is gone. */
  private List<Sensor> stockClients() {
    return sensors.stream().filter(it -> !it.usesGrants).toList();
  }

  private static List<Packet> overhear(List<Sensor> sensors) throws Exception {
    Sensor.awaitRequests(sensors, 2);
    List<Packet> requests = new ArrayList<>();
    for (Sensor sensor : sensors) {
      sensor.link.read().stream().filter(Packet::isRequest).forEach(requests::add);
    }
    return requests;
  }
}
