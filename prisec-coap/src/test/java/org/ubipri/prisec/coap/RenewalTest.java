package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.EmptyMessage;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.Token;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.DeviceContext;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Offers;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Network;
import org.ubipri.prisec.coap.rig.Policies;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.Resources;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** Grants follow the level, the environment and the policy, and callers notice nothing. */
class RenewalTest extends RigTest {
  private final Device lamp = rig.device("lamp");

  private List<Cipher> ciphersThatRan() {
    return resources.executed().stream().map(it -> Peer.of(it).cipher()).toList();
  }

  @Test
  void theCipherFollowsTheDeviceUpAndDownAndEachRequestRunsOnce() {
    for (AccessContext place : List.of(Rig.OFFICE, Rig.HOME, Rig.THEATRE, Rig.OFFICE)) {
      rig.move("lamp", place);
      assertThat(lamp.post("echo", "reading").getPayloadString()).isEqualTo("reading");
    }

    assertThat(ciphersThatRan())
        .containsExactly(
            Cipher.AES_128_GCM, Cipher.AES_256_GCM, Cipher.AES_192_GCM, Cipher.AES_128_GCM);
    assertThat(rig.refusals()).isEmpty();
  }

  @Test
  void aMoveThatLeavesTheDecisionAloneCostsNoRenewal() {
    lamp.get("sensor");
    AccessContext guest = AccessContext.of(AccessLevel.GUEST, Environment.PRIVATE);
    rig.move("lamp", guest);

    lamp.get("sensor");

    assertThat(rig.grants()).hasSize(1);
    assertThat(Peer.of(resources.lastExecuted()).access()).isEqualTo(guest);
  }

  @Test
  void aNewPolicyTakesEffectWithTheNextMessage(@TempDir Path folder) {
    lamp.get("sensor");
    rig.server().setPolicy(Policies.of(folder, 256, Cipher.AES_256_GCM));
    lamp.get("sensor");
    rig.server().setPolicy(Policies.of(folder, 128, Cipher.LEA_128_GCM));

    assertThat(lamp.get("sensor").getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(ciphersThatRan()).containsExactly(Cipher.AES_128_GCM, Cipher.AES_256_GCM);
    assertThat(rig.reasons()).containsExactly(Reason.NO_COMMON_CIPHER);
  }

  @Test
  void requestsInFlightShareOneRenewal() {
    lamp.get("sensor");
    rig.move("lamp", Rig.HOME);

    List<Request> requests =
        IntStream.range(0, 20)
            .mapToObj(i -> lamp.send(lamp.request(Code.POST, "echo", "n" + i)))
            .toList();

    assertThat(requests)
        .allSatisfy(it -> assertThat(lamp.responseTo(it).getPayload()).isEqualTo(it.getPayload()));
    assertThat(resources.executed()).hasSize(21);
    assertThat(rig.grants()).hasSize(2);
  }

  @Test
  void aRequestThatArrivesAfterItsGrantWasReplacedIsNotLost() {
    lamp.get("sensor");
    List<Datagram> late = network.withhold(1, it -> it.from().equals(lamp.address()));
    Request post = lamp.send(lamp.request(Code.POST, "echo", "late"));
    rig.time().settle();
    rig.move("lamp", Rig.HOME);
    lamp.get("sensor");

    network.deliver(late.get(0));

    assertThat(lamp.responseTo(post).getPayloadString()).isEqualTo("late");
    assertThat(ciphersThatRan())
        .containsExactly(Cipher.AES_128_GCM, Cipher.AES_256_GCM, Cipher.AES_256_GCM);
  }

  @Test
  void blockedIsAProtected403AndLiftsAgain() {
    lamp.get("sensor");
    rig.move("lamp", Rig.VAULT);

    Response underGrant = lamp.post("echo", "x");
    Response withoutGrant = rig.device("lamp").post("echo", "x");
    rig.move("lamp", Rig.OFFICE);

    assertThat(List.of(underGrant, withoutGrant))
        .allMatch(it -> it.getCode() == ResponseCode.FORBIDDEN)
        .allMatch(it -> it.getPayloadString().contains("Blocked"));
    assertThat(network.sent()).allMatch(Datagram::isProtected);
    assertThat(resources.executed()).hasSize(1);
    assertThat(lamp.post("echo", "x").isSuccess()).isTrue();
  }

  @Test
  void aStockClientIsServedWhileItsCipherMeetsTheFloor() {
    rig.enrol("stock", Cipher.AES_CCM_16_64_128);
    Device stock = rig.stockDevice("stock");
    assertThat(stock.get("sensor").isSuccess()).isTrue();
    rig.move("stock", Rig.THEATRE);

    Response refused = stock.get("sensor");

    assertThat(refused.getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(refused.getPayloadString()).contains("192 bits");
    assertThat(rig.reasons()).containsExactly(Reason.BELOW_FLOOR);
  }

  @Test
  void aGrantRequestIsExemptFromTheFloor() {
    rig.enrol("weak", Cipher.AES_128_GCM);
    rig.move("weak", Rig.HOME);

    rig.device("weak").get("sensor");

    assertThat(ciphersThatRan()).containsExactly(Cipher.AES_256_GCM);
  }

  @Test
  void aDeviceCanRaiseItsFloorAndNotLowerIt() {
    rig.device("wary", it -> it.offer(Rig.AES.withMinKeyBits(256))).get("sensor");
    Device lax = rig.device("lax", it -> it.offer(Rig.AES.withMinKeyBits(128)));
    rig.move("lax", Rig.THEATRE);
    lax.get("sensor");

    assertThat(ciphersThatRan()).containsExactly(Cipher.AES_256_GCM, Cipher.AES_192_GCM);
  }

  @Test
  void theStricterOfTheListenersAndTheDevicesEnvironmentHolds() {
    DeviceContext context = rig.store().deviceSideOf(rig.store().credentialsOf("lamp"));
    UnaryOperator<PrisecClient.Builder> aes = it -> it.offer(Rig.AES);

    rig.device(context, network.newAddress(), rig.listenIn(Environment.PUBLIC), aes).get("sensor");
    rig.move("lamp", Rig.THEATRE);
    rig.device(context, network.newAddress(), rig.listenIn(Environment.PRIVATE), aes).get("sensor");

    assertThat(ciphersThatRan()).containsExactly(Cipher.AES_192_GCM, Cipher.AES_192_GCM);
    assertThat(resources.executed())
        .allMatch(it -> Peer.of(it).access().environment() == Environment.PUBLIC);
  }

  @Test
  void aGrantLastsADayInPrivateAndAnHourOnceTheDeviceIsElsewhere() {
    rig.move("lamp", Rig.HOME);
    lamp.get("sensor");
    rig.time().advance(Duration.ofHours(2));
    lamp.get("sensor");
    assertThat(rig.grants()).hasSize(1);

    rig.move("lamp", AccessContext.of(AccessLevel.ADMIN, Environment.PUBLIC));
    lamp.post("echo", "x");
    assertThat(rig.grants()).hasSize(2);

    rig.time().advance(Duration.ofMinutes(55));
    network.sent().clear();
    lamp.post("echo", "x");
    assertThat(rig.grants()).hasSize(3);
    assertThat(network.sentFrom(lamp.address())).as("renewed ahead of time").hasSize(2);
  }

  @Test
  void aResponseWaitsForAStrongerGrantIfTheFloorRoseWhileItsRequestRan() {
    resources.onCustom(
        exchange -> {
          rig.move("lamp", Rig.HOME);
          exchange.respond(ResponseCode.CREATED, Resources.LARGE);
        });
    lamp.get("sensor");
    byte[] weakGrant = network.sentFrom(lamp.address()).get(2).oscore().kid();
    network.sent().clear();

    Response response = lamp.post("custom", "entering");

    assertThat(response.getCode()).isEqualTo(ResponseCode.CREATED);
    assertThat(response.getPayloadString()).isEqualTo(Resources.LARGE);
    assertThat(resources.executed()).hasSize(2);
    assertThat(network.sentFrom(lamp.address()))
        .filteredOn(it -> Arrays.equals(it.oscore().kid(), weakGrant))
        .hasSize(1);
    assertThat(network.sentFrom(rig.serverAddress()).get(0).bytes()).hasSizeLessThan(100);
  }

  @Test
  void aSeparateResponseGoesOutUnderItsOldGrantWhileThatMeetsTheFloor() {
    rig.move("lamp", Rig.HOME);
    Request slow = lamp.send(lamp.request(Code.POST, "slow", ""));
    rig.pause();
    rig.move("lamp", Rig.OFFICE);
    lamp.get("sensor");

    resources.finishSlow("done");

    assertThat(lamp.responseTo(slow).getPayloadString()).isEqualTo("done");
    assertThat(resources.executed()).hasSize(2);
  }

  @Test
  void aHeldResponseThatNobodyCouldClaimEndsAsLost() {
    Request slow = lamp.send(lamp.request(Code.POST, "slow", ""));
    rig.pause();
    rig.move("lamp", Rig.HOME);
    resources.finishSlow("done");
    rig.time().advance(Network.LATENCY);
    rig.restartServer();

    assertThat(lamp.failureOf(slow)).isEqualTo(Reason.TRANSFER_LOST);
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void afterANetworkChangeNothingMoreIsSentUnderTheOldGrant() {
    lamp.get("sensor");
    List<Datagram> lost = network.withhold(2, it -> it.from().equals(lamp.address()));
    Request get = lamp.send(lamp.request(Code.GET, "sensor", ""));
    Request post = lamp.send(lamp.request(Code.POST, "echo", "x"));
    rig.time().settle();
    network.sent().clear();

    lamp.port().rebind();
    rig.move("lamp", Rig.THEATRE);
    lamp.client().networkChanged();

    assertThat(lamp.responseTo(get).isSuccess()).isTrue();
    assertThat(lamp.responseTo(post).isSuccess()).isTrue();
    assertThat(network.sentFrom(lamp.address()))
        .noneMatch(it -> Arrays.equals(it.oscore().kid(), lost.get(0).oscore().kid()));
    assertThat(ciphersThatRan())
        .containsExactly(Cipher.AES_128_GCM, Cipher.AES_192_GCM, Cipher.AES_192_GCM);
  }

  @Test
  void overlappingRenewalsSettleOnAWorkingGrant() {
    lamp.get("sensor");
    List<Datagram> delayed = network.withhold(3, it -> it.from().equals(lamp.address()));
    for (int i = 0; i < 4; i++) {
      lamp.client().networkChanged();
      rig.time().settle();
    }
    assertThat(lamp.post("echo", "x").isSuccess()).isTrue();
    int issued = rig.grants().size();

    delayed.forEach(rig::inject);

    assertThat(delayed).hasSize(3);
    assertThat(lamp.post("echo", "x").isSuccess()).isTrue();
    assertThat(rig.grants()).hasSize(issued);
    assertThat(rig.reasons()).containsExactly(Reason.BAD_OFFER, Reason.BAD_OFFER, Reason.BAD_OFFER);
  }

  @Test
  void grantsThatAreNeverUsedDoNotDisplaceTheOneThatWorks() {
    lamp.get("sensor");
    Datagram firstOffer = network.sentFrom(lamp.address()).get(1);
    Puppet sameKey = new Puppet(rig, rig.store().credentialsOf("lamp")).numberFrom(1000);
    for (int i = 0; i < 50; i++) {
      Request offer = Puppet.request(Code.POST, ".well-known/prisec", "");
      offer.setPayload(Offers.encode(new byte[] {(byte) i}, Rig.AES, null));
      assertThat(sameKey.ask(offer).getCode()).isEqualTo(ResponseCode.CREATED);
    }
    rig.inject(firstOffer.sentFrom(network.newAddress()));
    network.sent().clear();

    assertThat(lamp.post("echo", "x").isSuccess()).isTrue();
    assertThat(network.sent()).hasSize(2);
  }

  @Test
  void aGrantCannotBeUsedToAskForAnother() {
    Request offer = lamp.request(Code.POST, ".well-known/prisec", "");
    offer.setPayload(Offers.encode(new byte[] {1}, Rig.AES, null));

    assertThat(lamp.responseTo(lamp.send(offer)).getCode()).isEqualTo(ResponseCode.BAD_REQUEST);
    assertThat(rig.grants()).hasSize(1);
  }

  @Test
  void aSilentServerFailsTheCallersAndALaterCallWorks() {
    rig.killServer();
    Request post = lamp.send(lamp.request(Code.POST, "echo", "x"));
    assertThat(lamp.failureOf(post)).isEqualTo(Reason.NO_GRANT);

    rig.restartServer();

    assertThat(lamp.post("echo", "x").isSuccess()).isTrue();
  }

  @Test
  void aForgedAcknowledgementCannotStallARenewalForGood() {
    List<Datagram> offer = network.withhold(1, it -> it.from().equals(lamp.address()));
    Request post = lamp.send(lamp.request(Code.POST, "echo", "x"));
    rig.time().settle();
    Message ack = new EmptyMessage(CoAP.Type.ACK).setMID(offer.get(0).message().getMID());
    network.deliver(Datagram.of(rig.serverAddress(), lamp.address(), ack.setToken(Token.EMPTY)));

    assertThat(lamp.failureOf(post)).isEqualTo(Reason.NO_GRANT);
    assertThat(lamp.post("echo", "x").isSuccess()).isTrue();
  }

  @Test
  void aRequestThatIsCancelledWhileItWaitsForAGrantIsNeverSent() {
    Request post = lamp.send(lamp.request(Code.POST, "echo", "x"));
    rig.time().settle();

    post.cancel();
    rig.pause();

    assertThat(rig.grants()).hasSize(1);
    assertThat(resources.executed()).isEmpty();
  }

  @Test
  void aRefusalInPlaceOfAResponseSaysThatTheRequestRan() {
    AtomicReference<AccessContext> next = new AtomicReference<>(Rig.VAULT);
    resources.onCustom(
        exchange -> {
          rig.move("lamp", next.get());
          exchange.respond("done");
        });

    assertThat(Signal.decode(lamp.post("custom", "x").getPayload()).hasRun()).isTrue();
    assertThat(Signal.decode(lamp.post("custom", "x").getPayload()).hasRun()).isFalse();
    rig.move("lamp", Rig.OFFICE);
    next.set(null);
    assertThat(lamp.failureOf(lamp.send(lamp.request(Code.POST, "custom", "x"))))
        .isEqualTo(Reason.TRANSFER_LOST);
    assertThat(resources.executed()).hasSize(2);
  }

  @Test
  void aFailingAccessResolverRefusesTheDevice() {
    lamp.get("sensor");
    rig.move("lamp", null);

    assertThat(lamp.get("sensor").getCode()).isEqualTo(ResponseCode.SERVICE_UNAVAILABLE);
    assertThat(rig.reasons()).containsExactly(Reason.ACCESS_UNKNOWN);
  }
}
