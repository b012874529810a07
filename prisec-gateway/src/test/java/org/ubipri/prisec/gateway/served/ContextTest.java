package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.gateway.TestDatabase;
import tools.jackson.databind.json.JsonMapper;

@Tag("store")
class ContextTest extends SiteCase {
  private static final String UBIPRI =
      "ubipri: {url: SERVICE/ubipri, token: shared, tokens: {ana: hers}, trusted: %s}\nroutes: [{path: /r, to: SERVICE}]";
  private static final String ENTER = "{\"environmentId\":3}";
  private static final String LEAVE = "{\"environmentId\":3,\"exiting\":true}";

  @Test
  void theCipherFollowsTheOwnerTheListenerTheCipherListAndAnExpiry() throws Exception {
    Sensor sensor = site.sensor(",`owner`:`rui`");
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_128_GCM);
    assertThat(
            sensor.at(site.gateway.coapAddresses().get(1)).send(Code.POST, "/echo", "").isSuccess())
        .isTrue();
    await()
        .until(
            () ->
                site.api("GET", "/audit?kind=decision&device=" + sensor.id(), null)
                    .text()
                    .contains("basic, public: AES-192-GCM"));

    site.api("PUT", "/owners/rui/context", "{`level`:`Advanced`}").expect(200);
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_192_GCM);
    site.api("PATCH", "/devices/" + sensor.id(), "{`ciphers`:[`LEA`]}").expect(200);
    assertThat(sensor.cipher()).isEqualTo(Cipher.LEA_192_GCM);
    setContext(sensor, "{`environment`:`private`,`expires`:`200ms`}");
    await().until(() -> sensor.cipher() == Cipher.LEA_256_GCM);
    assertThat(show(sensor).at("/device/environment").asString()).isEqualTo("unknown");
  }

  @Test
  void theRuleEngineFollowsTheOwnersRole() throws Exception {
    Sensor sensor = site.sensor(",`owner`:`eva`");
    setContext(sensor, "{`level`:`rules`,`environment`:`public`}");
    assertThat(sensor.echo()).isEqualTo(ResponseCode.FORBIDDEN);
    awaitFinding(sensor, "no role in public");

    Files.writeString(
        site.home.root().resolve("rules.json"),
        "{\"schemaVersion\":1,\"rules\":[{\"profile\":[\"student\"],\"level\":\"admin\"}]}");
    site.configure("rules: {file: rules.json}");
    site.api("PUT", "/owners/eva/roles/public", "{`profile`:`student`,`frequency`:`frequent`}")
        .expect(200);
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_256_GCM);

    site.api("DELETE", "/owners/eva/roles/public", null).expect(204);
    assertThat(sensor.echo()).isEqualTo(ResponseCode.FORBIDDEN);
  }

  @Test
  void aPushedReplySetsTheContextAndAnExitForgetsThePlace() throws Exception {
    Sensor sensor = site.sensor("");
    String path = "/devices/" + sensor.id() + "/location";

    site.api("PUT", path, reply("Advanced", "Private")).expect(200);
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_192_GCM);
    site.api("PUT", path, "{`error`:1}").expect(400);
    site.api("PUT", path, "[]").expect(200);
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_256_GCM);
    site.api("PUT", path, reply("Blocked", "Restrict")).expect(200);
    assertThat(sensor.echo()).isEqualTo(ResponseCode.FORBIDDEN);
    site.api("PUT", path + "?exiting=true", "[]").expect(200);
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_192_GCM);
  }

  @ParameterizedTest
  @CsvSource({"[],200,named no level", "<html>,400,could not be read"})
  void aPushWithoutALevelBringsTheHighestFloorAndSaysWhy(String body, int status, String why)
      throws Exception {
    Sensor sensor = site.sensor("");

    site.api("PUT", "/devices/" + sensor.id() + "/location", body).expect(status);

    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_256_GCM);
    assertThat(show(sensor).at("/device/level").asString()).isEqualTo("basic");
    awaitFinding(sensor, why);
  }

  @Test
  void aDevicesOwnReportRaisesItsFloorButNeverItsLevel() throws Exception {
    site.configure(UBIPRI.formatted(false));
    Sensor sensor = site.sensor(",`owner`:`ana`");
    answerWith(200, reply("Administrative", "Public"));

    Response response =
        locate(sensor, "{\"deviceCode\":\"another\",\"environmentId\":3,\"async\":true}");

    assertThat(response.getPayloadString()).isEqualTo(reply("Administrative", "Public"));
    assertThat(site.seen).hasSize(1);
    Site.Seen seen = site.seen.get(0);
    assertThat(seen.method() + " " + seen.uri() + " " + seen.headers().get("Authorization"))
        .isEqualTo("PUT /ubipri/user/location [Bearer hers]");
    assertThat(JsonMapper.shared().readValue(seen.body(), Object.class))
        .isEqualTo(Map.of("deviceCode", sensor.id(), "environmentId", 3, "exiting", false));
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_256_GCM);
    sensor.send(Code.GET, "/r", "");
    assertThat(site.seen.get(1).headers().getFirst("Prisec-Level")).isEqualTo("basic");
  }

  @ParameterizedTest
  @CsvSource({"false,AES-256-GCM", "true,AES-128-GCM"})
  void onlyATrustedRouteCanLowerTheFloor(boolean trusted, String cipher) throws Exception {
    site.configure(UBIPRI.formatted(trusted));
    Sensor sensor = site.sensor("");
    setContext(sensor, "{`level`:`admin`}");
    answerWith(200, reply("Guest", "Private"));

    locate(sensor, ENTER);

    assertThat(sensor.cipher()).hasToString(cipher);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeviceBlockedByItsReportCanLeaveButOneThatTheOperatorBlockedCannot(boolean trusted)
      throws Exception {
    site.configure(UBIPRI.formatted(trusted));
    Sensor sensor = site.sensor("");
    answerWith(200, reply("Blocked", "Restrict"));
    assertThat(locate(sensor, ENTER).getPayloadString()).isEqualTo(reply("Blocked", "Restrict"));
    assertThat(sensor.echo()).isEqualTo(ResponseCode.FORBIDDEN);

    answerWith(503, "");
    assertThat(locate(sensor, LEAVE).getCode()).isEqualTo(ResponseCode.SERVICE_UNAVAILABLE);
    answerWith(200, "[]");
    locate(sensor, ENTER);
    answerWith(200, "<html>");
    locate(sensor, LEAVE);
    assertThat(sensor.echo()).isEqualTo(ResponseCode.FORBIDDEN);

    answerWith(200, "null");
    sensor.client().networkChanged();
    assertThat(locate(sensor, LEAVE).isSuccess()).isTrue();
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_192_GCM);

    setContext(sensor, "{`level`:`blocked`}");
    site.seen.clear();
    assertThat(locate(sensor, LEAVE).getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(site.seen).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"200,[]", "200,<html>", "500,oops", "401,''"})
  void whenUbipriFailsOrNamesNoLevelTheFloorIsTheHighest(int status, String body) throws Exception {
    site.configure(UBIPRI.formatted(true));
    Sensor sensor = site.sensor("");
    answerWith(200, reply("Guest", "Private"));
    locate(sensor, ENTER);
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_128_GCM);

    answerWith(status, body);
    locate(sensor, ENTER);

    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_256_GCM);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ubipri: {url: SERVICE, token: shared}", ""})
  void withdrawingTrustEndsWhatATrustedReportLowered(String settings) throws Exception {
    site.configure(UBIPRI.formatted(true));
    Sensor sensor = site.sensor("");
    setContext(sensor, "{`level`:`admin`}");
    answerWith(200, reply("Guest", "Private"));
    locate(sensor, ENTER);
    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_128_GCM);

    site.configure(settings);

    assertThat(sensor.cipher()).isEqualTo(Cipher.AES_256_GCM);
    assertThat(show(sensor).at("/device/level").asString()).isEqualTo("admin");
  }

  @Test
  void reportsThatWaitForTheDatabaseShareOneThread() throws Exception {
    site.configure(UBIPRI.formatted(false));
    answerWith(200, reply("Basic", "Private"));
    List<Sensor> sensors = List.of(site.sensor(""), site.sensor(""), site.sensor(""));
    for (Sensor sensor : sensors) {
      sensor.echo();
    }
    List<Request> reports;

    try (Connection importer = TestDatabase.holdWriteLock(site.home)) {
      reports =
          sensors.stream()
              .map(it -> it.start(it.request(Code.PUT, "/user/location", ENTER)))
              .toList();
      await().until(() -> site.seen.size() == 3);
      await().during(Duration.ofMillis(300)).until(() -> threadsThatLearn() == 1);
      importer.rollback();
    }

    for (Request report : reports) {
      assertThat(Sensor.responseTo(report).isSuccess()).isTrue();
    }
  }

  @Test
  void aReportThatCannotBeWrittenStillRaisesTheFloorOrBlocksAndIsWrittenLater() throws Exception {
    site.configure(UBIPRI.formatted(true));
    Sensor moved = site.sensor("");
    Sensor blocked = site.sensor("");
    assertThat(List.of(moved.cipher(), blocked.cipher())).containsOnly(Cipher.AES_128_GCM);

    alterDatabase("ALTER TABLE audit RENAME TO aside");
    try {
      answerWith(200, reply("Basic", "Public"));
      assertThat(locate(moved, ENTER).getCode()).isEqualTo(ResponseCode.SERVICE_UNAVAILABLE);
      answerWith(200, reply("Blocked", "Restrict"));
      locate(blocked, ENTER);
      answerWith(200, reply("Basic", "Private"));
      locate(blocked, ENTER);

      assertThat(moved.cipher()).isEqualTo(Cipher.AES_256_GCM);
      assertThat(blocked.echo()).isEqualTo(ResponseCode.FORBIDDEN);
    } finally {
      alterDatabase("ALTER TABLE aside RENAME TO audit");
      await()
          .until(
              () ->
                  site.call("GET", "/health/ready", null, "text/plain", site.token).status()
                      == 200);
    }

    await().until(() -> show(moved).at("/device/environment").asString().equals("unknown"));
    await().until(() -> show(blocked).at("/device/level").asString().equals("blocked"));
    assertThat(blocked.echo()).isEqualTo(ResponseCode.FORBIDDEN);
    locate(moved, ENTER);
    assertThat(moved.cipher()).isEqualTo(Cipher.AES_128_GCM);
  }

  private void alterDatabase(String change) throws SQLException {
    try (Connection writer = TestDatabase.holdWriteLock(site.home);
        Statement statement = writer.createStatement()) {
      statement.execute(change);
      writer.commit();
    }
  }

  private static long threadsThatLearn() {
    return Thread.getAllStackTraces().values().stream()
        .filter(stack -> Stream.of(stack).anyMatch(it -> it.getMethodName().equals("learn")))
        .count();
  }

  @Test
  void theLocationRouteIsOptInAndChecksItsBody() throws Exception {
    Sensor sensor = site.sensor("");
    assertThat(locate(sensor, ENTER).getCode()).isEqualTo(ResponseCode.NOT_FOUND);

    site.configure(UBIPRI.formatted(false));
    for (String body :
        List.of("", "[", "3", "{\"environmentId\":\"3\"}", "{\"environmentId\":3,\"exiting\":1}")) {
      assertThat(locate(sensor, body).getCode()).as(body).isEqualTo(ResponseCode.BAD_REQUEST);
    }
    assertThat(site.seen).isEmpty();
  }

  private static Response locate(Sensor sensor, String body) throws InterruptedException {
    return sensor.send(Code.PUT, "/user/location", body);
  }

  private void answerWith(int status, String body) {
    site.handler = it -> Site.respond(it, status, body, "Content-Type", "application/json");
  }

  private static String reply(String level, String place) {
    return "[{\"accessLevel\":{\"id\":1,\"accessType\":{\"name\":\"%s\"},\"environmentType\":{\"name\":\"%s\"}},\"action\":\"on\"}]"
        .formatted(level, place);
  }
}
