package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StringOptionDefinition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HttpRouteTest extends SiteCase {
  static final String UUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
  private static final String ROUTE =
      "routes: [{path: /readings, to: 'SERVICE/api/readings?tenant=7', headers: {X-Key: k1}}]";

  @Test
  void aRequestArrivesWithTheGatewaysWordOnWhoSentIt() throws Exception {
    site.configure(ROUTE);
    site.handler =
        it ->
            Site.respond(
                it,
                201,
                "{}",
                "Content-Type",
                "application/json",
                "Location",
                "/api/readings/42",
                "ETag",
                "\"0a0b\"");
    Sensor sensor = site.sensor(",`owner`:`Zoë: X`");
    Request request = sensor.request(Code.POST, "/readings/room%201", "21.5");
    request
        .getOptions()
        .setContentFormat(MediaTypeRegistry.APPLICATION_SENML_JSON)
        .addUriQuery("a=b&c=d")
        .setUriHost("elsewhere")
        .addIfMatch(new byte[] {9});
    request.getOptions().addOption(new StringOptionDefinition(65_010, "level").create("admin"));

    Response response = sensor.send(request);

    Site.Seen seen = site.seen.get(0);
    assertThat(seen.method() + " " + seen.uri() + " " + seen.body())
        .isEqualTo("POST /api/readings/room%201?tenant=7&a=b%26c%3Dd 21.5");
    assertThat(
            Stream.of(
                    "Prisec-Device",
                    "Prisec-Owner",
                    "Prisec-Level",
                    "Prisec-Environment",
                    "X-Key",
                    "Content-Type",
                    "If-Match")
                .flatMap(it -> seen.headers().get(it).stream()))
        .containsExactly(
            sensor.id(),
            "Zo%C3%AB%3A%20X",
            "basic",
            "private",
            "k1",
            "application/senml+json",
            "\"09\"");
    assertThat(seen.headers().getFirst("Host")).startsWith("127.0.0.1:");
    assertThat(response.getCode()).isEqualTo(ResponseCode.CREATED);
    assertThat(response.getOptions().getLocationPath()).containsExactly("readings", "42");
    assertThat(response.getOptions().getContentFormat())
        .isEqualTo(MediaTypeRegistry.APPLICATION_JSON);
    assertThat(response.getOptions().getETags()).containsExactly(new byte[] {10, 11});
  }

  @Test
  void largeBodiesGoBothWaysInOneCall() throws Exception {
    site.configure(ROUTE);
    String large =
        IntStream.range(0, 4000).mapToObj(Integer::toString).collect(Collectors.joining(" "));
    site.handler = it -> Site.respond(it, 200, large + "!");

    assertThat(site.sensor("").send(Code.POST, "/readings", large).getPayloadString())
        .isEqualTo(large + "!");
    assertThat(site.seen).extracting(Site.Seen::body).containsExactly(large);
  }

  @Test
  void eachUnsafeRequestHasAKeyOfItsOwnAndASafeOneHasNone() throws Exception {
    site.configure(ROUTE);
    for (Sensor sensor : List.of(site.sensor(""), site.sensor("", it -> it.withoutGrants()))) {
      for (Code method : List.of(Code.POST, Code.POST, Code.PUT, Code.DELETE, Code.GET)) {
        Request request = sensor.request(method, "/readings", "");
        request.getOptions().addOption(new StringOptionDefinition(65_022, "key").create("chosen"));
        sensor.send(request);
      }
    }

    assertThat(site.seen)
        .filteredOn(it -> !it.method().equals("GET"))
        .flatMap(it -> it.headers().get("Idempotency-Key"))
        .hasSize(8)
        .doesNotHaveDuplicates()
        .allMatch(key -> key.toString().matches('"' + UUID + '"'));
    assertThat(site.seen)
        .filteredOn(it -> !it.headers().containsKey("Idempotency-Key"))
        .map(Site.Seen::method)
        .containsExactly("GET", "GET");
  }

  @Test
  void theUpstreamIsToldWhenTheRequestArrived() throws Exception {
    site.configure(ROUTE);
    Sensor sensor = site.sensor("");
    Instant before = Instant.now().minusMillis(5);

    sensor.send(Code.POST, "/readings", "21.5");

    assertThat(Instant.parse(site.seen.get(0).headers().getFirst("Prisec-Received")))
        .isBetween(before, Instant.now());
  }

  @ParameterizedTest
  @EnumSource(names = {"POST", "PUT", "PATCH", "DELETE"})
  void anUnsafeRequestIsSentOnceEvenIfTheUpstreamHangsUp(Code method) throws Exception {
    site.configure(ROUTE);
    Sensor sensor = site.sensor("");
    sensor.send(Code.POST, "/readings", "warms the connection");
    CountDownLatch retransmitted = new CountDownLatch(1);
    site.handler = it -> hold(retransmitted, it::close);
    Request request = sensor.request(method, "/readings/once", "");
    request.addMessageObserver(
        new MessageObserverAdapter() {
          @Override
          public void onAcknowledgement() {
            retransmitted.countDown();
          }
        });

    assertThat(sensor.send(request).getCode()).isEqualTo(ResponseCode.BAD_GATEWAY);
    assertThat(site.seen).map(it -> it.uri().getPath()).containsOnlyOnce("/api/readings/once");
  }

  @Test
  void aStalledUpstreamTimesOutAndHoldsUpNoOtherRoute() throws Exception {
    site.configure(
        "routes: [{path: /slow, to: SERVICE/slow, concurrency: 1, timeout: 60s}, {path: /drip, to: SERVICE/drip, timeout: 300ms}, {path: /fast, to: SERVICE/fast}]");
    CountDownLatch release = new CountDownLatch(1);
    site.handler =
        it -> {
          switch (it.getRequestURI().getPath()) {
            case "/fast" -> Site.respond(it, 200, "fast");
            case "/drip" -> it.sendResponseHeaders(200, 100);
            default -> hold(release, () -> Site.respond(it, 200, "slow"));
          }
        };
    Sensor sensor = site.sensor("");
    sensor.echo();
    List<Request> stalled =
        IntStream.range(0, 6)
            .mapToObj(i -> sensor.start(sensor.request(Code.POST, "/slow/" + i, "")))
            .toList();
    await().until(() -> stalled.stream().anyMatch(it -> it.getResponse() != null));

    assertThat(sensor.send(Code.GET, "/fast", "").getPayloadString()).isEqualTo("fast");
    assertThat(sensor.send(Code.GET, "/drip", "").getCode())
        .isEqualTo(ResponseCode.GATEWAY_TIMEOUT);
    assertThat(site.seen).filteredOn(it -> it.uri().getPath().startsWith("/slow")).hasSize(1);
    release.countDown();
    List<ResponseCode> codes = new ArrayList<>();
    for (Request request : stalled) {
      codes.add(Sensor.responseTo(request).getCode());
    }
    assertThat(codes)
        .containsOnlyOnce(ResponseCode.TOO_MANY_REQUESTS)
        .containsOnly(ResponseCode.CHANGED, ResponseCode.TOO_MANY_REQUESTS);
  }

  @Test
  void redirectsAndOversizedBodiesAreBadGatewaysAndTheOperatorLearnsWhy() throws Exception {
    site.configure(ROUTE);
    Sensor sensor = site.sensor("");
    site.handler = it -> Site.respond(it, 302, "", "Location", "/admin");
    assertThat(sensor.send(Code.GET, "/readings", "").getCode())
        .isEqualTo(ResponseCode.BAD_GATEWAY);
    awaitFinding(sensor, "answered 302");

    site.handler = it -> Site.respond(it, 200, "x".repeat(70_000));
    assertThat(sensor.send(Code.POST, "/readings", "").getCode())
        .isEqualTo(ResponseCode.BAD_GATEWAY);
    awaitFinding(sensor, "over 65536 bytes");
    assertThat(site.seen).hasSize(2);
  }

  @Test
  void aKeyInAnUpstreamsPathIsNotRecorded() throws Exception {
    site.configure("routes: [{path: /hook, to: SERVICE/webhook/k3y-in-path}]");
    site.handler = it -> Site.respond(it, 500, "");
    Sensor sensor = site.sensor("");

    sensor.send(Code.POST, "/hook", "");

    awaitFinding(sensor, "answered 5.00");
    assertThat(show(sensor).toString()).doesNotContain("k3y-in-path");
  }

  @Test
  void onlyNamedDevicesGroupsAndMethodsPassWhateverTheLevel() throws Exception {
    Sensor named = site.sensor("");
    Sensor member = site.sensor(",`groups`:[`doors`]");
    Sensor other = site.sensor("");
    setContext(other, "{`level`:`admin`}");
    site.configure(
        "routes: [{path: /a, to: SERVICE/open}, {path: /a/lock, to: SERVICE/lock, methods: PUT, groups: doors, devices: "
            + named.id()
            + "}]");

    assertThat(named.send(Code.PUT, "/a/lock", "").isSuccess()).isTrue();
    assertThat(member.send(Code.PUT, "/a/lock/1", "").isSuccess()).isTrue();
    assertThat(member.send(Code.GET, "/a/lock", "").getCode())
        .isEqualTo(ResponseCode.METHOD_NOT_ALLOWED);
    assertThat(other.send(Code.PUT, "/a/lock", "").getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(other.send(Code.GET, "/b", "").getCode()).isEqualTo(ResponseCode.NOT_FOUND);
    Request climbing = other.request(Code.PUT, "/a", "");
    climbing.getOptions().addUriPath("..").addUriPath("lock");
    assertThat(other.send(climbing).getCode()).isEqualTo(ResponseCode.BAD_REQUEST);
    assertThat(other.send(Code.GET, "/.well-known/core", "").getPayloadString())
        .isEqualTo("</inbox>;obs,</commands>;obs,</echo>,</a>");
    assertThat(site.seen).extracting(it -> it.uri().toString()).containsExactly("/lock", "/lock/1");
  }

  @Test
  void observingAnHttpRouteGivesOnePlainResponse() throws Exception {
    site.configure(ROUTE);

    Response response = site.sensor("").observe("/readings").next();

    assertThat(response.getPayloadString()).isEqualTo("ok");
    assertThat(response.isNotification()).isFalse();
  }

  @Test
  void httpsTrustsOnlyTheRoutesCertificates() throws Exception {
    Certificates own = Certificates.in(site.home.root().resolve("upstream"));
    HttpsServer server = HttpsServer.create(Site.ANY_PORT, 0);
    server.setHttpsConfigurator(new HttpsConfigurator(own.context()));
    server.createContext("/", site::serve);
    server.start();
    site.clients.add(() -> server.stop(0));
    String url = "'https://127.0.0.1:" + server.getAddress().getPort() + "'";
    site.configure(
        "routes: [{path: /a, to: "
            + url
            + ", certificates: upstream/cert.pem}, {path: /b, to: "
            + url
            + "}]");
    Sensor sensor = site.sensor("");

    assertThat(sensor.send(Code.GET, "/a", "").getPayloadString()).isEqualTo("ok");
    assertThat(sensor.send(Code.GET, "/b", "").getCode()).isEqualTo(ResponseCode.BAD_GATEWAY);
    assertThat(site.seen).hasSize(1);
  }

  interface Step {
    void run() throws IOException;
  }

  static void hold(CountDownLatch until, Step then) throws IOException {
    try {
      until.await(Sensor.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    then.run();
  }
}
