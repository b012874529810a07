package org.ubipri.prisec.coap;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.MapBasedOptionRegistry;
import org.eclipse.californium.core.coap.option.OpaqueOptionDefinition;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Policies;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.selection.Offer;

/** Requests and responses when nothing goes wrong. */
class ExchangeTest extends RigTest {

  @ParameterizedTest
  @EnumSource(Cipher.class)
  void everyCipherCarriesTrafficAsBaseAndAsGrant(Cipher cipher, @TempDir Path folder) {
    rig.server().setPolicy(Policies.everyCipher(folder));
    rig.enrol("stock", cipher);
    Offer offer = Offer.any().withCiphers(List.of(cipher));

    for (Device device :
        List.of(rig.stockDevice("stock"), rig.device("new", it -> it.offer(offer)))) {
      assertThat(device.post("echo", "21.5 degrees").getPayloadString()).isEqualTo("21.5 degrees");
      assertThat(Peer.of(resources.lastExecuted()).cipher()).isEqualTo(cipher);
    }
  }

  @Test
  void resourcesLearnTheDeviceItsPlaceAndTheCipher() {
    Device device = rig.device("lamp");
    rig.move("lamp", Rig.THEATRE);

    device.get("sensor");

    assertThat(Peer.of(resources.lastExecuted()))
        .isEqualTo(new Peer("lamp", Rig.THEATRE, Cipher.AES_192_GCM, null, true));
    assertThat(device.client().cipher()).contains(Cipher.AES_192_GCM);
    assertThatIllegalArgumentException().isThrownBy(() -> Peer.of(Request.newGet()));
  }

  @Test
  void methodPathOptionsAndPayloadAreHiddenAndArriveWhole() {
    Device device = rig.device("lamp");
    Request request = device.request(Code.PUT, "echo", "secret reading");
    request.getOptions().addUriQuery("room=" + "x".repeat(250)).addETag(new byte[] {1, 2});
    request.getOptions().setUriHost("gateway").setAccept(60).setNoResponse(0);

    device.responseTo(device.send(request));

    assertThat(resources.lastExecuted().getCode()).isEqualTo(Code.PUT);
    assertThat(resources.lastExecuted().getOptions().asSortedList())
        .isEqualTo(request.getOptions().asSortedList());
    assertThat(network.sent())
        .allMatch(Datagram::isProtected)
        .noneMatch(it -> it.shows("secret") || it.shows("echo") || it.shows("room"))
        .extracting(it -> it.message().getRawCode())
        .containsOnly(Code.POST.value, ResponseCode.CHANGED.value);
  }

  @Test
  void anOuterOptionThatBelongsInsideIsDiscarded() {
    Device device = rig.device("lamp");
    device.get("sensor");
    network.route(
        it -> network.deliver(it.edited(outer -> outer.getOptions().addUriQuery("admin"))));

    Response response = device.get("sensor");

    assertThat(resources.lastExecuted().getOptions().getUriQuery()).isEmpty();
    assertThat(response.getOptions().getUriQuery()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"CON", "NON"})
  void bothMessageTypesGetPiggybackedAndSeparateResponses(CoAP.Type type) {
    Device device = rig.device("lamp");
    Request quick = device.request(Code.POST, "echo", "now");
    Request slow = device.request(Code.POST, "slow", "");
    quick.setType(type);
    slow.setType(type);

    assertThat(device.responseTo(device.send(quick)).getType())
        .isEqualTo(type == CoAP.Type.CON ? CoAP.Type.ACK : CoAP.Type.NON);
    device.send(slow);
    rig.pause();
    resources.finishSlow("later");

    assertThat(device.responseTo(slow).getPayloadString()).isEqualTo("later");
    assertThat(slow.getResponse().getType()).isEqualTo(type);
  }

  @Test
  void aLostSeparateResponseIsSentAgainUntilAcknowledged() {
    Device device = rig.device("lamp");
    Request slow = device.send(device.request(Code.POST, "slow", ""));
    rig.pause();
    network.sent().clear();
    network.withhold(1, it -> it.from().equals(rig.serverAddress()));
    network.withhold(1, it -> it.from().equals(device.address()));

    resources.finishSlow("later");
    rig.time().advance(Duration.ofMinutes(2));

    assertThat(slow.getResponse().getPayloadString()).isEqualTo("later");
    assertThat(network.sentFrom(rig.serverAddress())).hasSize(3);
  }

  @Test
  void aRequestUnderAGrantGrowsByAtMost28Bytes() {
    Device device = rig.device("lamp");
    device.get("sensor");
    // Observe is the worst case, as it is written inside and outside.
    device.await(device.send(device.request(Code.GET, "sensor", "").setObserve()));
    Datagram sent =
        network.sentFrom(device.address()).get(network.sentFrom(device.address()).size() - 1);
    Request plain = device.request(Code.GET, "sensor", "").setObserve();
    plain.setMID(1).setToken(sent.message().getToken());
    int widestPartialIv = 3;
    assertThat(sent.oscore().sequenceNumber()).isLessThan(256);

    int added = sent.bytes().length - Datagram.of(null, null, plain).bytes().length;

    assertThat(added + widestPartialIv - 1).isEqualTo(28);
  }

  @Test
  void devicesWithOneSenderIdAreToldApartByTheirIdContext() {
    Credentials first = Credentials.generate(Cipher.AES_256_GCM).withIdContext(new byte[] {1});
    rig.enrol("first", first);
    rig.enrol("second", first.rotated().withIdContext(new byte[] {2, 2}));

    rig.stockDevice("second").get("sensor");
    rig.device("first").get("sensor");

    assertThat(resources.executed())
        .map(it -> Peer.of(it).device())
        .containsExactly("second", "first");
  }

  @Test
  void anApplicationsOwnOptionIsProtectedToo() {
    var definition = new OpaqueOptionDefinition(65_000, "Own");
    Option own = definition.create("private".repeat(50).getBytes(UTF_8));
    var registry = new MapBasedOptionRegistry(StandardOptionRegistry.STANDARD_OPTIONS, definition);
    Transport transport =
        Transport.of(network.port(network.newAddress()))
            .withConfiguration(Rig.configuration())
            .withOptionRegistry(registry);
    Device device = rig.device("lamp", it -> it.transport(transport));
    resources.onCustom(
        exchange -> {
          Response response = new Response(ResponseCode.CONTENT);
          response.getOptions().addOption(own);
          exchange.respond(response);
        });

    assertThat(device.get("custom").getOptions().getOthers()).containsExactly(own);
    assertThat(network.sent()).noneMatch(it -> it.shows("private"));
  }

  @Test
  void aMessageThatWasParsedFromPlainBytesIsProtectedLikeAnyOther() {
    Device device = rig.device("lamp");
    Message plain =
        device.request(Code.POST, "custom", "secret request").setMID(500).setToken(new byte[] {1});
    Request forwarded = (Request) Datagram.of(null, null, plain).message();
    forwarded.setDestinationContext(new AddressEndpointContext(rig.serverAddress()));
    Message reply =
        new Response(ResponseCode.CONTENT).setPayload("secret reply").setType(CoAP.Type.NON);
    reply.setMID(501).setToken(new byte[] {1});
    resources.onCustom(it -> it.respond((Response) Datagram.of(null, null, reply).message()));

    assertThat(device.responseTo(device.send(forwarded)).getPayloadString())
        .isEqualTo("secret reply");
    assertThat(network.sent()).noneMatch(it -> it.shows("secret"));
  }

  @Test
  void whatCannotBeProtectedIsNotSent() {
    Device device = rig.device("lamp");
    Request proxied = device.request(Code.GET, "sensor", "");
    proxied.getOptions().setProxyUri("coap://elsewhere/private/path");

    assertThat(device.failureOf(device.send(proxied))).isEqualTo(Reason.UNSUPPORTED_OPTION);
    assertThat(network.sent()).isEmpty();
  }

  @Test
  void multicastIsRefusedBeforeAnythingIsSent() {
    Device device = rig.device("lamp");
    Request request = device.request(Code.GET, "sensor", "");
    request.setType(CoAP.Type.NON);
    // The rig's network is in memory, so this address is only a value.
    request.setDestinationContext(
        new AddressEndpointContext(new InetSocketAddress("224.0.1.187", 5683)));

    assertThat(device.failureOf(device.send(request))).isEqualTo(Reason.MULTICAST);
    assertThat(network.sent()).isEmpty();
  }

  @Test
  void aPingIsAnswered() {
    Device device = rig.device("lamp");
    Request ping = Request.newPing();
    ping.setToken(new byte[0])
        .setDestinationContext(new AddressEndpointContext(rig.serverAddress()));

    device.send(ping);
    rig.pause();

    assertThat(ping.isRejected()).isTrue();
  }

  @Test
  void storesAreWrittenForBlocksOfMessagesAndNotForEach() {
    Device device = rig.stockDevice("lamp");

    for (int i = 0; i < 2000; i++) {
      device.post("echo", "reading");
    }

    // At each end nine blocks, of 4 to 1,024 numbers.
    assertThat(rig.store().writes()).isEqualTo(18);
  }
}
