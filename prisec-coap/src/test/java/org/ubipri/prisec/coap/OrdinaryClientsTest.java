package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTENT;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CONTINUE;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.REQUEST_ENTITY_INCOMPLETE;
import static org.ubipri.prisec.coap.rig.Puppet.request;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.elements.util.ClockUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Network;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.Puppet.Sealed;
import org.ubipri.prisec.coap.rig.Resources;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;

/** What the RFCs let a client do with blocks and No-Response, and NATs and rate limits do to it. */
class OrdinaryClientsTest extends RigTest {
  private static final String BODY =
      "a".repeat(16) + "b".repeat(16) + "c".repeat(16) + "d".repeat(16);

  private final Puppet client = new Puppet(rig, rig.enrol("stock", Cipher.AES_256_GCM)).introduce();

  private static Request block(String path, int number, boolean tagged) {
    Request block = request(Code.POST, path, BODY.substring(16 * number, 16 * number + 16));
    block.getOptions().setBlock1(0, number < 3, number);
    if (tagged) {
      block.getOptions().addOption(StandardOptionRegistry.REQUEST_TAG.create(new byte[] {1}));
    }
    return block;
  }

  private List<String> bodies() {
    return resources.executed().stream().map(Request::getPayloadString).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"00123", "01123", "011223", "01233", "011122333"})
  void aBlockMayComeAgainAsANewMessage(String numbers) {
    for (boolean tagged : List.of(true, false)) {
      for (int digit : numbers.chars().toArray()) {
        Response reply = client.ask(block("echo", digit - '0', tagged));
        assertThat(reply.getCode()).isEqualTo(digit == '3' ? CONTENT : CONTINUE);
        assertThat(reply.getOptions().getBlock1().getNum()).isEqualTo(digit - '0');
        assertThat(reply.getPayloadString()).isEqualTo(digit == '3' ? BODY : "");
      }
    }

    assertThat(bodies()).containsExactly(BODY, BODY);
  }

  @ParameterizedTest
  @CsvSource({"true,1", "false,1", "true,3", "false,3"})
  void otherBytesInABlocksPlaceAreNoRepeat(boolean tagged, int number) {
    IntStream.rangeClosed(0, number).forEach(it -> client.ask(block("echo", it, tagged)));

    Request other = block("echo", number, tagged).setPayload("x".repeat(16));

    assertThat(client.ask(other).getCode()).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
  }

  @Test
  void ofTwoEqualUploadsAtOnceOnlyThatWhichRanIsToldSo() {
    for (int number : List.of(0, 0, 1, 1, 2, 2, 3)) {
      assertThat(client.ask(block("echo", number, false)).isSuccess()).isTrue();
    }

    assertThat(client.ask(block("echo", 3, false)).getCode()).isEqualTo(REQUEST_ENTITY_INCOMPLETE);
    assertThat(bodies()).containsExactly(BODY);
  }

  @Test
  void aLastBlockThatIsRepeatedWhileItsRequestRunsGetsTheSameResponse() {
    IntStream.range(0, 4)
        .forEach(it -> rig.inject(client.seal(block("slow", it, true)).datagram()));
    client.moveTo(network.newAddress());
    Sealed repeat = client.seal(block("slow", 3, true));
    rig.inject(repeat.datagram());

    resources.finishSlow("done");
    rig.pause();

    assertThat(repeat.open(network.sentTo(client.address()).get(1)).getPayloadString())
        .isEqualTo("done");
    assertThat(bodies()).containsExactly(BODY);
  }

  @ParameterizedTest
  @CsvSource({"true,0", "true,40", "false,1", "false,40", "false,1000"})
  void anUploadSurvivesAWrongSizeAndANewPortForEachBlock(boolean tagged, int size) {
    for (int number = 0; number < 4; number++) {
      Request block = block("echo", number, tagged);
      block.getOptions().setSize1(size);
      assertThat(client.moveTo(network.newAddress()).ask(block).isSuccess()).isTrue();
    }

    assertThat(bodies()).containsExactly(BODY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET", "POST"})
  void aResponseIsMadeOnceThoughThePortChangesForEachBlock(String method) {
    StringBuilder text = new StringBuilder();
    boolean more = true;
    while (more) {
      Request next = request(Code.valueOf(method), "large", "");
      next.getOptions().setBlock2(2, false, text.length() / 64);
      Response block = client.moveTo(network.newAddress()).ask(next);
      text.append(block.getPayloadString());
      more = block.getOptions().getBlock2().isM();
    }

    assertThat(text.toString()).isEqualTo(Resources.LARGE);
    assertThat(resources.executed()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ourClientResumesAfterARestartUnlessTheResourceHasChanged(boolean changes) {
    String later = changes ? Resources.numbered("word", 400) : Resources.LARGE;
    resources.onCustom(
        it -> it.respond(resources.executed().size() == 1 ? Resources.LARGE : later));
    Device lamp = rig.device("lamp");
    lamp.get("nothing");
    Request get = lamp.send(lamp.request(Code.GET, "custom", ""));
    rig.time().advance(Duration.ofMillis(4));

    rig.restartServer();

    assertThat(lamp.responseTo(get).getPayloadString()).isEqualTo(later);
    assertThat(resources.executed())
        .extracting(it -> it.getOptions().hasBlock2())
        .isEqualTo(changes ? List.of(false, true, false) : List.of(false, true));
  }

  @Test
  void ourClientGetsALongResponseThatWentToItsOldAddress() {
    Device lamp = rig.device("lamp");
    lamp.get("nothing");
    Request post = lamp.send(lamp.request(Code.POST, "large", ""));
    rig.time().advance(Network.LATENCY);

    lamp.port().rebind();

    assertThat(lamp.responseTo(post).getPayloadString()).isEqualTo(Resources.LARGE);
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void ourClientSaysHowToGetALongerResponse() {
    resources.onCustom(it -> it.respond("x".repeat(10_000)));
    Device lamp = rig.device("lamp");
    Request refused = lamp.send(lamp.request(Code.GET, "custom", ""));
    rig.pause();
    assertThat(refused.getOnResponseError())
        .hasMessageContainingAll("10000", "8192", "setMaxResourceBodySize");

    Request allowed = lamp.request(Code.GET, "custom", "");
    allowed.setMaxResourceBodySize(10_000);
    assertThat(lamp.responseTo(lamp.send(allowed)).getPayloadSize()).isEqualTo(10_000);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 8, 10, 16, 18, 24, 26})
  void noResponseLeavesOneEmptyAcknowledgementAtMost(int mask) {
    for (CoAP.Type type : List.of(CoAP.Type.CON, CoAP.Type.NON)) {
      for (ResponseCode code : List.of(CONTENT, ResponseCode.NOT_FOUND, ResponseCode.BAD_GATEWAY)) {
        resources.onCustom(exchange -> exchange.respond(code));
        Request request = request(Code.POST, "custom", "21.5");
        request.setType(type).getOptions().setNoResponse(mask);
        Sealed sealed = client.moveTo(network.newAddress()).seal(request);

        rig.inject(sealed.datagram());
        rig.time().advance(Duration.ofSeconds(10));
        List<Datagram> replies = network.sentTo(client.address());

        if ((mask & (1 << (code.codeClass - 1))) == 0) {
          assertThat(replies).singleElement().matches(it -> sealed.open(it).getCode() == code);
        } else {
          assertThat(replies).hasSize(type == CoAP.Type.CON ? 1 : 0).allMatch(this::isEmptyAck);
          assertThat(rig.inject(sealed.datagram()))
              .hasSameSizeAs(replies)
              .allMatch(this::isEmptyAck);
        }
      }
    }
    assertThat(resources.executed()).hasSize(6);
  }

  private boolean isEmptyAck(Datagram datagram) {
    return datagram.bytes().length == 4 && datagram.message().getType() == CoAP.Type.ACK;
  }

  @Test
  void noResponseCountsOnlyInsideAndNeverStopsAnUpload() {
    Sealed outer = client.seal(request(Code.POST, "echo", "a"));
    assertThat(rig.inject(outer.datagram().edited(it -> it.getOptions().setNoResponse(26))))
        .singleElement()
        .matches(it -> outer.open(it).getCode() == CONTENT);

    for (int number = 0; number < 4; number++) {
      Request block = block("echo", number, false);
      block.getOptions().setNoResponse(26);
      List<Datagram> replies = rig.inject(client.seal(block).datagram());
      assertThat(replies).hasSize(1);
      assertThat(isEmptyAck(replies.get(0))).isEqualTo(number == 3);
    }
    assertThat(bodies()).containsExactly("a", BODY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"echo", "slow"})
  void ourClientHearsOfARenewalButNotOfTheResponse(String path) {
    Device lamp = rig.device("lamp");
    lamp.get("sensor");
    rig.move("lamp", Rig.HOME);
    Request request = lamp.request(Code.POST, path, "21.5");
    request.getOptions().setNoResponse(26);

    lamp.send(request);
    rig.pause();
    int sent = network.sent().size();
    resources.finishSlow("done");
    rig.time().advance(Duration.ofSeconds(100));

    assertThat(bodies()).containsExactly("", "21.5");
    assertThat(network.sent()).hasSize(sent);
    assertThat(request.getResponse()).isNull();
  }

  /** Lets one message pass in each such time, once the returned flag is set. */
  private AtomicBoolean limitToOneIn(Duration time) {
    AtomicBoolean limits = new AtomicBoolean();
    rig.restartServer(
        rig.store(),
        rig::placeOf,
        new Throttle() {
          private long last = ClockUtil.nanoRealtime();

          @Override
          public Duration delayFor(String device, InetSocketAddress address) {
            long wait = last + time.toNanos() - ClockUtil.nanoRealtime();
            if (limits.get() && wait > 0) {
              return Duration.ofNanos(wait);
            }
            last = ClockUtil.nanoRealtime();
            return Duration.ZERO;
          }
        });
    return limits;
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 5000})
  void aRateLimitSlowsATransferDownToThatRate(int millis) {
    AtomicBoolean limits = limitToOneIn(Duration.ofMillis(millis));
    Device lamp = rig.device("lamp");
    lamp.get("sensor");
    limits.set(true);
    rig.time().advance(Duration.ofMillis(millis));
    long start = ClockUtil.nanoRealtime();

    assertThat(lamp.post("echo", Resources.LARGE).getPayloadString()).isEqualTo(Resources.LARGE);

    // Seven blocks each way, of which the last to go brings the first back.
    assertThat((ClockUtil.nanoRealtime() - start) / 1_000_000 / millis).isEqualTo(12);
    assertThat(lamp.get("sensor").getCode()).isEqualTo(ResponseCode.TOO_MANY_REQUESTS);
  }

  @Test
  void aBlockThatWaitsMeetsTheRulesOfThatMomentAndWaitsOnlySoLong() {
    AtomicBoolean limits = limitToOneIn(Duration.ofSeconds(40));
    client.introduce();
    IntStream.range(0, 3).forEach(it -> client.ask(block("echo", it, true)));
    limits.set(true);
    assertThat(client.ask(block("echo", 3, true)).getCode())
        .isEqualTo(ResponseCode.TOO_MANY_REQUESTS);

    rig.time().advance(Duration.ofSeconds(20));
    Sealed last = client.moveTo(network.newAddress()).seal(block("echo", 3, true));
    assertThat(rig.inject(last.datagram())).singleElement().matches(this::isEmptyAck);
    rig.move("stock", Rig.VAULT);
    rig.time().advance(Duration.ofSeconds(21));

    assertThat(last.open(network.sentTo(client.address()).get(1)).getCode())
        .isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(bodies()).isEmpty();
  }

  @Test
  void onlySoManyBlocksOfADeviceWait() {
    AtomicBoolean limits = limitToOneIn(Duration.ofSeconds(20));
    client.introduce();
    limits.set(true);

    IntStream.range(0, 70)
        .forEach(it -> rig.inject(client.seal(block("echo", 1, true)).datagram()));

    assertThat(rig.reasons()).filteredOn(Reason.RATE_LIMITED::equals).hasSize(6);
  }
}
