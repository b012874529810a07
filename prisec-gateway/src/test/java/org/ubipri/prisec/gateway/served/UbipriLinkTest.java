package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.ubipri.prisec.gateway.served.MockUbipri.BLOCKED_ROOM;
import static org.ubipri.prisec.gateway.served.MockUbipri.HOME;
import static org.ubipri.prisec.gateway.served.MockUbipri.ROOM_WITHOUT_ACTIONS;
import static org.ubipri.prisec.gateway.served.MockUbipri.ROOM_WITHOUT_RULE;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.TestDatabase;
import org.ubipri.prisec.gateway.common.GatewayHome;

@Tag("store")
class UbipriLinkTest extends SiteCase {
  private static final String SETTINGS =
      """
      ubipri:
        url: %s
        client: {id: prisec, secret: "%s"}
        users: {ana: {name: ana, password: "%3$s"}, rui: {name: rui, password: "%3$s"}}
      """;

  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private final PrintStream standardError = System.err;
  private final CompletableFuture<Void> release = new CompletableFuture<>();
  private final AtomicInteger signIns = new AtomicInteger();
  private MockUbipri ubipri;

  @BeforeEach
  void startUbipri() throws IOException {
    ubipri = new MockUbipri();
    site.configure(settings());
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void stopUbipri() {
    release.complete(null);
    System.setErr(standardError);
    ubipri.close();
  }

  @Test
  void aTokenIsUsedForAnHourAndThenRenewedSoThatABlockIsHeardWhole() throws Exception {
    Sensor sensor = phoneOf("ana");
    assertThat(enter(sensor, HOME).isSuccess()).isTrue();
    ubipri.pass(3599);
    assertThat(enter(sensor, HOME).isSuccess()).isTrue();
    assertThat(ubipri.issued).hasSize(1);
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_128_GCM);

    ubipri.pass(1);

    assertThat(enter(sensor, BLOCKED_ROOM).getPayloadString())
        .isEqualTo(MockUbipri.BLOCKING_REPLY)
        .hasSizeGreaterThan(1800);
    assertThat(sensor.echo()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(ubipri.issued).hasSize(2);
    assertThat(ubipri.logged).containsExactly("ana", "ana", "ana");
    assertLinkWorks();
  }

  @Test
  void reportsThatComeTogetherWaitForOneSignInAndAreJudgedAgainAfterIt() throws Exception {
    holdSignIns();
    List<Sensor> sensors = List.of(phoneOf("ana"), phoneOf("ana"), phoneOf("ana"));
    List<Request> reports = sensors.stream().map(it -> start(it, HOME)).toList();
    await().until(() -> get("/metrics").contains("prisec_gateway_forwarding 3.0"));
    setContext(sensors.get(2), "{`level`:`blocked`}");

    release.complete(null);

    assertThat(codesOf(reports))
        .containsExactly(ResponseCode.CHANGED, ResponseCode.CHANGED, ResponseCode.FORBIDDEN);
    assertThat(signIns).hasValue(1);
    assertThat(ubipri.logged).hasSize(2);
  }

  @Test
  void aWrongPasswordShowsUntilThatUserIsSignedInAndIsNeverRepeated() throws Exception {
    Sensor anas = phoneOf("ana");
    ubipri.passwords.put("ana", "another");

    assertThat(enter(anas, HOME).getCode()).isEqualTo(ResponseCode.BAD_GATEWAY);
    assertThat(enter(phoneOf("rui"), HOME).isSuccess()).isTrue();

    assertLinkFails(anas, "no token for ubipri.users.ana (HTTP 401, invalid_grant)");
    assertThat(logged() + get("/health/ready") + get("/api/v1/audit") + show(anas))
        .doesNotContain("s3cret")
        .doesNotContain(ubipri.issued);

    ubipri.passwords.put("ana", MockUbipri.PASSWORD);
    enter(anas, HOME);
    assertThat(anas.cipher()).isEqualTo(Cipher.AES_128_GCM);
    assertLinkWorks();
  }

  @Test
  void aServerThatRefusesEveryTokenIsNotAskedWithoutEnd() throws Exception {
    site.configure(SETTINGS.formatted("SERVICE", "a", "b"));
    site.handler =
        it ->
            Site.respond(
                it, it.getRequestMethod().equals("POST") ? 200 : 401, "{\"access_token\":\"t\"}");
    Sensor sensor = phoneOf("ana");

    assertThat(enter(sensor, HOME).getCode()).isEqualTo(ResponseCode.BAD_GATEWAY);

    assertThat(site.seen).hasSize(6);
    assertLinkFails(sensor, "refuses even a new token");
  }

  @Test
  void aFixedTokenWorksForItsHourAndThenSaysWhatToDo() throws Exception {
    site.configure(
        "ubipri: {url: '%s', tokens: {ana: %s}}".formatted(ubipri.url(), ubipri.issue("ana")));
    Sensor sensor = phoneOf("ana");
    assertThat(enter(sensor, HOME).isSuccess()).isTrue();

    ubipri.pass(3600);

    assertThat(enter(sensor, BLOCKED_ROOM).getCode()).isEqualTo(ResponseCode.BAD_GATEWAY);
    assertLinkFails(sensor, "refuses the token in ubipri.tokens.ana");
  }

  @Test
  void aServerThatIsGoneFailsTheLinkAndEndsNoBlock() throws Exception {
    Sensor blocked = phoneOf("ana");
    Sensor other = phoneOf("ana");
    enter(blocked, BLOCKED_ROOM);

    ubipri.close();

    Response exit =
        blocked.send(Code.PUT, "/user/location", "{\"environmentId\":2,\"exiting\":true}");
    assertThat(exit.getCode()).isEqualTo(ResponseCode.BAD_GATEWAY);
    assertThat(blocked.echo()).isEqualTo(ResponseCode.FORBIDDEN);
    enter(other, HOME);
    assertLinkFails(other, ubipri.url());
  }

  @Test
  void aSignInThatHangsTimesOutAndSendsNoLateReport() throws Exception {
    site.configure(settings() + "  timeout: 1s");
    holdSignIns();
    Sensor sensor = phoneOf("ana");

    assertThat(enter(sensor, BLOCKED_ROOM).getCode()).isEqualTo(ResponseCode.GATEWAY_TIMEOUT);

    assertLinkFails(sensor, "did not answer in time");
    release.complete(null);
    await().until(() -> enter(sensor, HOME).isSuccess());
    assertThat(ubipri.logged).hasSize(1);
  }

  @Test
  void anEmptyReplyAndAnErrorBothBringTheHighestFloorButOnlyTheErrorFailsTheLink()
      throws Exception {
    Sensor sensor = phoneOf("ana");
    assertThat(enter(sensor, ROOM_WITHOUT_ACTIONS).getPayloadString()).isEqualTo("[]");
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_256_GCM);
    awaitFinding(sensor, "named no level");
    assertLinkWorks();

    Sensor other = phoneOf("ana");
    enter(other, ROOM_WITHOUT_RULE);
    assertLinkFails(other, "HTTP 500");

    enter(phoneOf("rui"), HOME);
    assertLinkWorks();
  }

  @Test
  @EnabledIf(TestDatabase.IS_SHARED)
  void replicasShareOneSealedTokenAndOneOfThemRenewsIt(@TempDir Path folder) throws Exception {
    GatewayHome home = new GatewayHome(folder);
    Files.createDirectories(home.folder());
    Files.copy(site.home.keys(), home.keys());
    Files.writeString(home.config(), "name: second\n" + Files.readString(site.home.config()));
    Sensor here = phoneOf("ana");
    Sensor moved = phoneOf("ana");
    try (Gateway second = Gateway.start(home, null, null, null)) {
      Sensor there = moved.at(second.coapAddresses().get(0));
      for (Sensor sensor : List.of(here, there, here, there)) {
        assertThat(enter(sensor, HOME).isSuccess()).isTrue();
      }
      assertThat(ubipri.issued).hasSize(1);

      ubipri.pass(3600);
      holdSignIns();
      List<Request> reports = List.of(start(here, HOME), start(there, HOME));
      await().during(Duration.ofMillis(500)).until(() -> signIns.get() == 1);
      release.complete(null);

      assertThat(codesOf(reports)).containsOnly(ResponseCode.CHANGED);
      assertThat(ubipri.issued).hasSize(2);

      // One sleeps through a renewal, and then finds the shared token expired as well as its own.
      for (Sensor sensor : List.of(here, there)) {
        ubipri.pass(3600);
        assertThat(enter(sensor, HOME).isSuccess()).isTrue();
      }
      assertThat(ubipri.issued).hasSize(4);
    }
    try (Connection database = TestDatabase.holdWriteLock(site.home);
        Statement query = database.createStatement();
        ResultSet rows =
            query.executeQuery(
                "SELECT string_agg(t::text || encode(decode(sealed, 'base64'), 'escape'), '') FROM ubipri_tokens t")) {
      assertThat(rows.next()).isTrue();
      assertThat(rows.getString(1))
          .isNotEmpty()
          .doesNotContain("s3cret")
          .doesNotContain(ubipri.issued);
    }
  }

  @Test
  @EnabledIf(TestDatabase.IS_SHARED)
  void neitherADeadReplicasClaimNorATokenThatDoesNotOpenStopsARenewal() throws Exception {
    site.configure(settings() + "  timeout: 4s");
    Sensor sensor = phoneOf("ana");
    enter(sensor, HOME);
    ubipri.pass(3600);
    try (Connection database = TestDatabase.holdWriteLock(site.home);
        Statement change = database.createStatement()) {
      change.execute("UPDATE ubipri_tokens SET sealed = 'damaged', claimed_at = " + Long.MAX_VALUE);
      database.commit();
    }

    assertThat(enter(sensor, HOME).isSuccess()).isTrue();
  }

  private String settings() {
    return SETTINGS.formatted(ubipri.url(), MockUbipri.SECRET, MockUbipri.PASSWORD);
  }

  private void holdSignIns() {
    ubipri.beforeGrant =
        () -> {
          signIns.incrementAndGet();
          release.join();
        };
  }

  private Sensor phoneOf(String owner) throws IOException {
    Sensor sensor = site.sensor(",`owner`:`" + owner + "`");
    ubipri.devices.add(sensor.id());
    return sensor;
  }

  private static Request start(Sensor sensor, int room) {
    return sensor.start(
        sensor.request(Code.PUT, "/user/location", "{\"environmentId\":" + room + "}"));
  }

  private static Response enter(Sensor sensor, int room) throws InterruptedException {
    return Sensor.responseTo(start(sensor, room));
  }

  private static List<ResponseCode> codesOf(List<Request> reports) throws InterruptedException {
    List<ResponseCode> codes = new ArrayList<>();
    for (Request report : reports) {
      codes.add(Sensor.responseTo(report).getCode());
    }
    return codes;
  }

  private void assertLinkFails(Sensor reporter, String cause) throws InterruptedException {
    assertThat(reporter.cipher()).isEqualTo(Cipher.AES_256_GCM);
    assertThat(show(reporter).get("findings").toString()).contains("highest floor", cause);
    assertThat(get("/health/ready")).contains("The link to UbiPri fails", cause);
    assertThat(get("/metrics")).contains("prisec_gateway_ubipri_problem 1.0");
    assertThat(logged()).containsOnlyOnce("The link to UbiPri fails").contains(cause);
  }

  private void assertLinkWorks() {
    assertThat(get("/health/ready")).doesNotContain("UbiPri");
    assertThat(get("/metrics")).contains("prisec_gateway_ubipri_problem 0.0");
  }

  private String get(String path) {
    return site.call("GET", path, null, "text/plain", site.token).expect(200).text();
  }

  private String logged() {
    return log.toString(UTF_8);
  }
}
