package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.coap.rig.Puppet.request;
import static org.ubipri.prisec.coap.rig.Puppet.withEcho;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Refusal;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.selection.Offer;

/** What someone without the key can send, and what it gets them. */
class ForgeryAndReplayTest extends RigTest {
  private final Puppet stock = new Puppet(rig, rig.enrol("stock", Cipher.AES_256_GCM)).introduce();

  private static Request post() {
    return request(Code.POST, "echo", "reading");
  }

  @Test
  void aBadTagWithAHighNumberLeavesTheWindowAlone() {
    Datagram forged = stock.numberFrom((1L << 40) - 1).seal(post()).datagram().forged();

    assertThat(rig.inject(forged)).singleElement().matches(it -> !it.isProtected());

    assertThat(stock.numberFrom(2).ask(post()).isSuccess()).isTrue();
    assertThat(rig.reasons()).containsExactly(Reason.BAD_TAG);
  }

  @Test
  void aForgeryWithTheSameMessageIdDoesNotShadowTheGenuineRequest() {
    Puppet.Sealed genuine = stock.seal(post());

    rig.inject(genuine.datagram().forged());

    assertThat(stock.ask(genuine).getPayloadString()).isEqualTo("reading");
  }

  @Test
  void twoDevicesWithOneTokenEachGetTheirOwnReply() {
    Puppet other = new Puppet(rig, rig.enrol("other", Cipher.CHACHA20_POLY1305)).introduce();
    List<CoapExchange> waiting = new ArrayList<>();
    resources.onCustom(waiting::add);
    Map<String, Puppet.Sealed> sent = new HashMap<>();
    Map.of("stock", stock, "other", other)
        .forEach(
            (name, puppet) -> {
              Request request = request(Code.GET, "custom", "");
              request.setToken(new byte[] {7});
              sent.put(name, puppet.seal(request));
              rig.inject(sent.get(name).datagram());
            });
    network.sent().clear();

    waiting.forEach(exchange -> exchange.respond("for " + Peer.of(exchange).device()));
    rig.pause();

    for (String name : List.of("stock", "other")) {
      Puppet.Sealed own = sent.get(name);
      Datagram reply = network.sentTo(own.datagram().from()).get(0);
      assertThat(own.open(reply).getPayloadString()).isEqualTo("for " + name);
    }
  }

  @Test
  void aRetransmissionGetsTheSameReplyAndRunsOnce() {
    Datagram request = stock.seal(post()).datagram();

    Datagram first = rig.inject(request).get(0);
    Datagram second = rig.inject(request).get(0);

    assertThat(second.bytes()).isEqualTo(first.bytes());
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void twoCopiesThatArriveTogetherRunOnce() {
    Datagram request = stock.seal(post()).datagram();

    network.deliver(request);
    network.deliver(request.edited(it -> it.setMID(1)));
    rig.inject(request);

    assertThat(resources.executed()).hasSize(1);
    assertThat(rig.reasons()).containsExactly(Reason.REPLAY);
  }

  @Test
  void aNewRequestWithAnOldMessageIdIsNoDuplicate() {
    Datagram first = stock.seal(post()).datagram();
    rig.inject(first);
    Puppet.Sealed second = stock.seal(request(Code.POST, "echo", "after a reset"));

    Datagram reply =
        rig.inject(second.datagram().edited(it -> it.setMID(first.message().getMID()))).get(0);

    assertThat(second.open(reply).getPayloadString()).isEqualTo("after a reset");
  }

  @Test
  void eachSequenceNumberIsAcceptedOnceInAnyOrder() {
    for (long number : new long[] {40, 42, 41, 1L << 31, 1L << 32, (1L << 40) - 1}) {
      assertThat(stock.numberFrom(number).ask(post()).isSuccess()).as("%d", number).isTrue();
      assertThat(stock.numberFrom(number).ask(post()).getPayloadString())
          .isEqualTo("Replay detected");
    }

    assertThat(resources.executed()).hasSize(6);
    assertThat(rig.rotationsDue()).as("six messages use nothing up").isEmpty();
  }

  @Test
  void whatFailsItsTagOrTheReplayCheckGetsAtMostThreeTimesItsSize() {
    Datagram large = stock.seal(request(Code.GET, "large", "")).datagram();
    assertThat(rig.inject(large).get(0).bytes()).hasSizeGreaterThan(500);
    for (int retransmission = 0; retransmission < 4; retransmission++) {
      rig.inject(large);
    }
    byte[] header = Arrays.copyOf(large.bytes(), 4);
    header[0] &= (byte) 0xF0;
    List<Datagram> hostile =
        new ArrayList<>(List.of(large, large.forged(), large.sentFrom(network.newAddress())));
    for (String rest :
        List.of("", "90", "9108", "920901", "920901ff00", "9101d10108", "ff", "f0", "1d")) {
      byte[] bytes = HexFormat.of().parseHex(HexFormat.of().formatHex(header) + rest);
      hostile.add(new Datagram(large.from(), large.to(), bytes));
    }

    for (Datagram datagram : hostile) {
      int answered = rig.inject(datagram).stream().mapToInt(it -> it.bytes().length).sum();
      assertThat(answered).isBetween(1, 3 * datagram.bytes().length);
    }
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void eachRefusalHasItsReasonAndTheCodeThatTheRfcGivesIt() {
    Datagram valid = stock.seal(post()).datagram();
    List<Datagram> refused =
        List.of(
            valid.edited(it -> it.getOptions().removeOscore()),
            valid.edited(it -> it.getOptions().setOscore(new byte[] {(byte) 0xFF})),
            valid.edited(it -> it.getOptions().setOscore(new byte[] {9, 1, 42})),
            valid.edited(it -> it.getOptions().setBlock1(6, true, 0)),
            valid.forged());

    assertThat(refused)
        .map(it -> ((Response) rig.inject(it).get(0).message()).getCode().toString())
        .containsExactly("4.01", "4.02", "4.01", "4.02", "4.00");
    assertThat(rig.reasons())
        .containsExactly(
            Reason.UNPROTECTED,
            Reason.MALFORMED,
            Reason.UNKNOWN_CONTEXT,
            Reason.OUTER_BLOCKWISE,
            Reason.BAD_TAG);
    assertThat(resources.executed()).isEmpty();
  }

  @Test
  void multicastIsReportedAndNotAnswered() {
    network.sent().clear();

    network.deliverByMulticast(
        stock.seal(post()).datagram().edited(it -> it.setType(CoAP.Type.NON)));
    rig.pause();

    assertThat(rig.reasons()).containsExactly(Reason.MULTICAST);
    assertThat(network.sent()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"00", "45", "1f", "01ff", "01f0", "0190", "01b5", "02d10e08ff"})
  void nonsenseInsideAValidTagGetsAProtectedError(String plaintext) {
    Response response = stock.ask(stock.seal(post(), HexFormat.of().parseHex(plaintext)));

    assertThat(response.getCode()).isEqualTo(ResponseCode.BAD_OPTION);
    assertThat(rig.reasons()).containsExactly(Reason.MALFORMED);
  }

  @Test
  void afterARestartAnOldRequestIsChallengedUnderANewNonceAndNeverRuns() {
    Puppet.Sealed old = stock.seal(post());
    long numberBefore = rig.inject(old.datagram()).get(0).oscore().sequenceNumber();
    rig.restartServer();

    Datagram reply = rig.inject(old.datagram()).get(0);

    assertThat(reply.oscore().sequenceNumber()).isGreaterThan(numberBefore).isNotNegative();
    assertThat(stock.ask(withEcho(post(), old.open(reply))).isSuccess()).isTrue();
    assertThat(rig.inject(old.datagram().edited(it -> it.setMID(1))).get(0).isProtected())
        .isFalse();
    assertThat(resources.executed()).hasSize(2);
  }

  @Test
  void theAnswerToAChallengeCoversEveryEarlierNumber() {
    Puppet.Sealed withheld = stock.seal(post());
    rig.restartServer();
    stock.introduce();

    assertThat(stock.ask(withheld).getPayloadString()).isEqualTo("Replay detected");
  }

  @Test
  void anEchoFromBeforeARestartOrFromAnotherAddressProvesNothing() {
    rig.restartServer();
    Response challenge = stock.ask(post());
    Puppet.Sealed answer = stock.seal(withEcho(post(), challenge));
    InetSocketAddress home = stock.address();

    assertThat(stock.moveTo(network.newAddress()).ask(withEcho(post(), challenge)).getCode())
        .isEqualTo(ResponseCode.UNAUTHORIZED);
    rig.restartServer();
    assertThat(stock.moveTo(home).ask(answer).getCode()).isEqualTo(ResponseCode.UNAUTHORIZED);
    assertThat(resources.executed()).isEmpty();
  }

  @Test
  void aChallengedRequestThatOvertookTheAnswerCannotBeReplayed() {
    rig.restartServer();
    Puppet.Sealed answer = stock.seal(withEcho(post(), stock.ask(post())));
    Puppet.Sealed overtaking = stock.seal(post());
    stock.ask(overtaking);
    stock.ask(answer);

    rig.inject(overtaking.datagram().edited(it -> it.setMID(1)));

    assertThat(resources.executed()).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource(names = {"ACK", "CON", "NON"})
  void anUnprotectedSuccessIsNeverDataAndTheGenuineResponseStillArrives(CoAP.Type type) {
    Device lamp = rig.device("lamp");
    lamp.get("sensor");
    List<Datagram> genuine = network.withhold(1, it -> it.to().equals(lamp.address()));
    Request get = lamp.send(lamp.request(Code.GET, "sensor", ""));
    rig.time().advance(Duration.ofMillis(10));
    Message fake = new Response(ResponseCode.CONTENT).setPayload("fake").setType(type);
    fake.setMID(get.getMID()).setToken(get.getToken());

    for (int copy = 0; copy < 2; copy++) {
      rig.inject(Datagram.of(rig.serverAddress(), lamp.address(), fake));
    }
    rig.inject(genuine.get(0).forged());
    assertThat(get.getResponse()).isNull();

    assertThat(lamp.responseTo(get).getPayloadString()).isEqualTo("0");
    assertThat(resources.executed()).hasSize(2);
  }

  @Test
  void aClientsListenerHearsOfAForgedResponseAndCannotSpoilTheExchange() {
    List<Reason> heard = new ArrayList<>();
    ProtectionListener faulty =
        new ProtectionListener() {
          @Override
          public void refused(Refusal refusal) {
            heard.add(refusal.reason());
            throw new IllegalStateException("A fault in the application");
          }
        };
    Device lamp = rig.device("lamp", builder -> builder.listener(faulty));
    lamp.get("sensor");
    heard.clear();
    List<Datagram> genuine = network.withhold(1, it -> it.to().equals(lamp.address()));
    Request get = lamp.send(lamp.request(Code.GET, "sensor", ""));
    rig.time().advance(Duration.ofMillis(10));

    rig.inject(genuine.get(0).forged());

    assertThat(heard).containsExactly(Reason.UNMATCHED_RESPONSE);
    assertThat(lamp.responseTo(get).getPayloadString()).isEqualTo("0");
  }

  @Test
  void theResponseToOneRequestDoesNotAnswerAnother() {
    Device lamp = rig.device("lamp");
    lamp.post("echo", "yes");
    Datagram yes = network.sent().get(network.sent().size() - 1);
    network.withhold(1, it -> it.from().equals(lamp.address()));
    Request next = lamp.send(lamp.request(Code.POST, "echo", "no"));
    rig.time().settle();

    rig.inject(yes.edited(it -> it.setMID(next.getMID()).setToken(next.getToken())));

    assertThat(lamp.responseTo(next).getPayloadString()).isEqualTo("no");
  }

  @Test
  void forgedErrorsCauseAtMostOneRenewalASecondAndNoWeakerCipher() {
    Device lamp = rig.device("lamp");
    rig.move("lamp", Rig.HOME);
    lamp.get("sensor");
    network.route(
        datagram -> {
          if (datagram.from().equals(lamp.address()) && datagram.oscore().kid().length == 4) {
            Message error = new Response(ResponseCode.UNAUTHORIZED).setType(CoAP.Type.ACK);
            error.setMID(datagram.message().getMID()).setToken(datagram.message().getToken());
            network.deliver(Datagram.of(datagram.to(), datagram.from(), error));
          } else {
            network.deliver(datagram);
          }
        });

    for (int i = 0; i < 100; i++) {
      lamp.send(lamp.request(Code.GET, "sensor", ""));
      rig.time().advance(Duration.ofMillis(100));
    }

    assertThat(rig.grants()).hasSizeBetween(3, 12).containsOnly(Cipher.AES_256_GCM);
  }

  @Test
  void aFloodOfBadTagsRenewsAGrantFlagsABaseContextAndLocksNobodyOut() {
    Offer ccm = Offer.any().withCiphers(List.of(Cipher.AES_CCM_16_64_128));
    rig.enrol("lamp", Cipher.AES_CCM_16_64_128);
    Device lamp = rig.device("lamp", it -> it.offer(ccm));
    lamp.get("sensor");
    List<Datagram> sent = network.sentFrom(lamp.address());
    int limit = Cipher.AES_CCM_16_64_128.forgeryLimit();

    flood(sent.get(2), limit / 2);
    assertThat(lamp.post("echo", "x").isSuccess()).isTrue();
    assertThat(rig.grants()).hasSize(2);

    flood(sent.get(2), limit / 2 + 1);
    assertThat(rig.reasons()).endsWith(Reason.BAD_TAG, Reason.UNKNOWN_CONTEXT);

    flood(sent.get(0), limit);
    assertThat(rig.rotationsDue()).containsExactly("lamp");
    assertThat(rig.device("lamp", it -> it.offer(ccm)).post("echo", "x").isSuccess()).isTrue();
  }

  private void flood(Datagram model, int count) {
    byte[] option = model.message().getOptions().getOscore().clone();
    option[1] = (byte) 200;
    Datagram forged =
        model.edited(it -> it.getOptions().setOscore(option)).sentFrom(network.newAddress());
    for (int i = 0; i < count; i++) {
      network.deliver(forged);
    }
    rig.pause();
  }
}
