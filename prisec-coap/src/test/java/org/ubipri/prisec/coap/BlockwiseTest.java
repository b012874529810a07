package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.coap.rig.Puppet.request;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.Resources;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.coap.rig.Watch;

class BlockwiseTest extends RigTest {
  private static final String BODY = Resources.numbered("up", 400);

  private final Device lamp = rig.device("lamp");

  /** Starts a request under a grant, and lets it run for a time. A block takes 2 ms. */
  private Request start(Request request, int millis) {
    lamp.get("nothing");
    lamp.send(request);
    rig.time().advance(Duration.ofMillis(millis));
    return request;
  }

  private Puppet puppet(String name) {
    return new Puppet(rig, rig.enrol(name, Cipher.AES_256_GCM)).introduce();
  }

  private static Request block(int number, boolean more, int tag, char filler) {
    Request block = request(Code.POST, "echo", String.valueOf(filler).repeat(16));
    block.getOptions().setBlock1(0, more, number);
    block
        .getOptions()
        .addOption(StandardOptionRegistry.REQUEST_TAG.create(new byte[] {(byte) tag}));
    return block;
  }

  private static Request secondBlockOf(Code code, String path) {
    Request request = request(code, path, "");
    request.getOptions().setBlock2(5, false, 1);
    return request;
  }

  @Test
  void largeBodiesTravelBothWaysInBlocksThatAreHiddenAndTagged() {
    assertThat(lamp.post("echo", BODY).getPayloadString()).isEqualTo(BODY);
    lamp.post("echo", BODY);

    assertThat(network.sent())
        .noneMatch(
            it -> it.message().getOptions().hasBlock1() || it.message().getOptions().hasBlock2())
        .allMatch(it -> it.bytes().length < 600);
    assertThat(resources.executed())
        .map(it -> it.getOptions().getOtherOption(StandardOptionRegistry.REQUEST_TAG))
        .hasSize(2)
        .doesNotContainNull()
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 5, 10, 11, 12, 13, 16, 19, 20})
  void aRenewalAtAnyBlockLosesNothingAndRunsNothingTwice(int millis) {
    Request post = start(lamp.request(Code.POST, "echo", BODY), millis);
    boolean hasRun = !resources.executed().isEmpty();

    rig.move("lamp", Rig.HOME);

    assertThat(lamp.responseTo(post).getPayloadString()).isEqualTo(BODY);
    assertThat(resources.executed())
        .singleElement()
        .matches(it -> Peer.of(it).access().equals(hasRun ? Rig.OFFICE : Rig.HOME));
    assertThat(rig.grants()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 14})
  void blockedEndsATransferInEitherDirection(int millis) {
    Request post = start(lamp.request(Code.POST, "echo", BODY), millis);

    rig.move("lamp", Rig.VAULT);

    assertThat(lamp.responseTo(post).getCode()).isEqualTo(ResponseCode.FORBIDDEN);
  }

  @Test
  void aTransferThatBlockedEndedCannotBeResumed() {
    Puppet stock = puppet("stock");
    stock.ask(block(0, true, 1, 'a'));
    rig.move("stock", Rig.VAULT);
    stock.ask(block(1, false, 1, 'b'));
    rig.move("stock", Rig.OFFICE);

    assertThat(stock.ask(block(1, false, 1, 'b')).getCode())
        .isEqualTo(ResponseCode.REQUEST_ENTITY_INCOMPLETE);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 6})
  void aServerRestartStartsADownloadOrARepeatableUploadOver(int millis) {
    Request get = start(lamp.request(Code.GET, "large", ""), millis);
    rig.restartServer();
    assertThat(lamp.responseTo(get).getPayloadString()).isEqualTo(Resources.LARGE);

    Request put = start(PrisecClient.repeatable(lamp.request(Code.PUT, "echo", BODY)), millis);
    rig.restartServer();
    assertThat(lamp.responseTo(put).getPayloadString()).isEqualTo(BODY);
    assertThat(List.of(get, put)).noneMatch(Request::isCanceled);
  }

  @Test
  void anUnsafeRequestIsNeverRepeatedOnceItsResponseHasBegun() {
    Request post = start(PrisecClient.repeatable(lamp.request(Code.POST, "large", "")), 4);
    rig.restartServer();
    assertThat(lamp.failureOf(post)).isEqualTo(Reason.TRANSFER_LOST);

    Device stock = rig.stockDevice("stock");
    stock.get("nothing");
    Request stockPost = stock.send(stock.request(Code.POST, "large", ""));
    rig.time().advance(Duration.ofMillis(4));
    rig.restartServer();
    assertThat(stock.failureOf(stockPost)).isEqualTo(Reason.TRANSFER_LOST);

    assertThat(resources.executed()).hasSize(2);
  }

  @Test
  void aPostWhoseResponseIsLostHalfWayIsNotUploadedAgain() {
    Request post =
        start(lamp.request(Code.POST, "large", "a payload of more than one small block"), 0);
    network.withhold(1, it -> it.from().equals(lamp.address()));
    rig.time().advance(Duration.ofMillis(100));

    rig.move("lamp", Rig.VAULT);
    lamp.get("nothing");
    rig.move("lamp", Rig.OFFICE);

    assertThat(lamp.failureOf(post)).isEqualTo(Reason.TRANSFER_LOST);
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void theBlocksOfTwoResponsesFromOneUriAreNeverJoined() {
    resources.onCustom(it -> it.respond(it.getRequestText().repeat(1500)));
    lamp.get("nothing");

    List<Request> both =
        Stream.of("a", "b").map(it -> lamp.send(lamp.request(Code.POST, "custom", it))).toList();
    rig.pause();

    assertThat(resources.executed()).hasSize(2);
    assertThat(both)
        .allMatch(
            it ->
                it.getResponse() == null
                    || it.getResponse()
                        .getPayloadString()
                        .equals(it.getPayloadString().repeat(1500)));
  }

  @Test
  void askingForABlockThatIsNoLongerHeldDoesNotRunAPostAgain() {
    assertThat(puppet("stock").ask(secondBlockOf(Code.POST, "large")).getCode())
        .isEqualTo(ResponseCode.REQUEST_ENTITY_INCOMPLETE);
    assertThat(resources.executed()).isEmpty();
  }

  @Test
  void aLaterBlockIsNotGivenToAnUnprotectedRequestFromTheSameSocket() {
    Puppet stock = puppet("stock");
    stock.ask(request(Code.GET, "large", ""));
    Message plain = secondBlockOf(Code.GET, "large").setToken(new byte[] {1}).setMID(1);

    List<Datagram> replies = rig.inject(Datagram.of(stock.address(), rig.serverAddress(), plain));

    assertThat(replies).singleElement().matches(it -> it.message().getPayloadSize() == 0);
    assertThat(replies.get(0).message().getRawCode()).isEqualTo(ResponseCode.UNAUTHORIZED.value);
  }

  @Test
  void aLaterBlockIsNotGivenToAnotherDeviceAtTheSameAddress() {
    resources.onCustom(it -> it.respond(Resources.numbered(Peer.of(it).device(), 400)));
    Puppet owner = puppet("owner");
    Puppet other = puppet("other").moveTo(owner.address());
    owner.ask(request(Code.GET, "custom", ""));

    assertThat(other.ask(secondBlockOf(Code.GET, "custom")).getPayloadString())
        .contains("other")
        .doesNotContain("owner");
  }

  @Test
  void blocksWithDifferentRequestTagsAreNeverJoined() {
    Puppet stock = puppet("stock");
    stock.ask(block(0, true, 1, 'a'));
    assertThat(stock.ask(block(1, false, 2, 'b')).getCode())
        .isEqualTo(ResponseCode.REQUEST_ENTITY_INCOMPLETE);

    stock.ask(block(0, true, 3, 'c'));
    assertThat(stock.ask(block(1, false, 3, 'd')).getPayloadString())
        .isEqualTo("c".repeat(16) + "d".repeat(16));
  }

  @Test
  void aDevicesUnfinishedUploadsAreBoundedUntilTheyFinishOrExpire() {
    Puppet stock = puppet("stock");
    for (int i = 0; i < 64; i++) {
      assertThat(stock.ask(numbered(block(0, true, 1, 'a'), i)).getCode())
          .isEqualTo(ResponseCode.CONTINUE);
    }

    assertThat(stock.ask(numbered(block(0, true, 1, 'a'), 64)).getCode())
        .isEqualTo(ResponseCode.TOO_MANY_REQUESTS);
    assertThat(rig.reasons()).containsExactly(Reason.TOO_MANY_TRANSFERS);
    assertThat(lamp.post("echo", BODY).isSuccess()).isTrue();
    assertThat(stock.ask(numbered(block(1, true, 1, 'b'), 0)).getCode())
        .isEqualTo(ResponseCode.CONTINUE);
    assertThat(stock.ask(numbered(block(2, false, 1, 'c'), 0)).getCode())
        .isEqualTo(ResponseCode.CONTENT);
    assertThat(stock.ask(numbered(block(0, true, 1, 'a'), 64)).getCode())
        .isEqualTo(ResponseCode.CONTINUE);
    rig.time().advance(Duration.ofMinutes(6));
    assertThat(stock.ask(numbered(block(0, true, 1, 'a'), 65)).getCode())
        .isEqualTo(ResponseCode.CONTINUE);
  }

  @Test
  void aNewSecretGivesADeviceNoMoreUploadsAndNoneOfItsOldOnes() {
    Puppet before = puppet("stock");
    for (int i = 0; i < 64; i++) {
      before.ask(numbered(block(0, true, 1, 'a'), i));
    }
    Puppet after =
        new Puppet(rig, rig.enrol("stock", Cipher.AES_256_GCM))
            .moveTo(before.address())
            .introduce();

    assertThat(after.ask(numbered(block(0, true, 1, 'b'), 64)).getCode())
        .isEqualTo(ResponseCode.TOO_MANY_REQUESTS);
    assertThat(after.ask(numbered(block(1, false, 1, 'b'), 0)).getCode())
        .isEqualTo(ResponseCode.REQUEST_ENTITY_INCOMPLETE);
  }

  @Test
  void aDevicesOldestUnfinishedDownloadMakesWay() {
    Puppet stock = puppet("stock");
    for (int i = 0; i < 65; i++) {
      stock.ask(numbered(request(Code.POST, "large", ""), i));
    }

    assertThat(stock.ask(numbered(secondBlockOf(Code.POST, "large"), 0)).getCode())
        .isEqualTo(ResponseCode.REQUEST_ENTITY_INCOMPLETE);
    assertThat(stock.ask(numbered(secondBlockOf(Code.POST, "large"), 1)).isSuccess()).isTrue();
  }

  private static Request numbered(Request request, int number) {
    request.getOptions().addUriQuery("n=" + number);
    return request;
  }

  @Test
  void aSignalIsNotSplitForAClientThatAsksForSmallBlocks() {
    Request small = lamp.request(Code.GET, "sensor", "");
    small.getOptions().setBlock2(0, false, 0);
    Watch watch = lamp.startObserving(small);
    rig.pause();

    rig.move("lamp", Rig.HOME);
    rig.pause();

    assertThat(watch.seen()).containsExactly("0", "0");
  }
}
