package org.ubipri.prisec.coap;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.coap.rig.Watch;

/** Observers come back by themselves after a stop, a crash or an outage. */
class ReturningObserverTest extends RigTest {
  private Device device(boolean usesGrants) {
    return usesGrants ? rig.device("lamp") : rig.stockDevice("lamp");
  }

  private void restartWith(String value) {
    rig.restartServer();
    resources.publish(value);
  }

  private void assertBackWithin(Watch watch, Duration time) {
    restartWith("back");
    rig.time().runUntil(() -> watch.last().equals("back"), time);
    assertThat(watch.seen()).containsExactly("0", "back");
    resources.publish("live");
    rig.pause();
    assertThat(watch.last()).isEqualTo("live");
    assertThat(resources.sensor().getObserverCount()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"true,0", "true,8", "true,17", "true,29", "false,0", "false,8", "false,29"})
  void withinTenSecondsOfAShortRestart(boolean usesGrants, int seconds) {
    Watch watch = device(usesGrants).observe("sensor");
    rig.stopServer();
    rig.time().advance(ofSeconds(seconds));

    assertBackWithin(watch, ofSeconds(10));
  }

  @ParameterizedTest
  @CsvSource({"true,150", "true,7200", "false,150", "false,7200"})
  void afterAnOutageOfAnyLength(boolean usesGrants, int seconds) {
    Watch watch = device(usesGrants).observe("sensor");
    rig.stopServer();
    rig.time().advance(ofSeconds(seconds));

    assertBackWithin(watch, ofSeconds(62));
  }

  @ParameterizedTest
  @CsvSource({"true,0", "true,600", "false,0", "false,600"})
  void afterACrashThatNobodyAnnounced(boolean usesGrants, int seconds) {
    Watch watch = device(usesGrants).observe("sensor");
    rig.killServer();
    rig.time().advance(ofSeconds(seconds));

    assertBackWithin(watch, ofSeconds(76));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whenCaliforniumsOwnRefreshFallsIntoTheOutage(boolean usesGrants) {
    Watch watch = device(usesGrants).observe("sensor");
    rig.killServer();
    rig.time().advance(ofSeconds(62));
    assertThat(watch.relation().reregister()).isTrue();
    rig.time().advance(ofMinutes(10));

    assertBackWithin(watch, ofSeconds(62));
    assertThat(watch.relation().reregister()).isTrue();
    rig.pause();
    assertThat(watch.seen()).containsExactly("0", "back", "live", "live");
  }

  @Test
  void atOnceWhenAnotherRequestFindsTheServer() {
    Device lamp = device(true);
    Watch watch = lamp.observe("sensor");
    rig.killServer();
    restartWith("back");

    lamp.get("echo");
    rig.time().advance(ofMillis(20));

    assertThat(watch.last()).isEqualTo("back");
  }

  @Test
  void throughARateLimit() {
    Watch watch = device(true).observe("sensor");
    rig.stopServer();
    AtomicInteger requests = new AtomicInteger();
    rig.restartServer(
        rig.store(),
        rig::placeOf,
        new Throttle() {
          @Override
          public Duration delayFor(String device, InetSocketAddress source) {
            // The first grant request, and the first registration.
            return ofSeconds(List.of(1, 3).contains(requests.incrementAndGet()) ? 20 : 0);
          }
        });
    resources.publish("back");

    rig.time().advance(ofSeconds(40));
    assertThat(watch.seen()).containsExactly("0");
    rig.time().advance(ofSeconds(50));
    assertThat(watch.seen()).containsExactly("0", "back");
  }

  @Test
  void afterTheServerCouldNotTellWhereTheDeviceIs() {
    Watch watch = device(true).observe("sensor");
    rig.move("lamp", null);
    rig.time().advance(ofMinutes(5));
    resources.publish("back");

    rig.move("lamp", Rig.OFFICE);
    rig.time().runUntil(() -> watch.seen().size() > 1, ofSeconds(62));

    assertThat(watch.seen()).containsExactly("0", "back");
  }

  @Test
  void overALinkThatIsSlowerThanTheFirstRounds() {
    Watch watch = device(true).observe("sensor");
    network.route(datagram -> network.deliver(datagram, ofSeconds(5)));
    rig.stopServer();
    restartWith("back");

    rig.time().runUntil(() -> watch.seen().size() > 1, ofMinutes(5));

    assertThat(watch.seen()).containsExactly("0", "back");
  }

  @Test
  void aFleetReturnsSpreadOutAndAsksLessAndLessOften() {
    List<Watch> watches =
        IntStream.range(0, 40).mapToObj(i -> rig.device("d" + i).observe("sensor")).toList();
    rig.stopServer();
    rig.time().advance(ofMinutes(5));
    network.sent().clear();
    rig.time().advance(ofMinutes(10));
    assertThat(network.sent()).hasSizeBetween(40 * 10, 40 * 10 * 8);

    restartWith("back");
    List<Long> back = new ArrayList<>(List.of(0L));
    for (int second = 1; second <= 62; second++) {
      rig.time().advance(ofSeconds(1));
      back.add(watches.stream().filter(it -> it.last().equals("back")).count());
      assertThat(back.get(second) - back.get(second - 1)).isLessThan(20);
    }
    assertThat(back).last().isEqualTo(40L);
  }

  @ParameterizedTest
  @CsvSource({"true,0,false", "false,0,false", "true,99,false", "false,99,false", "true,99,true"})
  void oneThatIsCancelledMeanwhileStaysAway(boolean proactively, int seconds, boolean refreshed) {
    Device lamp = device(true);
    Watch watch = lamp.observe("sensor");
    rig.stopServer();
    rig.time().advance(ofSeconds(seconds).plusMillis(10));
    if (refreshed) {
      watch.relation().reregister();
      rig.pause();
    }

    if (proactively) {
      watch.relation().proactiveCancel();
    } else {
      watch.relation().reactiveCancel();
    }
    rig.time().advance(ofMinutes(5));
    restartWith("back");
    network.sent().clear();
    rig.time().advance(ofMinutes(10));

    assertThat(network.sent()).map(Datagram::toString).isEmpty();
    assertThat(watch.seen()).doesNotContain("back");
  }

  @Test
  void anObserversOtherRequestsStillFailInTime() {
    Device lamp = device(true);
    lamp.observe("sensor");
    rig.stopServer();
    rig.time().advance(ofSeconds(10));

    assertThat(lamp.failureOf(lamp.send(lamp.request(Code.POST, "echo", "x"))))
        .isEqualTo(Reason.NO_GRANT);
  }
}
