package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.internal.cbor.CborWriter;

/** A resource cannot speak for the protection, and can have a queued request judged again. */
class ResourceGuardsTest extends RigTest {
  private final Device lamp = rig.device("lamp");
  private final List<CoapExchange> queue = new ArrayList<>();
  private final List<Peer> served = new ArrayList<>();

  static Stream<Arguments> imitations() {
    return Stream.of(
        Arguments.of(ResponseCode.UNAUTHORIZED, Signal.renew()),
        Arguments.of(ResponseCode.SERVICE_UNAVAILABLE, Signal.renew()),
        Arguments.of(ResponseCode.UNAUTHORIZED, Signal.notRun()),
        Arguments.of(ResponseCode.FORBIDDEN, Signal.blocked(false)),
        Arguments.of(ResponseCode.FORBIDDEN, Signal.floor(256, false)),
        Arguments.of(ResponseCode.FORBIDDEN, blockedBehindALongTitle()));
  }

  private static byte[] blockedBehindALongTitle() {
    return new CborWriter()
        .map(2)
        .integer(-1)
        .text("x".repeat(2000))
        .text("tag:ubipri.org,2026:prisec")
        .map(1)
        .integer(0)
        .integer(4)
        .toBytes();
  }

  @ParameterizedTest
  @MethodSource("imitations")
  void aReplyThatImitatesASignalBecomes500AndIsNotRepeated(ResponseCode code, byte[] payload) {
    resources.onCustom(it -> it.respond(code, payload, Signal.CONTENT_FORMAT));

    assertThat(lamp.post("custom", "").getCode()).isEqualTo(ResponseCode.INTERNAL_SERVER_ERROR);
    assertThat(resources.executed()).hasSize(1);
    assertThat(rig.reasons()).containsExactly(Reason.IMITATED_SIGNAL);
  }

  @Test
  void anApplicationsOwnProblemDetailsPass() {
    byte[] details = new CborWriter().map(1).integer(-1).text("Not yours").toBytes();
    resources.onCustom(it -> it.respond(ResponseCode.UNAUTHORIZED, details, Signal.CONTENT_FORMAT));

    assertThat(lamp.post("custom", "").getPayload()).isEqualTo(details);
  }

  private Request enqueue() {
    resources.onCustom(queue::add);
    Request post = lamp.send(lamp.request(Code.POST, "custom", "x"));
    rig.time().advance(Duration.ofMillis(50));
    return post;
  }

  private void work() {
    CoapExchange exchange = queue.remove(0);
    PrisecServer.readmit(exchange.advanced())
        .ifPresent(
            peer -> {
              served.add(peer);
              exchange.respond(ResponseCode.CHANGED);
            });
    rig.time().advance(Duration.ofMillis(50));
  }

  @Test
  void aDeviceThatIsBlockedWhileItsRequestWaitsIsToldThatNothingRan() {
    Request post = enqueue();

    rig.move("lamp", Rig.VAULT);
    work();

    Response refusal = lamp.responseTo(post);
    assertThat(refusal.getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(Signal.decode(refusal.getPayload()).hasRun()).isFalse();
    assertThat(served).isEmpty();
  }

  @Test
  void oneWhoseFloorRisesMeanwhileSendsItAgainUnderTheNewCipher() {
    Request post = enqueue();

    rig.move("lamp", Rig.HOME);
    work();
    work();

    assertThat(lamp.responseTo(post).isSuccess()).isTrue();
    assertThat(served).map(Peer::cipher).containsExactly(Cipher.AES_256_GCM);
  }
}
