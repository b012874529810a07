package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ServerSocket;
import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.TestDatabase;
import tools.jackson.databind.JsonNode;

@Tag("store")
class QueueTest extends SiteCase {
  private static final AtomicInteger ROUTES = new AtomicInteger();

  /** A path of its own, since the gateway and its queues outlive a test. */
  private final String path = "/q" + ROUTES.incrementAndGet();

  private final List<String> delivered = new CopyOnWriteArrayList<>();
  private volatile Function<String, Integer> status = body -> 204;
  private Sensor sensor;

  private void route(String queue) throws IOException {
    site.configure(
        "limits: {device-rate: unlimited}\nroutes: [{path: %s, to: SERVICE/in, queue: {%s}}]"
            .formatted(path, queue));
  }

  @BeforeEach
  void startAService() throws IOException {
    site.handler =
        exchange -> {
          String body =
              site.seen.stream()
                  .filter(it -> it.headers().equals(exchange.getRequestHeaders()))
                  .findAny()
                  .orElseThrow()
                  .body();
          int answer = status.apply(body);
          if (answer == 204) {
            delivered.add(body);
          }
          Site.respond(exchange, answer, "");
        };
    route("");
    sensor = site.sensor(",`owner`:`ana`");
  }

  @AfterEach
  void leaveNothingQueued() {
    site.api("DELETE", "/devices/" + sensor.id(), null);
  }

  private void post(Sensor from, String... readings) throws InterruptedException {
    for (String reading : readings) {
      assertThat(from.send(Code.POST, path, reading).getCode()).isEqualTo(ResponseCode.CHANGED);
    }
  }

  private JsonNode queue() {
    return site.api("GET", "/queues", null)
        .expect(200)
        .json()
        .valueStream()
        .filter(it -> it.get("route").asString().equals(path))
        .findAny()
        .orElseThrow();
  }

  private void awaitCounts(int waiting, int setAside) {
    await()
        .untilAsserted(
            () -> {
              JsonNode queue = queue();
              assertThat(List.of(queue.get("waiting").asInt(), queue.get("setAside").asInt()))
                  .containsExactly(waiting, setAside);
            });
  }

  private JsonNode setAside() {
    return site.api("GET", "/queues/set-aside?route=" + path, null).expect(200).json().get("items");
  }

  private String metrics() {
    return site.call("GET", "/metrics", null, "text/plain", site.token).expect(200).text();
  }

  @Test
  void messagesOutlastAnOutageAndArriveInOrderAsTheyWereReceived() throws Exception {
    status = body -> 503;
    Request put = sensor.request(Code.PUT, path + "/room?unit=C", "1");
    put.getOptions().setContentFormat(MediaTypeRegistry.APPLICATION_JSON);
    assertThat(sensor.send(put).getCode()).isEqualTo(ResponseCode.CHANGED);
    post(sensor, "2", "3");
    Instant accepted = Instant.now();
    setContext(sensor, "{`level`:`admin`}");
    await()
        .untilAsserted(
            () -> assertThat(queue().get("problem").toString()).contains("answered 5.03"));
    await()
        .untilAsserted(
            () ->
                assertThat(metrics())
                    .contains("prisec_gateway_queue_waiting{route=\"" + path + "\"} 3"));
    assertThat(metrics())
        .containsPattern(
            "prisec_gateway_queue_age_seconds\\{route=\"" + path + "\"} (0\\.0*)?[1-9]");

    status = body -> 204;
    awaitCounts(0, 0);

    assertThat(delivered).containsExactly("1", "2", "3");
    List<Site.Seen> tries = site.seen.stream().filter(it -> it.body().equals("1")).toList();
    assertThat(tries)
        .hasSizeGreaterThan(1)
        .map(Site.Seen::headers)
        .containsOnly(tries.get(0).headers());
    Site.Seen first = tries.get(0);
    assertThat(first.method() + " " + first.uri()).isEqualTo("PUT /in/room?unit=C");
    assertThat(
            Stream.of("Content-Type", "Prisec-Device", "Prisec-Owner", "Prisec-Level")
                .map(first.headers()::getFirst))
        .containsExactly("application/json", sensor.id(), "ana", "basic");
    assertThat(site.seen)
        .allMatch(it -> Instant.parse(it.headers().getFirst("Prisec-Received")).isBefore(accepted));
    assertThat(site.seen.stream().map(it -> it.headers().getFirst("Idempotency-Key")).distinct())
        .hasSize(3);
    assertThat(queue().get("bytes").asLong()).isZero();
  }

  @Test
  void aDeviceWhoseMessageKeepsFailingHoldsUpNoOther() throws Exception {
    status = body -> body.equals("bad") ? 500 : 204;
    post(sensor, "bad", "behind");
    post(site.sensor(""), "other");

    awaitCounts(2, 0);
    assertThat(delivered).containsExactly("other");
  }

  @ParameterizedTest
  @ValueSource(ints = {401, 408, 429})
  void anErrorThatBlamesNoMessageIsTriedAgain(int first) throws Exception {
    status = body -> site.seen.size() == 1 ? first : 204;
    post(sensor, "x");

    await().until(() -> delivered.contains("x"));
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 201, 301, 303, 307, 400})
  void theStatusDecidesHoweverLongTheReplyIs(int answer) throws Exception {
    site.handler = exchange -> Site.respond(exchange, answer, "x".repeat(2_000_000));
    post(sensor, "1", "2");

    awaitCounts(0, answer >= 300 ? 2 : 0);
    assertThat(site.seen).extracting(it -> it.body()).containsExactly("1", "2");
  }

  @ParameterizedTest
  @CsvSource({"CHANGED, 1", "CHANGED, 3000", "BAD_REQUEST, 1"})
  void theCodeDecidesHoweverLongACoapResponseIs(ResponseCode code, int length) throws Exception {
    CoapServer upstream =
        Site.coapUpstream(
            new CoapResource("in") {
              @Override
              public void handlePOST(CoapExchange exchange) {
                delivered.add(exchange.getRequestText());
                exchange.respond(code, "x".repeat(delivered.size() == 2 ? 1 : 200_000));
              }
            });
    try {
      site.configure(
          "routes: {path: %s, to: 'coap://127.0.0.1:%d/in', queue: {}}"
              .formatted(path, upstream.getEndpoints().get(0).getAddress().getPort()));
      String[] readings = {"1".repeat(length), "2".repeat(length), "3".repeat(length)};
      post(sensor, readings);

      awaitCounts(0, code.isSuccess() ? 0 : 3);
      assertThat(delivered).containsExactly(readings);
    } finally {
      upstream.destroy();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"http", "coap", "mqtt"})
  void aDeviceThatLacksTheOwnerForTheUrlIsRefusedAtOnce(String scheme) throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 1, Site.ANY_PORT.getAddress())) {
      site.configure(
          "routes: {path: %s, to: '%s://127.0.0.1:%d/{owner}', queue: {}}"
              .formatted(path, scheme, silent.getLocalPort()));

      Response response = site.sensor("").send(Code.POST, path, "x");

      assertThat(response.getCode()).isEqualTo(ResponseCode.FORBIDDEN);
      assertThat(response.getPayloadString()).contains("needs an owner");
      assertThat(queue().get("bytes").asLong()).isZero();
    }
  }

  @Test
  void refusedMessagesAreSetAsideForTheOperator() throws Exception {
    status = body -> body.startsWith("bad") ? 422 : 204;
    post(sensor, "1", "bad 2", "bad 3", "bad 4", "5");
    awaitCounts(0, 3);
    assertThat(delivered).containsExactly("1", "5");
    JsonNode second = setAside().get(1);
    assertThat(second.get("device").asString()).isEqualTo(sensor.id());
    assertThat(second.get("cause").asString()).contains("answered 4.22");

    site.api("DELETE", "/queues/set-aside", null).expect(400);
    site.api("DELETE", "/queues/set-aside?id=" + second.get("id"), null).expect(200);
    site.api("DELETE", "/queues/set-aside?id=" + second.get("id"), null).expect(404);
    status = body -> 204;
    assertThat(
            site.api("POST", "/queues/set-aside/retry?device=" + sensor.id(), null)
                .expect(200)
                .text())
        .contains("2");

    awaitCounts(0, 0);
    assertThat(delivered).containsExactly("1", "5", "bad 2", "bad 4");
    assertThat(site.api("GET", "/audit?kind=admin&limit=2", null).text())
        .contains("Retried 2 messages", "Dropped message");
  }

  @Test
  void anExpiredMessageIsSetAsideThoughItsRouteHasGone() throws Exception {
    route("max-age: 1s");
    status = body -> 503;
    post(sensor, "old");
    site.configure("");

    awaitCounts(0, 1);
    assertThat(queue().get("maxBytes").isNull()).isTrue();
    assertThat(setAside().get(0).get("cause").asString()).contains("max-age");

    route("");
    status = body -> 204;
    site.api("POST", "/queues/set-aside/retry?route=" + path, null).expect(200);
    await().until(() -> delivered.contains("old"));
  }

  @Test
  void aDeviceThatHasItsShareIsToldToWaitAndLosesNothing() throws Exception {
    route("max-size: 1MiB");
    status = body -> 503;
    String filler = "x".repeat(60_000);
    List<String> accepted = new ArrayList<>();
    Response response = sensor.send(Code.POST, path, 0 + filler);
    while (response.isSuccess()) {
      accepted.add(accepted.size() + filler);
      response = sensor.send(Code.POST, path, accepted.size() + filler);
    }

    assertThat(accepted).hasSize(9);
    assertThat(response.getCode()).isEqualTo(ResponseCode.SERVICE_UNAVAILABLE);
    assertThat(response.getOptions().getMaxAge()).isEqualTo(30);
    post(site.sensor(""), "quiet");
    status = body -> 204;
    awaitCounts(0, 0);
    assertThat(delivered).contains("quiet").filteredOn(it -> it.endsWith("x")).isEqualTo(accepted);
  }

  @Test
  void whatCouldNeverBeDeliveredIsRefusedAtOnceAndAGetIsForwarded() throws Exception {
    Request conditional = sensor.request(Code.PUT, path, "x");
    conditional.getOptions().setIfNoneMatch(true);
    status = body -> 404;

    assertThat(sensor.send(conditional).getCode()).isEqualTo(ResponseCode.BAD_REQUEST);
    assertThat(sensor.send(Code.POST, path + "/a;b", "x").getCode())
        .isEqualTo(ResponseCode.BAD_REQUEST);
    assertThat(sensor.send(new Request(Code.GET).setURI(sensor.gateway() + path)).getCode())
        .isEqualTo(ResponseCode.NOT_FOUND);
    assertThat(queue().get("bytes").asLong()).isZero();
  }

  @Test
  void nothingIsAcknowledgedBeforeItIsCommitted() throws Exception {
    post(sensor, "1");
    Request waiting;
    try (Connection importer = TestDatabase.holdWriteLock(site.home)) {
      waiting = sensor.start(sensor.request(Code.POST, path, "2"));
      await().until(waiting::isAcknowledged);
      assertThat(waiting.getResponse()).isNull();
      importer.rollback();
    }

    assertThat(Sensor.responseTo(waiting).getCode()).isEqualTo(ResponseCode.CHANGED);
    await().untilAsserted(() -> assertThat(delivered).containsExactly("1", "2"));
  }
}
