package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.ubipri.prisec.gateway.served.Orders.shownIn;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.elements.config.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.gateway.TestDatabase;
import tools.jackson.databind.JsonNode;

/** Commands that a device reads at {@code /commands}. */
@Tag("store")
class FetchedCommandsTest extends SiteCase {
  private Sensor door;
  private Orders orders;

  @BeforeEach
  void enrol() throws IOException {
    door = site.sensor("");
    orders = new Orders(site, door.id());
  }

  private Response fetch() throws InterruptedException {
    return door.send(Code.GET, "/commands", null);
  }

  private ResponseCode confirm(String suffix, String result) throws InterruptedException {
    return door.send(Code.POST, "/commands/" + suffix, result).getCode();
  }

  @Test
  void aDeviceGetsEachInOrderUntilItConfirmsAndTheFirstResultStands() throws Exception {
    assertThat(shownIn(fetch())).isEmpty();
    JsonNode created = orders.post("?ttl=30s", "unlock").expect(201).json();
    String unlock = created.get("id").asString();
    String ring = site.api("POST", orders.path(), "{`ring`:2}").json().get("id").asString();
    assertThat(created.get("state").asString()).isEqualTo("queued");
    assertThat(unlock).matches("[0-9a-f]{16}").isLessThan(ring);

    Response first = fetch();
    assertThat(shownIn(first)).isEqualTo(unlock + " unlock").isEqualTo(shownIn(fetch()));
    assertThat(first.getOptions().getMaxAge()).isBetween(1L, 29L);
    assertThat(first.getOptions().getContentFormat()).isEqualTo(MediaTypeRegistry.TEXT_PLAIN);
    assertThat(orders.stateOf(unlock)).isEqualTo("delivered");
    assertThat(orders.stateOf(ring)).isEqualTo("queued");

    assertThat(confirm(unlock, "open")).isEqualTo(ResponseCode.CHANGED);
    assertThat(confirm(unlock + "?failed", "jammed")).isEqualTo(ResponseCode.CHANGED);
    assertThat(orders.stateOf(unlock)).isEqualTo("confirmed");
    assertThat(orders.get(unlock).get("result").asString()).isEqualTo("open");

    assertThat(fetch().getOptions().getContentFormat())
        .isEqualTo(MediaTypeRegistry.APPLICATION_JSON);
    door.send(
        door.request(Code.POST, "/commands/" + ring + "?failed", "").setPayload(new byte[] {-1}));
    assertThat(orders.stateOf(ring)).isEqualTo("failed");
    assertThat(orders.get(ring).get("result").isNull()).isTrue();
    assertThat(orders.get(ring).get("resultBase64").asString()).isEqualTo("/w==");
    assertThat(shownIn(fetch())).isEmpty();

    assertThat(site.api("GET", "/audit?device=" + door.id(), null).text())
        .contains("Queued command " + unlock + ", 6 bytes", "Command " + ring + ": failed")
        .doesNotContain("unlock");
    assertThat(site.call("GET", "/metrics", null, "text/plain", site.token).text())
        .containsPattern("prisec_gateway_commands_ended_total\\{state=\"failed\"} [1-9]")
        .contains("# HELP prisec_gateway_commands_open Commands");
  }

  @Test
  void anObserverHearsOfEachOldestOnceAsOthersAreConfirmedCancelledOrExpire() throws Exception {
    Sensor.Watch watch = door.observe("/commands");
    assertThat(shownIn(watch.next())).isEmpty();
    String one = orders.send("", "one");
    assertThat(shownIn(watch.next())).isEqualTo(one + " one");
    String two = orders.send("", "two");
    String missed = orders.send("?ttl=1ms", "missed");
    String big = "x".repeat(5000);
    String three = orders.send("", big);

    confirm(one, "");
    assertThat(shownIn(watch.next())).isEqualTo(two + " two");
    orders.cancel(two).expect(200);
    assertThat(shownIn(watch.next())).isEqualTo(three + " " + big);
    confirm(three, big);
    assertThat(shownIn(watch.next())).isEmpty();
    String brief = orders.send("?ttl=1500ms", "brief");
    assertThat(shownIn(watch.next())).isEqualTo(brief + " brief");
    assertThat(shownIn(watch.next())).isEmpty();

    assertThat(orders.get(missed).get("deliveredAt").isNull()).isTrue();
    assertThat(Stream.of(one, two, missed, three, brief).map(orders::stateOf))
        .containsExactly("confirmed", "cancelled", "expired", "confirmed", "expired");
    orders.cancel(two).expect(200);
    orders.cancel(one).expect(409);
    JsonNode page = site.api("GET", orders.path() + "?state=expired&limit=1", null).json();
    assertThat(page.get("next").asString()).isEqualTo(brief);
    assertThat(site.api("GET", orders.path() + "?state=expired&after=" + brief, null).text())
        .contains(missed)
        .doesNotContain(brief, two);
  }

  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "It is the same on both")
  @SuppressWarnings("try") // The lock is only held.
  void aLostNotificationIsNotRepeatedAfterTheExpiryEvenIfTheDatabaseIsLocked() throws Exception {
    try (LossyLink link = new LossyLink(site)) {
      Sensor.Watch watch = door.at(link.address()).observe("/commands");
      watch.next();
      link.loses = true;
      orders.send("?ttl=1500ms", "unlock");
      await().until(() -> link.lost.get() > 0);

      try (Connection lock = TestDatabase.holdWriteLock(site.home)) {
        link.loses = false;
        assertThat(shownIn(watch.next())).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"false, ?ttl=1500ms", "false, ''", "true, ''"})
  void aRetransmittedGetDrawsNoReplyWhoseCommandHasEnded(boolean observes, String ttl)
      throws Exception {
    try (LossyLink link = new LossyLink(site)) {
      Sensor remote = door.at(link.address());
      remote.echo();
      link.sparedBytes = 200;
      link.loses = true;
      String unlock = orders.send(ttl, "unlock".repeat(50));
      Request get = remote.request(Code.GET, "/commands", null);
      remote.start(observes ? get.setObserve() : get);
      await().pollInterval(Duration.ofMillis(10)).until(() -> link.lost.get() > 0);

      if (ttl.isEmpty()) {
        orders.cancel(unlock).expect(200);
      }
      orders.awaitState(unlock, ttl.isEmpty() ? "cancelled" : "expired");
      link.loses = false;

      assertThat(shownIn(Sensor.responseTo(get))).isEmpty();
      get.cancel();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aLongCommandEndsBetweenTwoBlocks(int first) throws Exception {
    Configuration singleBlocks =
        Transport.defaultConfiguration().set(CoapConfig.MAX_RESOURCE_BODY_SIZE, 0);
    door = site.sensor("", it -> it.transport(Sensor.transport().withConfiguration(singleBlocks)));
    orders = new Orders(site, door.id());
    String unlock = orders.send("", "u".repeat(5000));
    String lock = orders.send("", "l".repeat(5000));
    assertThat(shownIn(block(first))).startsWith(unlock + " u");
    assertThat(shownIn(block(first + 1))).startsWith(unlock + " u");

    orders.cancel(unlock).expect(200);

    assertThat(shownIn(block(first + 2))).startsWith(lock + " l");
  }

  private Response block(int number) throws InterruptedException {
    Request get = door.request(Code.GET, "/commands", null);
    get.getOptions().setBlock2(2, false, number);
    return door.send(get);
  }

  @Test
  void aBlockedDeviceGetsNoneUntilItIsUnblocked() throws Exception {
    Sensor.Watch watch = door.observe("/commands");
    watch.next();
    setContext(door, "{`level`:`blocked`}");
    String unlock = orders.send("", "unlock");

    assertThat(watch.next().getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(fetch().getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(orders.stateOf(unlock)).isEqualTo("queued");

    site.api("POST", "/devices/" + door.id() + "/unblock", null).expect(200);
    assertThat(shownIn(fetch())).isEqualTo(unlock + " unlock");
  }

  @Test
  void noneGoesOutUnderTheFloor() throws Exception {
    Sensor stock = site.sensor(",`cipher`:`AES-128-GCM`", PrisecClient.Builder::withoutGrants);
    Orders its = new Orders(site, stock.id());
    Sensor.Watch watch = stock.observe("/commands");
    assertThat(shownIn(watch.next())).isEmpty();

    setContext(stock, "{`environment`:`public`}");
    String unlock = its.send("", "unlock");

    assertThat(watch.next().getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(stock.send(Code.GET, "/commands", null).getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(its.stateOf(unlock)).isEqualTo("queued");
  }

  @Test
  void aDeviceConfirmsOnlyItsOwnCommandsAndOnlyAsDescribed() throws Exception {
    Orders others = new Orders(site, site.sensor("").id());
    String foreign = others.send("", "unlock");
    String own = orders.send("", "unlock");

    for (String unknown : List.of(foreign, "ffffffffffffffff", "door", own + "0", own + "/x")) {
      assertThat(confirm(unknown, "")).as(unknown).isEqualTo(ResponseCode.NOT_FOUND);
    }
    assertThat(confirm(own + "?fail", "")).isEqualTo(ResponseCode.BAD_REQUEST);
    assertThat(door.send(Code.POST, "/commands", "").getCode())
        .isEqualTo(ResponseCode.METHOD_NOT_ALLOWED);
    assertThat(List.of(others.stateOf(foreign), orders.stateOf(own))).containsOnly("queued");
    site.api("GET", orders.path() + "/" + foreign, null).expect(404);
  }

  @Test
  void aUsersOwnRouteKeepsPrecedence() throws Exception {
    site.configure("routes: [{path: /commands, to: 'SERVICE/mine'}]");
    String unlock = orders.send("", "unlock");

    assertThat(fetch().getPayloadString()).isEqualTo("ok");
    confirm(unlock, "");

    assertThat(site.seen).map(it -> it.uri().getPath()).containsExactly("/mine", "/mine/" + unlock);
    assertThat(orders.stateOf(unlock)).isEqualTo("queued");
  }

  @Test
  void aGroupGetsOneEachAndARepeatUnderItsKeyAddsNone() throws Exception {
    List<Sensor> lights =
        List.of(site.sensor(",`groups`:[`hall lights`]"), site.sensor(",`groups`:[`hall lights`]"));
    HttpRequest request =
        HttpRequest.newBuilder(
                URI.create(site.gateway.adminAddress() + "/api/v1/groups/hall%20lights/commands"))
            .header("Authorization", "Bearer " + site.token)
            .header("Idempotency-Key", "dusk")
            .POST(HttpRequest.BodyPublishers.ofString("on"))
            .build();
    HttpClient http = HttpClient.newHttpClient();
    String reply = http.send(request, HttpResponse.BodyHandlers.ofString()).body();

    assertThat(http.send(request, HttpResponse.BodyHandlers.ofString()).body()).isEqualTo(reply);
    for (Sensor light : lights) {
      String shown = shownIn(light.send(Code.GET, "/commands", null));
      assertThat(shown).endsWith(" on");
      assertThat(reply).contains(shown.substring(0, 16));
    }
    assertThat(shownIn(fetch())).isEmpty();
  }

  @Test
  void badInputNamesItsCauseAndQueuesNothing() {
    Map.of(
            "?ttl=soon", "not a length of time",
            "?ttl=31d", "at most 30d",
            "?method=PUT", "both a method and a path",
            "?method=SET&path=/a", "Unknown method",
            "?method=GET&path=/a", "takes no payload",
            "?method=PUT&path=//elsewhere/a", "one slash",
            "?method=PUT&path=/a%20b", "Illegal character",
            "?method=PUT&path=/x/../.well-known/prisec", "belongs to the protocol")
        .forEach(
            (query, cause) ->
                assertThat(orders.post(query, "x").expect(400).text()).contains(cause));
    orders.post("", "x".repeat(65_537)).expect(413);
    site.api("POST", "/devices/nobody/commands", "").expect(404);
    site.api("POST", "/groups/nobody/commands", "").expect(404);

    assertThat(site.api("GET", orders.path(), null).json().get("items")).isEmpty();
  }
}
