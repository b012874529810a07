package org.ubipri.prisec.coap;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.elements.util.ClockUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.coap.rig.Watch;

/** A server whose numbers follow the clock, and whose store is put back from a backup. */
class RollbackTest extends RigTest {
  private final Device stock = rig.stockDevice("stock");
  private long floor;
  private long startedAt;

  /** The rig's time runs ahead of the system's, so each test has one life to check against it. */
  @BeforeEach
  void start() {
    rig.restartServer();
    floor = SequenceClock.now();
    startedAt = ClockUtil.nanoRealtime();
    rig.store().followTheClock(floor);
  }

  private List<Long> serversNumbers() {
    return network.sentFrom(rig.serverAddress()).stream()
        .filter(Datagram::isProtected)
        .map(it -> it.oscore().sequenceNumber())
        .filter(number -> number >= 0)
        .toList();
  }

  /** Where the next server would start. The system's clock may add what the test has taken. */
  private long nextFloor() {
    Duration virtual = Duration.ofNanos(ClockUtil.nanoRealtime() - startedAt);
    return Math.max(floor + 1 + virtual.dividedBy(SequenceClock.TICK), SequenceClock.now());
  }

  @Test
  void aBusyClientIsServedAtFullSpeedWithoutOutrunningTheClock() {
    long writes = rig.store().writes();
    for (int i = 0; i < 2000; i++) {
      assertThat(stock.post("echo", "x").isSuccess()).isTrue();
    }

    assertThat(ClockUtil.nanoRealtime() - startedAt).isLessThan(ofSeconds(5).toNanos());
    assertThat(serversNumbers()).isNotEmpty().allMatch(it -> it >= floor && it < nextFloor());
    assertThat(rig.store().writes() - writes).isLessThan(20);
    assertThat(rig.rotationsDue()).isEmpty();
  }

  @Test
  void aQuietClientsResponsesHaveNumbersOfTheirOwn() {
    rig.time().advance(ofSeconds(30));
    for (int i = 0; i < 5; i++) {
      rig.time().advance(ofSeconds(1));
      stock.post("echo", "x");
    }

    // The answer to the challenge comes in the same tick as that.
    assertThat(serversNumbers()).hasSize(5).doesNotHaveDuplicates();
  }

  @Test
  void aFloodOfNotificationsIsThinnedAndEndsWithTheNewest() {
    Watch watch = stock.observe("sensor");
    for (int value = 1; value <= 1000; value++) {
      resources.publish(String.valueOf(value));
      rig.time().advance(ofMillis(20));
      assertThat(serversNumbers()).last().matches(it -> it < nextFloor());
    }
    rig.pause();

    assertThat(watch.seen())
        .map(Integer::valueOf)
        .isSorted()
        .hasSizeBetween(60, 200)
        .endsWith(1000);
  }

  @Test
  void aNotificationThatWaitsIsJudgedAgain() {
    Watch watch = stock.observe("sensor");
    resources.publish("secret");
    rig.time().settle();

    rig.move("stock", Rig.VAULT);
    rig.pause();

    assertThat(watch.seen()).containsExactly("0", "4.03");
  }

  @Test
  void theServersOwnRequestsWaitForTheirNumbers() {
    stock.get("sensor");
    for (int i = 0; i < 40; i++) {
      assertThat(rig.serverCalling("stock").post("echo", "x").isSuccess()).isTrue();
    }

    assertThat(serversNumbers()).hasSizeGreaterThan(40).allMatch(it -> it < nextFloor());
  }

  @Test
  void aReplayedRequestNeverLendsItsNonceAgain() {
    stock.post("echo", "x");
    stock.send(stock.request(Code.GET, "sensor", ""));
    rig.pause();
    List<Datagram> recorded = network.sentFrom(stock.address());
    long above = nextFloor();
    rig.store().rollBack();
    rig.store().followTheClock(above);
    rig.restartServer();
    network.sent().clear();

    recorded.forEach(network::deliver);
    rig.time().advance(ofSeconds(10));

    assertThat(serversNumbers()).hasSameSizeAs(recorded).allMatch(it -> it >= above);
  }

  /** A run without grants, or the earlier release's client, leaves the counter so far ahead. */
  @ParameterizedTest
  @ValueSource(ints = {15, 55})
  void aDeviceDoesNotWaitForNumbersThatRanAheadOfTheClock(int seconds) {
    assertThat(timeToPostWithALeadOf(seconds)).isLessThan(ofSeconds(1));
  }

  @Test
  void butItWaitsOutWhatItsLastRunHasSetAside() {
    assertThat(timeToPostWithALeadOf(7)).isBetween(ofSeconds(3), ofSeconds(8));
  }

  private Duration timeToPostWithALeadOf(int seconds) {
    Credentials credentials = rig.enrol("lamp", Cipher.CHACHA20_POLY1305);
    long ahead = SequenceClock.at(Instant.now().plusSeconds(seconds));
    rig.store().deviceSideOf(credentials).reserve(Math.toIntExact(ahead));

    assertThat(rig.device("lamp").post("echo", "x").isSuccess()).isTrue();
    return Duration.ofNanos(ClockUtil.nanoRealtime() - startedAt);
  }

  @Test
  void aCounterThatLeadsTheClockByFarIsNotWaitedFor() {
    rig.store().followTheClock(SequenceClock.at(Instant.now().plus(Duration.ofDays(400))));

    assertThat(stock.post("echo", "x").isSuccess()).isTrue();
    assertThat(ClockUtil.nanoRealtime() - startedAt).isLessThan(ofMillis(50).toNanos());
    assertThat(rig.rotationsDue()).containsExactly("stock");
  }
}
