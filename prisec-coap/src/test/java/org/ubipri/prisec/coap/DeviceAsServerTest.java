package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Caller;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Resources;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.coap.rig.Watch;

/** The server calls resources that a device serves. */
class DeviceAsServerTest extends RigTest {
  private final Device lamp = rig.device("lamp");
  private final Caller server = rig.serverCalling("lamp");

  private CompletableFuture<Cipher> connect() {
    CompletableFuture<Cipher> connected = lamp.client().connect(rig.serverAddress());
    rig.pause();
    return connected;
  }

  @Test
  void aDeviceCanBeCalledOnceItHasAGrant() {
    assertThat(rig.server().destinationOf("lamp")).isEmpty();
    assertThat(connect()).isCompletedWithValue(Cipher.AES_128_GCM);

    Response response = server.post("echo", Resources.LARGE);

    assertThat(response.getPayloadString()).isEqualTo(Resources.LARGE);
    assertThat(Peer.of(response))
        .isEqualTo(new Peer("lamp", Rig.OFFICE, Cipher.AES_128_GCM, null, true));
    assertThat(lamp.resources().executed()).hasSize(1);
  }

  @Test
  void aStockDeviceIsCalledUnderItsBaseContext() {
    Device stock = rig.stockDevice("stock");
    stock.get("sensor");

    assertThat(rig.serverCalling("stock").post("echo", "on").getPayloadString()).isEqualTo("on");
    assertThat(stock.resources().executed()).hasSize(1);
  }

  @Test
  void aConnectedDeviceStaysReachableBeyondItsGrantsLifetime() {
    rig.move("lamp", Rig.THEATRE);
    assertThat(connect()).isCompleted();

    for (int i = 0; i < 8; i++) {
      rig.time().advance(Duration.ofMinutes(19));
      assertThat(server.post("echo", "on").isSuccess()).isTrue();
    }

    assertThat(rig.grants()).hasSize(3);
    assertThat(lamp.resources().executed()).hasSize(8);
  }

  @Test
  void theServerHasAQuietDeviceRenewBeforeItSendsAnythingUnderTheFloor() {
    assertThat(connect()).isCompleted();
    rig.move("lamp", Rig.HOME);

    List<Request> commands =
        Stream.of("a", "b").map(it -> server.send(server.request(Code.POST, "echo", it))).toList();

    assertThat(commands)
        .allMatch(it -> Peer.of(server.responseTo(it)).cipher() == Cipher.AES_256_GCM);
    assertThat(lamp.resources().executed()).hasSize(2);
    assertThat(rig.grants()).hasSize(2);
  }

  @Test
  void aConnectedDeviceIsReachableHoweverLongBothEndsHaveBeenQuiet() {
    rig.move("lamp", Rig.THEATRE);
    assertThat(connect()).isCompleted();

    for (int minutes : List.of(1, 80, 150, 62)) {
      rig.time().advance(Duration.ofMinutes(minutes));
      assertThat(server.post("echo", "on").isSuccess()).isTrue();
    }

    assertThat(lamp.resources().executed()).hasSize(4);
  }

  @Test
  void theServerSendsNoDataUnderAGrantThatHasExpired() {
    rig.move("lamp", Rig.THEATRE);
    lamp.get("sensor");
    rig.time().advance(Duration.ofMinutes(61));

    assertThat(server.post("echo", "on").isSuccess()).isTrue();

    assertThat(rig.grants()).hasSize(2);
  }

  @Test
  void theServerHasADeviceRenewThatHasErasedTheLastGrantThatItUsed() {
    rig.move("lamp", Rig.THEATRE);
    assertThat(connect()).isCompleted();
    lamp.get("sensor");
    rig.time().advance(Duration.ofMinutes(80));
    assertThat(rig.grants()).hasSize(2);
    rig.move("lamp", Rig.HOME);

    Response response = server.post("echo", "on");

    assertThat(Peer.of(response).cipher()).isEqualTo(Cipher.AES_256_GCM);
  }

  @Test
  void aDeviceThatKeepsNoGrantIsOutOfReachFromTheErasureToItsNextRequest() {
    rig.move("lamp", Rig.THEATRE);
    lamp.get("sensor");
    rig.time().advance(Duration.ofMinutes(80));

    assertThat(server.failureOf(server.send(server.request(Code.POST, "echo", "early"))))
        .isEqualTo(Reason.NO_GRANT);
    lamp.get("sensor");

    assertThat(server.post("echo", "on").getPayloadString()).isEqualTo("on");
    assertThat(lamp.resources().executed()).hasSize(1);
  }

  @Test
  void theServerSendsNoDataToADeviceThatIsBlockedOrDoesNotRenew() {
    assertThat(connect()).isCompleted();
    lamp.kill();
    network.sent().clear();
    String data = "x".repeat(100);

    rig.move("lamp", Rig.HOME);
    assertThat(server.failureOf(server.send(server.request(Code.POST, "echo", data))))
        .isEqualTo(Reason.NO_GRANT);
    rig.move("lamp", Rig.VAULT);
    assertThat(server.failureOf(server.send(server.request(Code.POST, "echo", data))))
        .isEqualTo(Reason.BLOCKED);

    assertThat(network.sent()).isNotEmpty().allMatch(it -> it.bytes().length < data.length());
  }

  @Test
  void theServersObservationSurvivesARisingFloorAndASlowRenewal() {
    assertThat(connect()).isCompleted();
    Watch watch = server.observe("sensor");
    rig.move("lamp", Rig.HOME);
    lamp.resources().publish("1");
    rig.pause();

    network.withhold(1, it -> it.from().equals(lamp.address()));
    lamp.client().networkChanged();
    rig.time().advance(Duration.ofSeconds(10));
    lamp.resources().publish("2");
    rig.pause();

    assertThat(watch.seen()).containsExactly("0", "1", "1", "2");
  }

  @Test
  void aResponseIsNotSentAgainUnderAGrantFromBeforeANetworkChange() {
    assertThat(connect()).isCompleted();
    server.send(server.request(Code.POST, "slow", ""));
    rig.pause();
    List<Datagram> lost = network.withhold(1, it -> it.from().equals(lamp.address()));
    lamp.resources().finishSlow("private");
    rig.time().settle();
    network.sent().clear();

    lamp.client().networkChanged();
    rig.time().advance(Duration.ofMinutes(1));

    assertThat(network.sent())
        .isNotEmpty()
        .noneMatch(it -> Arrays.equals(it.bytes(), lost.get(0).bytes()));
  }

  @Test
  void theServersObservationFollowsTheDeviceToANewGrant() {
    assertThat(connect()).isCompleted();
    Watch watch = server.observe("sensor");

    rig.move("lamp", Rig.HOME);
    lamp.get("sensor");
    rig.pause();
    lamp.resources().publish("1");
    rig.pause();

    assertThat(watch.seen()).containsExactly("0", "0", "1");
  }

  @Test
  void blockedEndsTheServersObservation() {
    assertThat(connect()).isCompleted();
    Watch watch = server.observe("sensor");
    rig.move("lamp", Rig.VAULT);

    for (String value : List.of("1", "2")) {
      lamp.resources().publish(value);
      rig.pause();
    }

    assertThat(watch.seen()).containsExactly("0", "failed");
    assertThat(lamp.resources().sensor().getObserverCount()).isZero();
  }

  @Test
  void aDeviceRefusesReplayedAndUnprotectedRequests() {
    assertThat(connect()).isCompleted();
    server.post("echo", "open");
    Datagram command =
        network.sentTo(lamp.address()).get(network.sentTo(lamp.address()).size() - 1);

    rig.inject(command.edited(it -> it.setMID(999)));
    rig.inject(command.edited(it -> it.getOptions().removeOscore().setUriPath("echo")));

    assertThat(lamp.resources().executed()).hasSize(1);
  }

  @Test
  void connectingWhileBlockedFailsWithTheReason() {
    rig.move("lamp", Rig.VAULT);

    assertThatThrownBy(connect()::join)
        .cause()
        .isInstanceOfSatisfying(
            ProtectionException.class, it -> assertThat(it.reason()).isEqualTo(Reason.BLOCKED));
  }
}
