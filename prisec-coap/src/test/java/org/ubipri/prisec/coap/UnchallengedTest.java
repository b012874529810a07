package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.coap.rig.Puppet.request;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.coap.rig.Watch;

/** A device for which claims stand in for Echo. Its store remembers only the highest number. */
class UnchallengedTest extends RigTest {
  private Puppet meter;

  @BeforeEach
  void enrol() {
    meter = new Puppet(rig, rig.enrol("meter", Cipher.AES_256_GCM));
    rig.store().skipChallengeOf("meter");
  }

  private Puppet.Sealed post() {
    return meter.seal(request(Code.POST, "echo", "x"));
  }

  @Test
  void aRecordedRequestNeverRunsAfterARestartNotEvenBehindANewOne() {
    Puppet.Sealed first = post();
    Puppet.Sealed second = post();
    assertThat(meter.ask(first).isSuccess()).isTrue();
    assertThat(meter.ask(second).isSuccess()).isTrue();
    rig.restartServer();

    rig.inject(second.datagram());
    assertThat(meter.ask(post()).isSuccess()).isTrue();
    rig.inject(first.datagram());

    assertThat(resources.executed()).hasSize(3);
    assertThat(rig.reasons()).containsExactly(Reason.REPLAY, Reason.REPLAY);
  }

  @Test
  void aReplayThatArrivesWhileTheFirstClaimWaitsIsStillRefused() {
    Puppet.Sealed old = post();
    meter.ask(old);
    rig.restartServer();
    CompletableFuture<Boolean> disk = new CompletableFuture<>();
    rig.store().answerClaimsWith(disk);

    rig.inject(post().datagram());
    rig.inject(old.datagram());
    disk.complete(true);
    rig.pause();

    assertThat(resources.executed()).hasSize(2);
  }

  @Test
  void laterRequestsMayOvertakeEachOther() {
    meter.ask(post());
    Puppet.Sealed late = post();
    meter.ask(post());

    assertThat(meter.ask(late).isSuccess()).isTrue();
  }

  /** The control is a device that has answered its challenge. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noReplyTakesItsRequestsNonceHoweverScarceTheServersAre(boolean isControl) {
    rig.store().followTheClock(SequenceClock.now());
    Puppet device = isControl ? new Puppet(rig, rig.enrol("control", Cipher.AES_256_GCM)) : meter;
    if (isControl) {
      rig.stockDevice("control").get("sensor");
      device.numberFrom(1000);
    }
    int before = resources.executed().size();
    network.sent().clear();

    for (int i = 0; i < 40; i++) {
      network.deliver(device.seal(request(Code.POST, "echo", "x")).datagram());
    }
    rig.time().advance(Duration.ofSeconds(20));

    assertThat(resources.executed()).hasSize(before + 40);
    assertThat(
            network.sentFrom(rig.serverAddress()).stream()
                .filter(Datagram::isProtected)
                .anyMatch(it -> it.message().getOptions().getOscore().length == 0))
        .isEqualTo(isControl);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void itCanNeitherCancelNorReplaceTheObservationOfAnother(int observe) {
    Device lamp = rig.device("lamp");
    Request registration = lamp.request(Code.GET, "sensor", "");
    Watch watch = lamp.startObserving(registration);
    rig.pause();
    Request same = request(Code.GET, "sensor", "");
    same.getOptions().setObserve(observe);
    same.setToken(registration.getToken());

    rig.inject(meter.moveTo(lamp.address()).seal(same).datagram());
    resources.publish("1");
    rig.pause();

    assertThat(watch.last()).isEqualTo("1");
  }
}
