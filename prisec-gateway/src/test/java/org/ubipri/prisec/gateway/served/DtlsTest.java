package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.eclipse.californium.core.coap.CoAP.Code.GET;
import static org.eclipse.californium.core.coap.CoAP.Code.POST;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CHANGED;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.FORBIDDEN;
import static org.eclipse.californium.scandium.dtls.cipher.CipherSuite.TLS_PSK_WITH_AES_128_CCM;
import static org.eclipse.californium.scandium.dtls.cipher.CipherSuite.TLS_PSK_WITH_AES_128_CCM_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.NoResponseOption;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.option.OpaqueOptionDefinition;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.testkit.DtlsDevice;

/** A Scandium client at the gateway. */
class DtlsTest extends DtlsCase {
  @ParameterizedTest
  @ValueSource(strings = {"", ", queue: {}"})
  void anUpstreamIsToldTheSuiteAndWhatItCountsFor(String queue) throws Exception {
    site.configure("routes: [{path: /data, to: SERVICE/data" + queue + "}]");
    String id = enrol(SHORT_KEY);

    assertThat(connect(id, SHORT_KEY, STRONG).send(POST, "/data", "21.5").isSuccess()).isTrue();
    await().until(() -> site.seen.size() == 1);
    Site.Seen seen = site.seen.get(0);
    assertThat(seen.body()).isEqualTo("21.5");
    assertThat(
            Stream.of("Device", "Level", "Cipher", "Key-Bits")
                .map(it -> seen.headers().getFirst("Prisec-" + it)))
        .containsExactly(id, "basic", "TLS_PSK_WITH_AES_256_GCM_SHA384", "128");
  }

  @Test
  void aSessionCountsForTheLesserOfItsSuiteAndItsKey() throws Exception {
    String shortKeyed = enrol(SHORT_KEY);
    String longKeyed = enrol(LONG_KEY);
    List<DtlsDevice> weak =
        List.of(
            connect(shortKeyed, SHORT_KEY, STRONG),
            connect(longKeyed, LONG_KEY, TLS_PSK_WITH_AES_128_CCM_8));
    assertThat(connect(longKeyed, LONG_KEY, STRONG).send(POST, "/echo", "a").getCode())
        .isEqualTo(CHANGED);
    for (DtlsDevice device : weak) {
      assertThat(device.send(POST, "/echo", "a").getCode()).isEqualTo(CHANGED);
    }
    setContext(shortKeyed, PUBLIC);
    setContext(longKeyed, PUBLIC);

    for (DtlsDevice device : weak) {
      assertRefused(
          device.send(POST, "/echo", "a"),
          "The floor here is 192 key bits, and this session has 128.");
    }
    awaitFinding(shortKeyed, "only the 128 bits of its key");
    awaitFinding(longKeyed, "Have it offer AES-256");
    assertThat(site.api("GET", "/devices/" + longKeyed + "/cipher", null).expect(200).text())
        .contains("TLS_PSK_WITH_AES_128_CCM_8, has a key under 192 bits");
    assertThat(connect(longKeyed, LONG_KEY, STRONG).send(POST, "/echo", "a").getCode())
        .isEqualTo(CHANGED);

    site.api("PATCH", "/devices/" + shortKeyed, "{`acceptKeyBits`:128}").expect(200);
    assertThat(weak.get(0).send(POST, "/echo", "a").getCode()).isEqualTo(CHANGED);
  }

  @Test
  void aPolicysTagLengthAndItsDemandForConstantTimeHold(@TempDir Path folder) throws Exception {
    String id = enrol(LONG_KEY);
    DtlsDevice shortTag = connect(id, LONG_KEY, TLS_PSK_WITH_AES_128_CCM_8);
    DtlsDevice longTag = connect(id, LONG_KEY, TLS_PSK_WITH_AES_128_CCM);
    assertThat(shortTag.send(POST, "/echo", "a").getCode()).isEqualTo(CHANGED);

    usePolicy(folder.resolve("tags.json"), "`minTagBytes`:16");
    assertRefused(
        shortTag.send(POST, "/echo", "a"), "The policy does not allow TLS_PSK_WITH_AES_128_CCM_8.");
    assertThat(longTag.send(POST, "/echo", "a").getCode()).isEqualTo(CHANGED);
    usePolicy(folder.resolve("timing.json"), "`constantTime`:true");
    assertRefused(
        longTag.send(POST, "/echo", "a"), "The policy does not allow TLS_PSK_WITH_AES_128_CCM.");
    usePolicy(folder.resolve("list.json"), "`lastResort`:[]");
    assertRefused(
        longTag.send(POST, "/echo", "a"), "The policy does not allow TLS_PSK_WITH_AES_128_CCM.");
  }

  private void usePolicy(Path file, String member) throws IOException {
    String policy = "{`schemaVersion`:1,`name`:`own`,`extends`:`default-2026-12`," + member + "}";
    site.configure("policy: " + Files.writeString(file, policy.replace('`', '"')));
  }

  @Test
  void aCachedBlockAQuietObservationAndALateResponseMeetTheFloorAsItIsThen() throws Exception {
    site.configure(ROUTE);
    String id = enrol(SHORT_KEY);
    putInbox(id, "i".repeat(3000));
    DtlsDevice downloader = connect(id, SHORT_KEY, STRONG);
    assertThat(exchange(downloader, block("inbox", 0)).getPayloadSize()).isEqualTo(512);
    Sensor.Watch watch = observe(connect(id, SHORT_KEY, STRONG), "/commands");
    site.handler =
        exchange -> {
          setContext(id, PUBLIC);
          Site.respond(exchange, 200, "secret");
        };

    String why = "The floor here is 192 key bits, and this session has 128.";
    assertRefused(
        connect(id, SHORT_KEY, STRONG).send(POST, "/data", "a"), why + " The request has run.");
    assertRefused(exchange(downloader, block("inbox", 1)), why);
    assertRefused(watch.next(), why);
  }

  @Test
  void aBlockEndsTheSessionWithItsObservationsAndTheNextIsToldWhy() throws Exception {
    String id = enrol(LONG_KEY);
    DtlsDevice device = connect(id, LONG_KEY, STRONG);
    Sensor.Watch watch = observe(device, "/commands");
    setContext(id, BLOCKED);

    assertRefused(watch.next(), "The user is Blocked here.");
    assertThat(device.alert).succeedsWithin(Sensor.PATIENCE).isEqualTo("CLOSE_NOTIFY");
    assertRefused(device.send(POST, "/echo", "a"), "The user is Blocked here.");
    setContext(id, "{`level`:`basic`}");
    assertThat(device.send(POST, "/echo", "a").getCode()).isEqualTo(CHANGED);
  }

  @Test
  void aDeviceThatItsOwnReportBlocksKeepsItsSessionOnlyToLeave() throws Exception {
    try (MockUbipri ubipri = new MockUbipri()) {
      site.configure(
          "ubipri: {url: '%s', client: {id: prisec, secret: '%s'}, users: {ana: {name: ana, password: '%s'}}}"
              .formatted(ubipri.url(), MockUbipri.SECRET, MockUbipri.PASSWORD));
      String id = enrol(LONG_KEY);
      site.api("PATCH", "/devices/" + id, "{`owner`:`ana`}").expect(200);
      ubipri.devices.add(id);
      DtlsDevice device = connect(id, LONG_KEY, STRONG);
      Sensor.Watch watch = observe(device, "/commands");
      String room = "{\"environmentId\":" + MockUbipri.BLOCKED_ROOM;

      assertThat(device.send(Code.PUT, "/user/location", room + "}").getPayloadString())
          .isEqualTo(MockUbipri.BLOCKING_REPLY);
      assertRefused(watch.next(), "The user is Blocked here.");
      assertRefused(device.send(POST, "/echo", "a"), "The user is Blocked here.");
      await().during(Duration.ofMillis(500)).until(() -> !device.alert.isDone());
      assertThat(device.send(Code.PUT, "/user/location", room + ",\"exiting\":true}").isSuccess())
          .isTrue();
      assertThat(device.send(POST, "/echo", "a").getCode()).isEqualTo(CHANGED);
    }
  }

  @Test
  void aRetransmittedFetchOfACommandThatHasEndedIsAnsweredAnew() throws Exception {
    String id = enrol(LONG_KEY);
    Orders orders = new Orders(site, id);
    String command = orders.send("", "unlock");
    DtlsDevice device = connect(id, LONG_KEY, STRONG);
    Request fetch = request(GET, "commands", "");
    assertThat(Orders.shownIn(exchange(device, fetch))).isEqualTo(command + " unlock");
    orders.cancel(command).expect(200);

    await().pollInSameThread().until(() -> Orders.shownIn(exchange(device, fetch)).isEmpty());
  }

  @Test
  void newKeysEndTheSessionAndOnlyTheyOpenAnother() throws Exception {
    String id = enrol(LONG_KEY);
    DtlsDevice old = connect(id, LONG_KEY, STRONG);
    observe(old, "/commands");
    site.api("PUT", "/devices/" + id + "/keys", "{`keys`:" + keys(id, SHORT_KEY) + "}").expect(200);

    assertThat(old.alert).succeedsWithin(Sensor.PATIENCE).isEqualTo("CLOSE_NOTIFY");
    old.client("/commands").get(new Sensor.Watch());
    awaitFinding(id, "A handshake as '" + identityOf(id) + "' had a wrong key.");
    assertThat(connect(id, SHORT_KEY, STRONG).send(POST, "/echo", "a").getCode())
        .isEqualTo(CHANGED);
    awaitFinding(id, "Its present key has worked");
  }

  @Test
  void aWrongKeyHidesNeitherTheSuiteThatWasRefusedNorThatTheKeysWereEnded() throws Exception {
    String id = enrol(LONG_KEY);
    setContext(id, PUBLIC);
    DtlsDevice weak = connect(id, LONG_KEY, TLS_PSK_WITH_AES_128_CCM_8);
    assertThat(weak.send(POST, "/echo", "a").getCode()).isEqualTo(FORBIDDEN);
    site.api("POST", "/devices/" + id + "/rotate", "{}").expect(200);
    connect(id, LONG_KEY, STRONG).sendRaw(new byte[1]);

    awaitFinding(id, "No key works until it has a new one.");
    assertThat(findingsOf(id)).contains("TLS_PSK_WITH_AES_128_CCM_8, has a key under 192 bits");
  }

  @Test
  void aResponseThatOutlastsItsSessionIsDroppedQuietly() throws Exception {
    site.configure(ROUTE);
    String id = enrol(LONG_KEY);
    DtlsDevice device = connect(id, LONG_KEY, STRONG);
    CompletableFuture<Void> answered = new CompletableFuture<>();
    site.handler =
        exchange -> {
          setContext(id, BLOCKED);
          device.alert.join();
          Site.respond(exchange, 200, "late");
          answered.complete(null);
        };
    PrintStream standardError = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      device.sendRaw(bytesOf(request(POST, "data", "a")));
      assertThat(answered).succeedsWithin(Sensor.PATIENCE);
      Thread.sleep(300);
    } finally {
      System.setErr(standardError);
    }
    assertThat(log.toString(UTF_8)).doesNotContain("Exception");
  }

  @Test
  void aRemovalEndsTheSessionAndEachUnknownIdentityIsListed() throws Exception {
    String id = enrol(LONG_KEY);
    DtlsDevice device = connect(id, LONG_KEY, STRONG);
    observe(device, "/commands");
    site.api("DELETE", "/devices/" + id, null).expect(204);

    assertThat(device.alert).succeedsWithin(Sensor.PATIENCE).isEqualTo("CLOSE_NOTIFY");
    device.client("/commands").get(new Sensor.Watch());
    connect("nobody", LONG_KEY, STRONG).sendRaw(new byte[1]);
    await()
        .untilAsserted(
            () ->
                assertThat(site.api("GET", "/audit", null).expect(200).text())
                    .contains(
                        "UNKNOWN_IDENTITY: No device has the identity '" + identityOf(id) + "'.",
                        "UNKNOWN_IDENTITY: No device has the identity 'urn:dev:nobody'."));
  }

  @Test
  void underConnectionIdAllFollowsADeviceToItsNewAddress() throws Exception {
    site.configure(ROUTE);
    String id = enrol(LONG_KEY);
    putInbox(id, "a".repeat(512) + "b".repeat(512) + "c".repeat(512));
    DtlsDevice device = connect(id, LONG_KEY, STRONG);
    Request registration = request(GET, "commands", "").setObserve();
    registration.setToken(new byte[] {2});
    exchange(device, registration);
    exchange(device, block("inbox", 0));
    assertThat(exchange(device, upload(0, true, "x")).getCode()).isEqualTo(ResponseCode.CONTINUE);
    putInbox(id, "another");
    long handshakes = device.wire.stream().filter(it -> it[0] == 22).count();

    device.move();
    assertThat(exchange(device, block("inbox", 1)).getPayloadString()).isEqualTo("b".repeat(512));
    device.move();
    assertThat(exchange(device, upload(1, false, "y")).isSuccess()).isTrue();
    assertThat(site.seen)
        .extracting(Site.Seen::body)
        .containsExactly("x".repeat(64) + "y".repeat(64));
    new Orders(site, id).send("", "unlock");
    assertThat(next(device).getPayloadString()).isEqualTo("unlock");
    assertThat(device.wire).filteredOn(it -> it[0] == 22).hasSize((int) handshakes);
  }

  private Request upload(int number, boolean more, String letter) {
    Request request = request(POST, "data", letter.repeat(64));
    request.getOptions().setBlock1(BlockOption.size2Szx(64), more, number);
    return request;
  }

  @Test
  void aDeviceThatInheritsAnAddressNeitherGetsNorEndsWhatWasTheOthers() throws Exception {
    String first = enrol(LONG_KEY);
    String second = enrol(LONG_KEY);
    putInbox(first, "1".repeat(2000));
    putInbox(second, "2".repeat(2000));
    DtlsDevice leaver = connect(first, LONG_KEY, STRONG);
    exchange(leaver, block("inbox", 0));
    exchange(leaver, request(GET, "commands", "").setObserve());

    DtlsDevice heir = connect(second, LONG_KEY, STRONG);
    heir.takePortOf(leaver);
    messageIds = 0;
    assertThat(exchange(heir, block("inbox", 1)).getPayloadString()).isEqualTo("2".repeat(512));
    exchange(heir, request(GET, "commands", "").setObserve());
    String command = new Orders(site, first).send("", "for the first");
    new Orders(site, first).awaitState(command, "delivered");
    assertThat(exchange(heir, request(POST, "echo", "mine")).getPayloadString()).isEqualTo("mine");

    leaver.sendRaw(new byte[] {0x40, 0, 0, 99});
    assertThat(next(leaver).getPayloadString()).isEqualTo("for the first");
  }

  @Test
  void aDownloadOutlastsAHandshakeAndAnUploadDoesNot() throws Exception {
    site.configure(ROUTE);
    String id = enrol(LONG_KEY);
    putInbox(id, "a".repeat(2000));
    DtlsDevice device = connect(id, LONG_KEY, STRONG);
    exchange(device, block("inbox", 0));
    exchange(device, upload(0, true, "x"));
    putInbox(id, "b".repeat(2000));

    DtlsDevice again = connect(id, LONG_KEY, STRONG);
    assertThat(exchange(again, block("inbox", 1)).getPayloadString()).isEqualTo("a".repeat(512));
    assertThat(exchange(again, upload(1, false, "y")).getCode())
        .isEqualTo(ResponseCode.REQUEST_ENTITY_INCOMPLETE);
    assertThat(site.seen).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", queue: {}"})
  void aRetransmissionRunsOnceAndEveryOtherRequestHasItsOwnKey(String queue) throws Exception {
    site.configure("routes: [{path: /data, to: SERVICE/data" + queue + "}]");
    String id = enrol(LONG_KEY);
    DtlsDevice device = connect(id, LONG_KEY, STRONG);
    Request first = request(POST, "data", "1");
    ResponseCode code = exchange(device, first).getCode();

    assertThat(exchange(device, first).getCode()).isEqualTo(code);
    messageIds--;
    exchange(device, request(POST, "data", "2"));
    exchange(connect(id, LONG_KEY, STRONG), first);
    await().until(() -> site.seen.size() >= 3);
    assertThat(site.seen).extracting(Site.Seen::body).containsExactly("1", "2", "1");
    assertThat(site.seen)
        .extracting(it -> it.headers().getFirst("Idempotency-Key"))
        .doesNotContainNull()
        .doesNotHaveDuplicates();

    // Its reply has made way for that of the request with the same id.
    assertThat(exchange(device, first).getCode()).isEqualTo(ResponseCode.GATEWAY_TIMEOUT);
    assertThat(site.seen).hasSize(3);
  }

  @Test
  void commandsAreFetchedOrComeAsRequestsInTheSession() throws Exception {
    String id = enrol(SHORT_KEY);
    Orders orders = new Orders(site, id);
    DtlsDevice device = connect(id, SHORT_KEY, STRONG);
    List<String> runs = new CopyOnWriteArrayList<>();
    device
        .coap()
        .add(
            new CoapResource("lock") {
              @Override
              public void handlePUT(CoapExchange exchange) {
                runs.add(exchange.getRequestText());
                exchange.respond(CHANGED, "r".repeat(2000));
              }
            });
    String early = orders.send("?method=put&path=/lock", "o".repeat(2000));
    Sensor.Watch watch = observe(device, "/commands");
    assertThat(orders.awaitState(early, "confirmed").get("result").asString())
        .isEqualTo("r".repeat(2000));

    String fetched = orders.send("", "ring");
    assertThat(Orders.shownIn(watch.next())).isEqualTo(fetched + " ring");
    device.move();
    device.send(POST, "/commands/" + fetched, "rung");
    orders.awaitState(fetched, "confirmed");

    setContext(id, PUBLIC);
    String late = orders.send("?method=put&path=/lock", "close");
    assertThat(device.send(POST, "/echo", "a").getCode()).isEqualTo(FORBIDDEN);
    await().during(Duration.ofMillis(300)).until(() -> orders.stateOf(late).equals("queued"));
    setContext(id, "{`environment`:`private`}");
    device.send(POST, "/echo", "a");
    orders.awaitState(late, "confirmed");
    assertThat(runs).containsExactly("o".repeat(2000), "close");
  }

  @Test
  void aDevicesSessionsShareItsRate() throws Exception {
    site.configure("limits: {device-rate: 1}");
    String id = enrol(LONG_KEY);
    List<DtlsDevice> sessions =
        List.of(connect(id, LONG_KEY, STRONG), connect(id, LONG_KEY, STRONG));
    List<ResponseCode> codes = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      codes.add(sessions.get(i % 2).send(POST, "/echo", "a").getCode());
    }

    assertThat(codes).startsWith(CHANGED).contains(ResponseCode.TOO_MANY_REQUESTS);
  }

  @Test
  void anOptionThatIsNotUnderstoodIsRefusedAndNoResponseIsObeyed() throws Exception {
    DtlsDevice device = connect(enrol(LONG_KEY), LONG_KEY, STRONG);
    Request unknown = request(POST, "echo", "a");
    unknown.getOptions().addOption(new OpaqueOptionDefinition(65_001, "Own").create(new byte[1]));
    Request oscore = request(POST, "echo", "a");
    oscore.getOptions().setOscore(new byte[] {9, 0});
    Request silent = request(POST, "echo", "a");
    silent.getOptions().setNoResponse(NoResponseOption.SUPPRESS_ALL);

    assertThat(exchange(device, unknown).getCode()).isEqualTo(ResponseCode.BAD_OPTION);
    assertThat(exchange(device, oscore).getCode()).isEqualTo(ResponseCode.BAD_OPTION);
    assertThat(device.exchangeRaw(bytesOf(silent))).containsExactly(0x60, 0, 0, messageIds);
  }
}
