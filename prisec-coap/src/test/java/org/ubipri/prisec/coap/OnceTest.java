package org.ubipri.prisec.coap;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.EmptyMessage;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Resources;
import org.ubipri.prisec.coap.rig.RigTest;

/** An unsafe request runs once, through restarts, failover and changes of address. */
class OnceTest extends RigTest {
  private static final String UPLOAD = Resources.numbered("reading", 300);

  private final Device lamp = rig.device("lamp");

  @BeforeEach
  void getAGrant() {
    lamp.get("sensor");
    resources.executed().clear();
    network.sent().clear();
  }

  private Request post(String path, String payload) {
    return lamp.send(lamp.request(Code.POST, path, payload));
  }

  private void assertRanOnce(Request sent, String payload) {
    assertThat(lamp.responseTo(sent).getPayloadString()).isEqualTo(payload);
    rig.time().advance(Duration.ofMinutes(2));
    assertThat(resources.executed()).map(Request::getPayloadString).containsExactly(payload);
  }

  /** Lets the request run, and loses its reply. */
  private Request runUnheard(Request request) {
    network.withhold(1, it -> it.to().equals(lamp.address()));
    lamp.send(request);
    rig.time().advance(ofMillis(10));
    assertThat(resources.executed()).hasSize(1);
    return request;
  }

  private List<String> keys() {
    return resources.executed().stream()
        .map(it -> PrisecServer.idempotencyKeyOf(it).orElseThrow())
        .toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"CON", "NON"})
  void aDeviceThatWasIdleDuringACrashLosesNothing(CoAP.Type type) {
    rig.restartServer();
    rig.time().advance(ofSeconds(1));
    Request post = lamp.request(Code.POST, "echo", "x");
    post.setType(type);

    assertRanOnce(lamp.send(post), "x");
  }

  @Test
  void norDoesOneWhoseReplicaWasLost() {
    rig.failOver();
    rig.time().advance(ofSeconds(4));

    assertRanOnce(post("echo", "x"), "x");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 25, 55})
  void norOneThatFirstSendsWhileTheServerIsDown(int seconds) {
    rig.stopServer();
    Request post = post("echo", "x");
    rig.time().advance(ofSeconds(seconds));
    rig.restartServer();

    assertRanOnce(post, "x");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 7})
  void anUploadStartsOverWhereverARestartCutsIt(int millis) {
    Request upload = post("echo", UPLOAD);
    rig.time().advance(ofMillis(millis));
    rig.stopServer();
    rig.restartServer();

    assertRanOnce(upload, UPLOAD);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4, 12, 13})
  void orAChangeOfAddressDoes(int millis) {
    Request upload = post("custom", UPLOAD);
    rig.time().advance(ofMillis(millis));
    lamp.port().rebind();

    assertThat(lamp.responseTo(upload).isSuccess()).isTrue();
    assertThat(resources.executed()).map(Request::getPayloadString).containsExactly(UPLOAD);
  }

  @Test
  void butNotAtAResourcesOwn408() {
    resources.onCustom(it -> it.respond(CoAP.ResponseCode.REQUEST_ENTITY_INCOMPLETE));

    assertThat(lamp.post("custom", UPLOAD).getCode())
        .isEqualTo(CoAP.ResponseCode.REQUEST_ENTITY_INCOMPLETE);
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void aRequestToAServerThatStaysAwayTimesOut() {
    rig.stopServer();
    Request post = post("echo", "x");

    rig.time().advance(ofSeconds(93));

    assertThat(post.isTimedOut()).isTrue();
  }

  @Test
  void aServerStopsWhileTheReplyToAnInquiryIsUnacknowledged() {
    post("slow", "x");
    rig.time().advance(ofSeconds(16));
    network.withhold(1, it -> it.to().equals(lamp.address()));
    resources.finishSlow("x");
    rig.time().advance(ofMillis(10));

    rig.stopServer();
    rig.restartServer();

    assertThat(lamp.get("sensor").isSuccess()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReplyThatWentToAnOldAddressIsFetched(boolean repeatable) {
    Request post = lamp.request(Code.POST, "echo", "x");
    runUnheard(repeatable ? PrisecClient.repeatable(post) : post);
    lamp.port().rebind();

    assertRanOnce(post, "x");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20, 150})
  void soIsASeparateOne(int seconds) {
    Request slow = post("slow", "x");
    rig.time().advance(ofMillis(10));
    lamp.port().rebind();
    rig.time().advance(ofSeconds(seconds));
    resources.finishSlow("x");

    assertRanOnce(slow, "x");
  }

  @Test
  void aForgedAcknowledgementOnlyDelaysARequest() {
    List<Datagram> lost = network.withhold(1, it -> it.from().equals(lamp.address()));
    Request post = post("echo", "x");
    rig.time().settle();
    EmptyMessage ack = new EmptyMessage(CoAP.Type.ACK);
    ack.setMID(lost.get(0).message().getMID());
    ack.setToken(new byte[0]);
    network.deliver(Datagram.of(rig.serverAddress(), lamp.address(), ack));
    lamp.await(post);

    network.deliver(lost.get(0).sentFrom(network.newAddress()));
    assertRanOnce(post, "x");
  }

  @Test
  void aBareReplyOutlivesACleanStop() {
    Request post = runUnheard(lamp.request(Code.POST, "custom", "x"));
    rig.stopServer();
    rig.restartServer();

    assertThat(lamp.responseTo(post).getCode()).isEqualTo(CoAP.ResponseCode.CHANGED);
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void ofAnyOtherTheCallerLearnsThatItRan() {
    Request post = runUnheard(lamp.request(Code.POST, "echo", "x"));
    rig.stopServer();
    rig.restartServer();

    assertThat(lamp.failureOf(post)).isEqualTo(Reason.TRANSFER_LOST);
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void aRequestInFlightAtACrashEndsAsUnknownHoweverLateTheServerReturns() {
    Request post = runUnheard(lamp.request(Code.POST, "echo", "x"));
    rig.killServer();
    rig.time().advance(ofSeconds(25));
    rig.restartServer();

    assertThat(lamp.failureOf(post)).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void aReplicaThatLivesMayStillRunADelayedDatagram() {
    InetSocketAddress old = rig.moveToReplica();
    rig.time().advance(ofSeconds(10));

    assertThat(lamp.failureOf(post("echo", "x"))).isEqualTo(Reason.OUTCOME_UNKNOWN);
    rig.inject(network.sentFrom(lamp.address()).get(0).sentTo(old));
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void aServerWithoutItsStoreGoesOnServingButTimeProvesNothingAboutItsRequests() {
    rig.store().tenureTable().setUnreachable(true);
    rig.time().advance(ofSeconds(20));
    AtomicInteger replies = new AtomicInteger();
    // The first is the challenge.
    network.withhold(1, it -> it.to().equals(lamp.address()) && replies.incrementAndGet() == 2);
    Request post = post("echo", "x");
    rig.time().advance(ofMillis(10));
    rig.killServer();
    rig.store().tenureTable().setUnreachable(false);
    rig.failOver();

    assertThat(lamp.failureOf(post)).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void anInquiryWaitsForTheStore() {
    rig.restartServer();
    rig.time().advance(ofSeconds(1));
    rig.device("door").get("nothing");
    rig.store().tenureTable().setUnreachable(true);
    Request post = post("echo", "x");
    rig.time().advance(ofSeconds(12));
    rig.store().tenureTable().setUnreachable(false);

    assertRanOnce(post, "x");
  }

  @Test
  void anInquiryWaitsForARateLimit() {
    AtomicInteger refusals = new AtomicInteger(5);
    rig.restartServer(
        rig.store(),
        rig::placeOf,
        new Throttle() {
          @Override
          public Duration delayFor(String device, InetSocketAddress source) {
            return ofSeconds(refusals.getAndDecrement() > 0 ? 7 : 0);
          }
        });
    rig.time().advance(ofSeconds(3));
    Request post = post("echo", "x");

    rig.time().advance(ofSeconds(34));
    assertThat(resources.executed()).isEmpty();
    assertRanOnce(post, "x");
  }

  @Test
  void aRequestThatJoinsADyingGrantRequestGetsOneOfItsOwn() {
    rig.killServer();
    lamp.client().networkChanged();
    rig.time().advance(ofSeconds(29));
    Request post = post("echo", "x");
    rig.time().advance(ofSeconds(5));
    rig.restartServer();

    assertRanOnce(post, "x");
  }

  @Test
  void aStoreWithoutTenuresProvesNothingAboutARestart() {
    rig.restartServer(
        new ContextStore() {
          @Override
          public Optional<Enrolment> find(String device) {
            return rig.store().find(device);
          }

          @Override
          public Optional<Enrolment> findBySenderId(byte[] senderId, byte[] idContext) {
            return rig.store().findBySenderId(senderId, idContext);
          }

          @Override
          public long reserve(Enrolment enrolment, int count) {
            return rig.store().reserve(enrolment, count);
          }
        });
    rig.time().advance(ofSeconds(10));

    assertThat(lamp.failureOf(post("echo", "x"))).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertRanOnce(post("echo", "y"), "y");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyCopyOfARequestHasOneKeyAndNoOtherRequestHasIt(boolean inBlocks) {
    AtomicInteger crashes = new AtomicInteger(2);
    resources.onCustom(
        exchange -> {
          if (crashes.getAndDecrement() > 0) {
            rig.time().execute(rig::restartServer);
          } else {
            exchange.respond(CoAP.ResponseCode.CHANGED);
          }
        });
    String body = inBlocks ? UPLOAD : "x";

    lamp.responseTo(lamp.send(PrisecClient.repeatable(lamp.request(Code.POST, "custom", body))));
    lamp.post("custom", body);
    rig.device("door").post("custom", body);
    rig.stockDevice("stock").post("custom", body);

    List<String> keys = keys();
    assertThat(keys.subList(0, 3)).containsOnly(keys.get(0));
    assertThat(keys.subList(2, keys.size())).hasSize(4).doesNotHaveDuplicates();
    assertThat(resources.executed())
        .flatMap(it -> it.getOptions().asSortedList())
        .noneMatch(it -> it.getNumber() == 65020);
  }

  @Test
  void aSafeRequestHasNoKey() {
    lamp.get("sensor");

    assertThat(PrisecServer.idempotencyKeyOf(resources.lastExecuted())).isEmpty();
  }

  @Test
  void anOrdinaryRequestCostsNoBytesAndNoWrite() {
    long writes = rig.store().writes();

    lamp.post("echo", "hi");

    // The header, a token, the OSCORE option, a marker, the code, the path, the payload and a tag.
    assertThat(network.sent())
        .map(it -> it.bytes().length)
        .containsExactly(4 + 8 + 7 + 1 + 1 + 5 + 3 + 16, 4 + 8 + 1 + 1 + 1 + 3 + 16);
    assertThat(rig.store().writes()).isEqualTo(writes);
  }

  @ParameterizedTest
  @EnumSource(names = {"CON", "NON"})
  void aGrantWhoseRepliesAreAllLostIsDropped(CoAP.Type type) {
    network.withhold(Integer.MAX_VALUE, it -> it.to().equals(lamp.address()));
    lamp.send((Request) lamp.request(Code.POST, "echo", "x").setType(type));
    rig.time().advance(ofSeconds(63));
    byte[] grant = network.sentFrom(lamp.address()).get(0).oscore().kid();
    network.sent().clear();

    assertThat(lamp.failureOf(post("echo", "y"))).isEqualTo(Reason.NO_GRANT);
    assertThat(network.sentFrom(lamp.address()))
        .isNotEmpty()
        .allSatisfy(it -> assertThat(it.oscore().kid()).isNotEqualTo(grant));
  }
}
