package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Resources;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.selection.Offer;

/** What a server's operator adds to the policy: terms, exits and rate limits. */
class ServerTermsTest extends RigTest implements AccessResolver, Throttle {
  private final List<String> counted = new ArrayList<>();
  private Offer terms = Offer.any();
  private Exit exit;
  private Duration delay = Duration.ZERO;
  private boolean answering = true;

  @BeforeEach
  void useTheTerms() {
    rig.restartServer(rig.store(), this, this);
  }

  @Test
  void grantsFollowTheServersCiphersProfileAndFloor() {
    Device device = rig.device("lamp", it -> it.offer(Offer.any()));

    terms = Offer.any().withCiphersNamed("LEA");
    assertThat(cipherAfterRequest(device)).isEqualTo(Cipher.LEA_128_GCM);
    terms = terms.withMinKeyBits(192);
    assertThat(cipherAfterRequest(device)).isEqualTo(Cipher.LEA_192_GCM);
    terms = Offer.any().withProfileId("redmi-note-3-soft-aes");
    assertThat(cipherAfterRequest(device)).isEqualTo(Cipher.parse("SPECK128-128-GCM"));
  }

  @Test
  void termsNeverAddACipherThatTheDeviceLacks() {
    terms = Offer.any().withCiphersNamed("LEA");

    assertThat(rig.device("lamp").get("sensor").getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(rig.reasons()).contains(Reason.NO_COMMON_CIPHER);
  }

  @Test
  void theFloorOfTheTermsHoldsForAStockClient() {
    rig.enrol("stock", Cipher.AES_128_GCM);
    Device device = rig.stockDevice("stock");
    assertThat(device.get("sensor").isSuccess()).isTrue();

    terms = Offer.any().withMinKeyBits(192);

    assertThat(device.get("sensor").getCode()).isEqualTo(ResponseCode.FORBIDDEN);
  }

  @Test
  void aBlockedDeviceReachesItsExitAndNothingElse() {
    Device device = rig.device("lamp");
    rig.move("lamp", Rig.VAULT);
    assertThat(device.post("echo", "leaving").getCode()).isEqualTo(ResponseCode.FORBIDDEN);

    exit = new Exit(List.of("echo"), Rig.THEATRE);

    assertThat(device.post("echo", "leaving").getPayloadString()).isEqualTo("leaving");
    assertThat(device.client().cipher()).contains(Cipher.AES_192_GCM);
    assertThat(device.get("sensor").getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(device.get("echo/below").getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(resources.executed()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"false,false", "false,true", "true,true"})
  void theReplyThatBlocksADeviceArrivesWholeAtItsExit(boolean isStock, boolean floorRises) {
    Device device = isStock ? rig.stockDevice("lamp") : rig.device("lamp");
    exit = new Exit(List.of("custom"), floorRises ? Rig.THEATRE : Rig.OFFICE);
    resources.onCustom(
        it -> {
          rig.move("lamp", Rig.VAULT);
          it.respond(Resources.LARGE);
        });

    assertThat(device.post("custom", "entering").getPayloadString()).isEqualTo(Resources.LARGE);
    assertThat(resources.executed()).hasSize(1);
    assertThat(device.get("sensor").getCode()).isEqualTo(ResponseCode.FORBIDDEN);
  }

  @Test
  void aBlockedDeviceSendsAndGetsLargeBodiesAtItsExit() {
    Device device = rig.device("lamp");
    rig.move("lamp", Rig.VAULT);
    exit = new Exit(List.of("echo"), Rig.OFFICE);

    assertThat(device.post("echo", Resources.LARGE).getPayloadString()).isEqualTo(Resources.LARGE);
  }

  @Test
  void aReplyFromElsewhereThanTheExitIsWithheldFromADeviceThatItBlocks() {
    Device device = rig.device("lamp");
    exit = new Exit(List.of("echo"), Rig.THEATRE);
    resources.onCustom(
        it -> {
          rig.move("lamp", Rig.VAULT);
          it.respond(Resources.LARGE);
        });

    assertThat(device.post("custom", "entering").getCode()).isEqualTo(ResponseCode.FORBIDDEN);
  }

  @Test
  void anExitCannotBeObserved() {
    Device device = rig.device("lamp");
    rig.move("lamp", Rig.VAULT);
    exit = new Exit(List.of("sensor"), Rig.OFFICE);

    device.observe("sensor");

    assertThat(resources.executed()).isEmpty();
  }

  @Test
  void aRequestOverTheLimitGetsAProtectedWaitAndDoesNotRun() {
    Device device = rig.device("lamp");
    device.get("sensor");
    delay = Duration.ofMillis(2100);

    Response response = device.post("echo", "again");

    assertThat(response.getCode()).isEqualTo(ResponseCode.TOO_MANY_REQUESTS);
    assertThat(response.getOptions().getMaxAge()).isEqualTo(3);
    assertThat(resources.executed()).hasSize(1);
    assertThat(rig.reasons()).containsExactly(Reason.RATE_LIMITED);
  }

  @Test
  void aGrantRequestOverTheLimitGivesItsCallerTheSameWait() {
    delay = Duration.ofMillis(2100);
    Device device = rig.device("lamp");

    Response response = device.post("echo", "first");

    assertThat(response.getCode()).isEqualTo(ResponseCode.TOO_MANY_REQUESTS);
    assertThat(response.getOptions().getMaxAge()).isEqualTo(3);
    assertThat(resources.executed()).isEmpty();
  }

  @Test
  void aLimitNeverWithholdsTheRestOfAResponseWhoseRequestRan() {
    resources.onCustom(
        exchange -> {
          delay = Duration.ofSeconds(1);
          exchange.respond(Resources.LARGE);
        });

    assertThat(rig.device("lamp").post("custom", "once").getPayloadString())
        .isEqualTo(Resources.LARGE);
  }

  @Test
  void forgeriesAndReplaysUseNoneOfADevicesAllowanceAndCanGoUnanswered() {
    Device device = rig.device("lamp");
    device.get("sensor");
    List<Datagram> sent = network.sentFrom(device.address());
    Datagram genuine = sent.get(sent.size() - 1).sentFrom(network.newAddress());
    counted.clear();

    assertThat(rig.inject(genuine)).hasSize(1);
    answering = false;
    assertThat(rig.inject(genuine)).singleElement().matches(ServerTermsTest::isBareUnauthorized);
    assertThat(rig.inject(sent.get(0).sentFrom(genuine.from()))).as("no grant's").isEmpty();
    byte[] unusedNumber = genuine.message().getOptions().getOscore().clone();
    unusedNumber[1] = 99;
    assertThat(rig.inject(genuine.edited(it -> it.getOptions().setOscore(unusedNumber)))).isEmpty();

    assertThat(device.get("sensor").isSuccess()).isTrue();
    assertThat(counted).containsExactly("lamp");
  }

  @Test
  void aDeviceRecoversFromARestartWhenItsAddressMayGetNoMoreErrors() {
    Device device = rig.device("lamp");
    device.get("sensor");
    answering = false;
    rig.restartServer(rig.store(), this, this);

    assertThat(device.get("sensor").isSuccess()).isTrue();
    assertThat(network.sentTo(device.address()))
        .filteredOn(it -> !it.isProtected())
        .singleElement()
        .matches(ServerTermsTest::isBareUnauthorized);
  }

  private static boolean isBareUnauthorized(Datagram reply) {
    return reply.message().getRawCode() == ResponseCode.UNAUTHORIZED.value
        && reply.bytes().length == 4 + reply.message().getToken().length();
  }

  private static Cipher cipherAfterRequest(Device device) {
    assertThat(device.get("sensor").isSuccess()).isTrue();
    return device.client().cipher().orElseThrow();
  }

  @Override
  public AccessContext accessOf(String device) {
    return rig.placeOf(device);
  }

  @Override
  public Offer termsFor(String device) {
    return terms;
  }

  @Override
  public Optional<Exit> exitFor(String device) {
    return Optional.ofNullable(exit);
  }

  @Override
  public Duration delayFor(String device, InetSocketAddress address) {
    counted.add(device);
    return delay;
  }

  @Override
  public boolean answersUnverified(InetSocketAddress claimedAddress) {
    return answering;
  }
}
