package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.gateway.context.ContextChange;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.operators.Token;
import org.ubipri.prisec.gateway.operators.Tokens;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.gateway.store.Store;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

@Tag("store")
class AdminApiTest extends SiteCase {
  @Test
  void everyDescribedRouteButLivenessNeedsATokenAndAReaderChangesNothing() {
    String reader;
    try (Store store = Store.open(site.home)) {
      reader =
          new Tokens(store.database(), store.tokens(), store.audit())
              .create("test", "reader", Token.Scope.READ_ONLY);
    }
    await()
        .until(() -> site.call("GET", "/health/ready", null, "text/plain", reader).status() == 200);
    JsonNode paths = site.api("GET", "/openapi.json", null).expect(200).json().get("paths");
    assertThat(paths.propertyNames())
        .hasSizeGreaterThan(15)
        .contains("/metrics", "/api/v1/devices/{id}/inbox");
    // It would, if springdoc's converters were never made.
    assertThat(paths.toString()).as("shows no type of Spring's").doesNotContain("ResponseEntity");

    for (Map.Entry<String, JsonNode> route : paths.properties()) {
      String path = route.getKey().replaceAll("\\{\\w+}", "x");
      for (Map.Entry<String, JsonNode> operation : route.getValue().properties()) {
        String method = operation.getKey().toUpperCase(Locale.ROOT);
        assertThat(operation.getValue().has("summary")).as(path).isTrue();
        assertThat(operation.getValue().toString()).doesNotContain("actor");
        for (String wrong : Arrays.asList(null, "prisec_wrong")) {
          site.call(method, path, "{}", "application/json", wrong)
              .expect(path.equals("/health/live") ? 200 : 401);
        }
        // These two are questions, which a reader may ask; the empty one is bad input.
        boolean asks = List.of("/api/v1/what-if", "/api/v1/policy/preview").contains(path);
        assertThat(site.call(method, path, "{}", "application/json", reader).status())
            .as(path)
            .isIn(method.equals("GET") ? List.of(200, 404) : List.of(asks ? 400 : 403));
      }
    }
    for (String path :
        List.of("/api/v1/openapi.json", "/health/live/../ready", "/health/live;/", "/nothing")) {
      site.call("GET", path, null, "text/plain", null).expect(401);
    }
    // The console's own routes are not described.
    site.call("GET", "/api/v1/choices", null, "text/plain", null).expect(401);
    site.call("GET", "/api/v1/device-search", null, "text/plain", null).expect(401);
    site.call("POST", "/api/v1/devices/x/export.zip", "{}", "application/json", null).expect(401);
    site.call("POST", "/api/v1/devices/x/export.zip", "{}", "application/json", reader).expect(403);
    try (Store store = Store.open(site.home)) {
      new Tokens(store.database(), store.tokens(), store.audit()).revoke("test", "reader");
    }
    await()
        .until(() -> site.call("GET", "/health/ready", null, "text/plain", reader).status() == 401);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          GET    | /devices/nobody           |                                   | 404 | 'nobody'
          GET    | /devices/a%2Fb            |                                   | 400 | malformed
          GET    | /devices?limit=0          |                                   | 400 | from 1 to 1000
          GET    | /audit?kind=all           |                                   | 400 | admin, decision, refusal
          POST   | /devices                  | {`idd`:`a`}                       | 400 | Unknown field 'idd'
          POST   | /devices                  | {`id`:                            | 400 | not JSON
          POST   | /devices                  | {`id`:prisec_a-b}                 | 400 | not JSON: expected a value
          POST   | /devices                  | []                                | 400 | JSON object
          POST   | /devices                  | {`id`:{}}                         | 400 | 'id' has the wrong type
          POST   | /devices                  | {`id`:`a`,`level`:`basic`}        | 400 | environment is missing
          POST   | /devices.csv?dry-run=true | id,level,environment              | 400 | Unknown parameter 'dry-run'
          PUT    | /owners/nobody/context    | {`level`:`basic`}                 | 404 | owner 'nobody'
          PUT    | /devices/a/context        | {`level`:`blocked`,`expires`:`1h`} | 400 | needs an environment
          DELETE | /devices                  |                                   | 405 | DELETE
          """)
  void errorsAreProblemsThatNameTheirCause(
      String method, String path, String body, int status, String cause) {
    Site.Reply reply = site.api(method, path, body).expect(status);

    assertThat(reply.type()).startsWith("application/problem+json");
    assertThat(reply.json().get("detail").asString()).contains(cause);
  }

  /** Only the length is announced, so an answer shows that the body was not waited for. */
  @ParameterizedTest
  @CsvSource({
    "POST /devices.csv, 33554433",
    "PUT /policy, 65537",
    "POST /policy/preview, 65537",
    "PUT /devices/a/location, 1048577",
    "PUT /devices/a/inbox, 65537"
  })
  void aBodyPastItsLimitIsRefusedUnread(String route, int length) throws IOException {
    URI admin = URI.create(site.gateway.adminAddress());
    try (Socket socket = new Socket(admin.getHost(), admin.getPort())) {
      String head =
          "%s HTTP/1.1\r\nHost: gateway\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n";
      socket
          .getOutputStream()
          .write(
              head.formatted(route.replace(" ", " /api/v1"), site.token, length).getBytes(UTF_8));

      assertThat(socket.getInputStream().readNBytes(12)).asString(UTF_8).endsWith("413");
    }
  }

  @Test
  void jsonAndHeadersPastTheirLimitsAreRefused() {
    assertThat(site.api("POST", "/devices", " ".repeat(1_100_000) + "{}").expect(400).text())
        .contains("1000000");
    site.api("POST", "/what-if", "{`ciphers`:" + "[".repeat(100_000)).expect(400);
    site.api("GET", "/devices?owner=" + "x".repeat(8192), null).expect(400);
    site.api("GET", "/devices?limit=1001", null).expect(400);
    String groups = IntStream.range(0, 33).mapToObj(i -> "g" + i).collect(Collectors.joining(","));
    String device = "{`id`:`%s`,`level`:2,`environment`:3,`groups`:[`%s`]}";
    assertThat(site.api("POST", "/devices", device.formatted("a", groups)).text())
        .contains("32 groups");
    assertThat(site.api("POST", "/devices", device.formatted("a".repeat(65), "")).text())
        .contains("64 characters");
  }

  @Test
  void anImportIsListedInPages() {
    String csv =
        "id;level;environment;owner\n"
            + IntStream.range(10, 35)
                .mapToObj(i -> "page " + i + ";2;Restrict;pages\n")
                .collect(Collectors.joining());
    Function<String, Site.Reply> upload =
        query ->
            site.call(
                "POST",
                "/api/v1/devices.csv" + query,
                csv,
                "application/x-www-form-urlencoded",
                site.token);
    assertThat(upload.apply("?dryRun=true").expect(200).json().get("devices").asInt())
        .isEqualTo(25);
    upload.apply("").expect(200);
    assertThat(upload.apply("").expect(400).json().get("rows")).hasSize(25);

    List<String> ids = new ArrayList<>();
    for (String after = ""; after != null; ) {
      JsonNode page =
          site.api(
                  "GET",
                  "/devices?owner=pages&limit=10&after=" + URLEncoder.encode(after, UTF_8),
                  null)
              .json();
      page.get("items").forEach(it -> ids.add(it.get("id").asString()));
      after = page.get("next").isNull() ? null : page.get("next").asString();
    }
    assertThat(ids).hasSize(25).doesNotHaveDuplicates().isSorted();
    assertThat(site.api("GET", "/devices.csv", null).text())
        .contains("page 10,guest,restricted,pages");
  }

  @Test
  void theInboxCanBeObservedBeforeItsFirstValueAndIsEachDevicesOwn() throws Exception {
    Sensor sensor = site.sensor("");
    String inbox = "/api/v1/devices/" + sensor.id() + "/inbox";
    Sensor.Watch watch = sensor.observe("/inbox");
    assertThat(watch.next().getPayloadSize()).isZero();

    for (String value : List.of("{\"on\":true}", "\"" + "long ".repeat(2000) + "\"", "{}")) {
      site.call("PUT", inbox, value, "application/json", site.token).expect(204);
      Response notification = watch.next();
      assertThat(notification.getPayloadString()).isEqualTo(value);
      assertThat(notification.getOptions().getContentFormat())
          .isEqualTo(MediaTypeRegistry.APPLICATION_JSON);
    }
    assertThat(site.sensor("").send(Code.GET, "/inbox", "").getPayloadSize()).isZero();
    site.call("PUT", inbox, "x".repeat(70_000), "text/plain", site.token).expect(413);
    site.call("DELETE", inbox, null, "text/plain", site.token).expect(204);
    assertThat(watch.next().getPayloadSize()).isZero();
  }

  @Test
  void anInboxValueDoesNotOvertakeABlockThatIsReadWithIt() throws Exception {
    Sensor sensor = site.sensor("");
    site.api("PUT", "/devices/" + sensor.id() + "/inbox", "1").expect(204);
    Sensor.Watch watch = sensor.observe("/inbox");
    assertThat(watch.next().getPayloadString()).isEqualTo("1");

    try (Store store = Store.open(site.home)) {
      Contexts contexts =
          new Contexts(store.database(), store.devices(), store.roles(), store.audit());
      // These keep the gateway reading between the value and the block.
      List<String> others = IntStream.range(0, 20_000).mapToObj(i -> "unobserved " + i).toList();
      store
          .database()
          .change(
              () -> {
                contexts.set(
                    "test",
                    Contexts.Target.device(sensor.id()),
                    new ContextChange("blocked", null, null));
                store.inbox().put(sensor.id(), new Payload(0, new byte[] {'2'}));
                store.changes().note(Changes.Kind.INBOX, others);
              });
    }

    assertThat(watch.next().getCode()).isEqualTo(ResponseCode.FORBIDDEN);
  }

  @Test
  void rotationAndRemovalShutADeviceOutAndSayWhy() throws Exception {
    Sensor rotated = site.sensor("");
    Sensor removed = site.sensor("");
    awaitFinding(rotated, "Nothing that names it has arrived");
    rotated.echo();
    removed.echo();
    awaitFinding(rotated, "last verified request");

    site.api("POST", "/devices/" + rotated.id() + "/rotate", null).expect(200);
    site.api("DELETE", "/devices/" + removed.id(), null).expect(204);

    for (Sensor sensor : List.of(rotated, removed)) {
      Request request = sensor.start(sensor.request(Code.GET, "/inbox", ""));
      assertThat(request.waitForResponse(Sensor.PATIENCE.toMillis())).isNull();
      assertThat(request.getSendError()).isInstanceOf(ProtectionException.class);
    }
    awaitFinding(rotated, "BAD_TAG");
    awaitFinding(rotated, "No device has its secret");
  }

  @Test
  void neitherTheAuditLogNorTheMetricsHoldPayloadsOrSecretsAndNoLabelIsADevices() throws Exception {
    site.configure(
        "routes: [{path: /r, to: 'SERVICE/?key=hush-url', headers: {X-Key: hush-header}}]");
    site.handler = it -> Site.respond(it, 500, "hush-reply");
    Sensor sensor = site.sensor("");
    site.api("PUT", "/devices/" + sensor.id() + "/inbox", "hush-inbox").expect(204);
    sensor.send(Code.POST, "/none/hush-path", "hush-payload");
    sensor.send(Code.POST, "/r/hush-path?hush-query", "hush-payload");
    awaitFinding(sensor, "answered 5.00");

    String audit = site.api("GET", "/audit?limit=1000", null).text();
    String metrics =
        site.call("GET", "/metrics", null, "text/plain", site.token).expect(200).text();

    String secret =
        JsonMapper.shared()
            .readTree(site.home.root().resolve(sensor.id() + ".json"))
            .get("masterSecret")
            .asString();
    assertThat(audit + metrics + show(sensor)).doesNotContain("hush", secret, site.token);
    assertThat(audit).contains("token admin", "Granted", "NO_ROUTE");
    assertThat(metrics)
        .contains(
            "prisec_gateway_forwarded_seconds_count{outcome=\"5.xx\",route=\"/r\"}",
            "prisec_coap_grants_total")
        .doesNotContain(sensor.id());
  }
}
