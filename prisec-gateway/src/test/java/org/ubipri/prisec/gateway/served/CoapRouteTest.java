package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StringOptionDefinition;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CoapRouteTest extends SiteCase {
  private final List<Request> arrived = new CopyOnWriteArrayList<>();
  private volatile String value = "0";
  private CoapServer upstream;
  private CoapResource reading;
  private String route;

  @BeforeEach
  void startTheUpstream() throws IOException {
    reading =
        new CoapResource("reading") {
          @Override
          public void handleGET(CoapExchange exchange) {
            arrived.add(exchange.advanced().getRequest());
            exchange.respond(
                value.isEmpty() ? ResponseCode.NOT_FOUND : ResponseCode.CONTENT, value);
          }

          @Override
          public void handlePOST(CoapExchange exchange) {
            arrived.add(exchange.advanced().getRequest());
            exchange.respond(ResponseCode.CHANGED, exchange.getRequestPayload());
          }
        };
    reading.setObservable(true);
    upstream = Site.coapUpstream(new CoapResource("api").add(reading));
    route =
        "routes: [{path: /plant, to: 'coap://127.0.0.1:"
            + upstream.getEndpoints().get(0).getAddress().getPort()
            + "/api'%s}]";
    site.configure(route.formatted(""));
  }

  @AfterEach
  void stopTheUpstream() {
    upstream.destroy();
  }

  @Test
  void theIdentityIsTheGatewaysAndNotTheDevices() throws Exception {
    Sensor sensor = site.sensor("");
    Request request = sensor.request(Code.POST, "/plant/reading?a=b", "21.5");
    request.getOptions().addOption(new StringOptionDefinition(65_006, "owner").create("the dean"));
    request.getOptions().addOption(new StringOptionDefinition(65_010, "level").create("admin"));
    request.getOptions().addOption(new StringOptionDefinition(65_022, "key").create("chosen"));

    assertThat(sensor.send(request).getPayloadString()).isEqualTo("21.5");
    assertThat(arrived.get(0).getOptions().getUriQuery()).containsExactly("a=b");
    assertThat(arrived.get(0).getOptions().getOthers())
        .extracting(it -> it.getNumber() + " " + new String(it.getValue(), UTF_8))
        .map(it -> it.replaceFirst(HttpRouteTest.UUID, "UUID"))
        .map(it -> it.replaceFirst("[-0-9]{10}T[:0-9]{8}\\.\\d{3}Z", "TIME"))
        .containsExactly(
            "65002 " + sensor.id(),
            "65010 basic",
            "65014 private",
            "65018 AES-128-GCM",
            "65022 UUID",
            "65026 TIME",
            "65034 true");
  }

  @Test
  void twoDevicesLargeBodiesForOneUriDoNotMix() throws Exception {
    List<Request> requests = new ArrayList<>();
    List<Sensor> sensors = List.of(site.sensor(""), site.sensor(""), site.sensor(""));
    for (Sensor sensor : sensors) {
      sensor.echo();
    }
    sensors.forEach(
        it ->
            requests.add(it.start(it.request(Code.POST, "/plant/reading", it.id().repeat(3000)))));

    for (Request request : requests) {
      assertThat(Sensor.responseTo(request).getPayloadString())
          .isEqualTo(request.getPayloadString());
    }
    assertThat(arrived).hasSize(3);
  }

  @Test
  void anObservationIsRelayedUntilTheDeviceCancelsIt() throws Exception {
    Sensor.Watch first = site.sensor("").observe("/plant/reading");
    Sensor.Watch second = site.sensor("").observe("/plant/reading");
    assertThat(List.of(first.next(), second.next())).allMatch(Response::isNotification);

    for (String next : List.of("1", "long ".repeat(1000), "2")) {
      publish(next);
      assertThat(first.next().getPayloadString()).isEqualTo(next);
      assertThat(second.next().getPayloadString()).isEqualTo(next);
    }
    first.relation.proactiveCancel();
    await().until(() -> reading.getObserverCount() == 1);

    publish("");
    assertThat(second.next().getCode()).isEqualTo(ResponseCode.NOT_FOUND);
  }

  @Test
  void aBlockOrALostGroupEndsTheObservationAtBothEnds() throws Exception {
    site.configure(route.formatted(", groups: plant"));
    Sensor blocked = site.sensor(",`groups`:[`plant`]");
    Sensor expelled = site.sensor(",`groups`:[`plant`]");
    List<Sensor.Watch> watches =
        List.of(blocked.observe("/plant/reading"), expelled.observe("/plant/reading"));
    for (Sensor.Watch watch : watches) {
      watch.next();
    }

    setContext(blocked, "{`level`:`blocked`}");
    site.api("PATCH", "/devices/" + expelled.id(), "{`groups`:[]}").expect(200);
    publish("not for them");

    for (Sensor.Watch watch : watches) {
      assertThat(watch.next().getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    }
    await().until(() -> reading.getObserverCount() == 0);
  }

  @Test
  void theUpstreamLearnsOfAMoveThatKeepsTheCipher() throws Exception {
    Sensor sensor = site.sensor("");
    Sensor.Watch watch = sensor.observe("/plant/reading");
    watch.next();

    setContext(sensor, "{`level`:`guest`}");
    watch.next();

    // The earlier one's cancellation may arrive before or after it.
    List<Request> registrations = arrived.stream().filter(Request::isObserve).toList();
    assertThat(registrations.get(registrations.size() - 1).getOptions().getOthers())
        .anyMatch(it -> new String(it.getValue(), UTF_8).equals("guest"));
    await().until(() -> reading.getObserverCount() == 1);
  }

  @Test
  void pastTheLimitOfObserversADeviceGetsOnePlainResponse() throws Exception {
    site.configure(route.formatted(", observers: 1"));

    assertThat(site.sensor("").observe("/plant/reading").next().isNotification()).isTrue();
    assertThat(site.sensor("").observe("/plant/reading").next().isNotification()).isFalse();
  }

  @Test
  void oneDeviceCannotTakeEveryObservation() throws Exception {
    Sensor greedy = site.sensor("");
    for (int i = 0; i <= 16; i++) {
      assertThat(greedy.observe("/plant/reading?" + i).next().isNotification()).isEqualTo(i < 16);
    }
    assertThat(site.sensor("").observe("/plant/reading").next().isNotification()).isTrue();
  }

  @Test
  void theSecondHalfOfTheObservationsIsForDevicesThatHaveNone() throws Exception {
    site.configure(route.formatted(", observers: 4"));
    Sensor greedy = site.sensor("");
    for (int i = 0; i < 3; i++) {
      assertThat(greedy.observe("/plant/reading?" + i).next().isNotification()).isEqualTo(i < 2);
    }
    assertThat(site.sensor("").observe("/plant/reading").next().isNotification()).isTrue();
  }

  @Test
  void aSilentUpstreamTimesOut() throws Exception {
    try (DatagramSocket silent = new DatagramSocket(Site.ANY_PORT)) {
      site.configure(
          "routes: [{path: /plant, timeout: 200ms, to: 'coap://127.0.0.1:"
              + silent.getLocalPort()
              + "'}]");
      Sensor sensor = site.sensor("");

      assertThat(sensor.send(Code.POST, "/plant", "").getCode())
          .isEqualTo(ResponseCode.GATEWAY_TIMEOUT);
      assertThat(sensor.observe("/plant").next().getCode()).isEqualTo(ResponseCode.GATEWAY_TIMEOUT);
    }
  }

  @Test
  void aSilentUpstreamGetsOnlyCopiesOfOneMessage() throws Exception {
    try (DatagramSocket silent = new DatagramSocket(Site.ANY_PORT)) {
      site.configure(
          "routes: [{path: /plant, to: 'coap://127.0.0.1:" + silent.getLocalPort() + "'}]");
      silent.setSoTimeout((int) Sensor.PATIENCE.toMillis());
      Sensor sensor = site.sensor("");
      Request request = sensor.start(sensor.request(Code.POST, "/plant", "21.5"));
      DatagramPacket first = new DatagramPacket(new byte[1024], 1024);
      DatagramPacket second = new DatagramPacket(new byte[1024], 1024);
      silent.receive(first);
      silent.receive(second);
      assertThat(second.getData()).isEqualTo(first.getData());
      assertThat(second.getPort()).isEqualTo(first.getPort());

      byte[] reset = {0x70, 0, first.getData()[2], first.getData()[3]};
      silent.send(new DatagramPacket(reset, reset.length, first.getSocketAddress()));

      assertThat(Sensor.responseTo(request).getCode()).isEqualTo(ResponseCode.BAD_GATEWAY);
    }
  }

  private void publish(String next) {
    value = next;
    reading.changed();
  }
}
