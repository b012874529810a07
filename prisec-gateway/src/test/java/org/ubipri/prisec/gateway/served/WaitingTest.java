package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Something changes while a request waits in a queue, behind one that the upstream holds. */
@ParameterizedClass
@EnumSource(WaitingTest.Kind.class)
class WaitingTest extends SiteCase {
  enum Kind {
    HTTP,
    COAP,
    OBSERVATION,
    LOCATION
  }

  private final CompletableFuture<Void> release = new CompletableFuture<>();

  /** The device, level and cipher of each request that has reached an upstream. */
  private final List<String> arrived = new CopyOnWriteArrayList<>();

  @Parameter Kind kind;
  private CoapServer upstream;
  private String settings;
  private Sensor sensor;
  private Request waiting;

  @BeforeEach
  void queueARequest() throws Exception {
    site.handler =
        it -> {
          List<String> names = List.of("Prisec-Device", "Prisec-Level", "Prisec-Cipher");
          arrived.add(
              String.join(" ", names.stream().map(it.getRequestHeaders()::getFirst).toList()));
          if (!it.getRequestURI().getPath().startsWith("/other")) {
            release.join();
          }
          Site.respond(it, 200, "");
        };
    upstream = Site.coapUpstream(new Holding());
    int port = upstream.getEndpoints().get(0).getAddress().getPort();
    settings =
        switch (kind) {
          case HTTP -> "routes: [{path: /r, groups: a, to: SERVICE, %s}]";
          case LOCATION -> "ubipri: {url: SERVICE, tokens: {ana: hers}, %s}";
          default -> "routes: [{path: /r, groups: a, to: 'coap://127.0.0.1:" + port + "/r', %s}]";
        };
    site.configure(settings.formatted("concurrency: 1, timeout: 60s"));
    start(site.sensor(",`groups`:[`a`],`owner`:`ana`"));
    await().until(() -> !arrived.isEmpty());
    sensor = site.sensor(",`groups`:[`a`],`owner`:`ana`");
    waiting = start(sensor);
    awaitUnderWay(2);
  }

  @AfterEach
  void stopTheUpstream() {
    letGo();
    upstream.destroy();
  }

  @Test
  void aDeviceThatIsBlockedMeanwhileIsRefused() throws Exception {
    setContext(sensor, "{`level`:`blocked`}");

    assertRefused(ResponseCode.FORBIDDEN);
  }

  @Test
  void aDeviceThatLosesItsRightToTheRouteIsRefused() throws Exception {
    site.api("PATCH", "/devices/" + sensor.id(), "{`groups`:[],`owner`:`rui`}").expect(200);

    assertRefused(ResponseCode.FORBIDDEN);
  }

  @Test
  void aRouteThatIsRemovedForwardsNoMore() throws Exception {
    site.configure("");

    assertRefused(
        kind == Kind.OBSERVATION ? ResponseCode.SERVICE_UNAVAILABLE : ResponseCode.NOT_FOUND);
  }

  @Test
  void aRouteThatIsChangedForwardsToItsNewUpstreamAlone() throws Exception {
    site.configure(
        "routes: [{path: /r, to: SERVICE/other}]\nubipri: {url: SERVICE/other, token: t}");
    if (kind == Kind.OBSERVATION) {
      assertRefused(ResponseCode.SERVICE_UNAVAILABLE);
      return;
    }
    letGo();

    assertThat(Sensor.responseTo(waiting).isSuccess()).isTrue();
    assertThat(forwarded()).hasSize(1);
    assertThat(site.seen.get(site.seen.size() - 1).uri().getPath()).startsWith("/other");
  }

  @ParameterizedTest
  @CsvSource({"DELETE, '', 204", "POST, /rotate, 200"})
  void aSecretThatHasEndedRunsNothing(String method, String path, int status) {
    site.api(method, "/devices/" + sensor.id() + path, null).expect(status);
    letGo();

    assertThat(forwarded()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"guest, AES-128-GCM", "admin, AES-256-GCM"})
  void itRunsOnceAtTheLevelAndAboveTheFloorThatHoldThen(String level, String cipher)
      throws Exception {
    setContext(sensor, "{`level`:`" + level + "`}");
    letGo();

    assertThat(Sensor.responseTo(waiting).isSuccess()).isTrue();
    assertThat(forwarded()).containsExactly(String.join(" ", sensor.id(), level, cipher));
  }

  private Request start(Sensor from) {
    return from.start(
        switch (kind) {
          case LOCATION -> from.request(Code.PUT, "/user/location", "{\"environmentId\":3}");
          case OBSERVATION -> Request.newGet().setURI(from.gateway() + "/r").setObserve();
          default -> from.request(Code.POST, "/r", "21.5");
        });
  }

  private void assertRefused(ResponseCode code) throws InterruptedException {
    letGo();
    assertThat(Sensor.responseTo(waiting).getCode()).isEqualTo(code);
    assertThat(forwarded()).isEmpty();
  }

  private void letGo() {
    release.complete(null);
    awaitUnderWay(0);
  }

  private List<String> forwarded() {
    return arrived.stream().filter(it -> it.startsWith(sensor.id() + " ")).toList();
  }

  private void awaitUnderWay(int count) {
    String line = "prisec_gateway_forwarding " + count + ".0";
    await()
        .until(
            () ->
                site.call("GET", "/metrics", null, "text/plain", site.token).text().contains(line));
  }

  private final class Holding extends CoapResource {
    Holding() {
      super("r");
    }

    @Override
    public void handleRequest(Exchange exchange) {
      List<String> told =
          exchange.getRequest().getOptions().getOthers().stream()
              .filter(it -> List.of(65_002, 65_010, 65_018).contains(it.getNumber()))
              .map(it -> new String(it.getValue(), UTF_8))
              .toList();
      arrived.add(String.join(" ", told));
      var unused = release.thenRun(() -> new CoapExchange(exchange).respond(ResponseCode.CONTENT));
    }
  }
}
