package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.TestDatabase;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.testkit.Mosquitto;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Commands from mosquitto_pub, and their results as mosquitto_sub sees them. */
@Tag("slow")
class MqttCommandsTest extends SiteCase {
  private static final String TOPIC = "campus/{device}/commands";

  @TempDir Path folder;
  private Mosquitto broker;
  private TcpRelay link;
  private Mosquitto.Subscriber results;
  private Sensor door;
  private String topic;

  @BeforeEach
  void start() throws Exception {
    broker = new Mosquitto(folder, "log_type all", "max_inflight_messages 0");
    link = new TcpRelay(broker.port());
    results = broker.subscribe("+/+/commands/results");
    door = site.sensor(",`owner`:`ana`");
    topic = "campus/" + door.id() + "/commands";
  }

  @AfterEach
  void stop() throws Exception {
    site.configure("");
    link.close();
    broker.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void aMessageBecomesACommandWhoseResultComesBack(String version) throws Exception {
    subscribe(link.port(), TOPIC, "mqtt-version: " + version);

    broker.publish(topic, "unlock", "-D", "publish", "correlation-data", "call-7");
    awaitCommands("unlock");
    String id = confirm("open");

    Mosquitto.Message message = results.next();
    assertThat(message.topic()).isEqualTo(topic + "/results");
    assertThat(message.correlation()).isEqualTo(version.equals("5") ? "call-7" : "");
    assertThat(fields(message, "id", "device", "state", "result"))
        .containsExactly(id, door.id(), "confirmed", "open");
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void whatCameWhileTheGatewayWasAwayCountsOnceThoughItIsRetained(String version) throws Exception {
    broker.publish(topic, "of unknown age", "-r");
    subscribe(link.port(), TOPIC, "mqtt-version: " + version);
    broker.publish(topic, "unlock", "-r");
    awaitCommands("unlock");

    unsubscribe();
    broker.publish(topic, "unlock");
    broker.publish(topic, "lock", "-r");
    subscribe(link.port(), TOPIC, "mqtt-version: " + version);
    broker.publish(topic, "", "-r");
    broker.publish(topic, "last");

    awaitCommands("unlock", "unlock", "lock", "last");
  }

  @Tag("store")
  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void aRedeliveryMakesACommandOnlyIfTheFirstTryDidNot(String version) throws Exception {
    subscribe(link.port(), TOPIC, "mqtt-version: " + version);

    link.losesToServer.set(true);
    broker.publish(topic, "unlock");
    awaitCommands("unlock");
    link.cut();
    awaitInLog("Received UNSUBSCRIBE from prisec", count("Received UNSUBSCRIBE from prisec") + 1);
    broker.publish(topic, "between");
    awaitCommands("unlock", "between");

    link.losesToClient.set(true);
    broker.publish(topic, "unlock");
    await().until(() -> link.lost.get() > topic.length());
    link.cut();
    broker.publish(topic, "last");

    awaitCommands("unlock", "between", "unlock", "last");
    assertThat(count("Sending PUBLISH to prisec\\w+ \\(d1")).isGreaterThanOrEqualTo(2);
  }

  @Test
  @Tag("store")
  void anOrderThatMayHaveOutlivedItsTtlInTheBrokerNeverRuns() throws Exception {
    subscribe(link.port(), TOPIC, "ttl: 1h");
    unsubscribe();
    // More than the broker sends at once.
    broker.publish(topic, "unlock", "--repeat", "40");
    broker.publish(topic, "patient", "-D", "publish", "message-expiry-interval", "600");
    long left = Instant.now().minus(Duration.ofMinutes(61)).toEpochMilli();
    update("UPDATE mqtt_session SET caught_up_at = " + left);

    subscribe(link.port(), TOPIC, "ttl: 1h");
    await().until(() -> update("UPDATE mqtt_session SET id = id WHERE caught_up_at > " + left) > 0);
    broker.publish(topic, "new");

    await().until(() -> commands().size() == 42);
    assertThat(commands())
        .filteredOn(it -> !it.get("state").asString().equals("expired"))
        .map(it -> it.get("payload").asString())
        .containsExactly("patient", "new");
    assertThat(fields(results.next(), "payload", "state")).containsExactly("unlock", "expired");
  }

  @Test
  void aReplicaThatHasLostItsTurnLeavesTheMessageToTheNext() throws Exception {
    subscribe(link.port(), TOPIC, "");

    try (Connection other = TestDatabase.holdWriteLock(site.home);
        Statement statement = other.createStatement()) {
      statement.execute("UPDATE mqtt_session SET turn = turn + 1");
      broker.publish(topic, "unlock");
      awaitInLog("Sending PUBLISH to prisec", 1);
      // Long enough for the gateway to wait for the lock, with the message in hand.
      Thread.sleep(300);
      other.commit();
    }

    awaitCommands("unlock");
    assertThat(count("Sending PUBLISH to prisec\\w+ \\(d1")).isEqualTo(1);
  }

  @Test
  @Tag("store")
  @EnabledIf(TestDatabase.IS_SHARED)
  void replicasMakeOneCommandOfOneMessageThroughATakeover() throws Exception {
    subscribe(link.port(), TOPIC, "");
    GatewayHome home = new GatewayHome(folder.resolve("other"));
    Files.createDirectories(home.folder());
    Files.copy(site.home.keys(), home.keys());
    Files.writeString(
        home.config(),
        Files.readString(site.home.config())
            .replace(":" + link.port() + "/", ":" + broker.port() + "/"));

    try (Gateway other = Gateway.start(home, null, null, null)) {
      broker.publish(topic, "first");
      awaitCommands("first");
      link.losesToServer.set(true);
      broker.publish(topic, "in doubt");
      awaitCommands("first", "in doubt");
      assertThat(count(" as prisec")).isEqualTo(1);

      site.configure("");
      link.cut();
      broker.publish(topic, "last");
      awaitCommands("first", "in doubt", "last");

      assertThat(count("Sending PUBLISH to prisec\\w+ \\(d1")).isPositive();
      door = door.at(other.coapAddresses().get(0));
      String id = confirm("done");
      assertThat(fields(results.next(), "id")).containsExactly(id);
    }
  }

  @Test
  void aBacklogLargerThanTheGatewayHoldsArrivesWhole() throws Exception {
    subscribe(link.port(), TOPIC, "mqtt-version: 3.1.1");
    unsubscribe();
    String large = "x".repeat(65_000);
    broker.publish(topic, large, "--repeat", "63");
    broker.publish(topic, "last");

    site.configure(settings(link.port(), TOPIC, "mqtt-version: 3.1.1"));

    List<String> expected = new ArrayList<>(Collections.nCopies(63, large));
    expected.add("last");
    awaitInLog("Received PUBACK from prisec", 64);
    awaitCommands(expected.toArray(String[]::new));
    assertThat(count(" as prisec")).isEqualTo(3);
  }

  @Test
  void propertiesGiveAKeyAnExpiryAndARequest() throws Exception {
    subscribe(link.port(), TOPIC, "ttl: 1h");

    for (int i = 0; i < 2; i++) {
      broker.publish(topic, "once", "-D", "publish", "user-property", "idempotency-key", "k1");
    }
    broker.publish(
        topic,
        "brief",
        ("-D publish message-expiry-interval 2 -D publish content-type text/plain"
                + " -D publish user-property Prisec-Method PUT"
                + " -D publish user-property Prisec-Path /lock")
            .split(" "));

    assertThat(fields(results.next(), "state", "method", "path", "payloadType"))
        .containsExactly("expired", "PUT", "/lock", "text/plain; charset=utf-8");
    awaitCommands("once", "brief");
    JsonNode first = commands().get(0);
    assertThat(
            Duration.between(
                Instant.parse(first.get("createdAt").asString()),
                Instant.parse(first.get("expiresAt").asString())))
        .hasHours(1);
  }

  @Test
  void aSenderIsToldWhyItsMessageMadeNoCommand() throws Exception {
    site.api(
            "POST",
            "/devices",
            "{`id`:`a+b#?`,`level`:`basic`,`environment`:`private`,`owner`:`bo`}")
        .expect(201);
    subscribe(link.port(), TOPIC, "");
    subscribe(link.port(), "{owner}/{device}/commands", "");

    broker.publish("ana/nobody/commands", "1");
    broker.publish("bo/" + door.id() + "/commands", "2");
    broker.publish("ana/" + door.id() + "/commands", "x".repeat(65_537));
    broker.publish("ana/%73" + door.id().substring(1) + "/commands", "another spelling");
    broker.publish("bo/a%2Bb%23?/commands", "odd");
    broker.publish("ana/" + door.id() + "/commands", "good");

    for (String reason : List.of("'nobody'", "the device's owner", "over 65536 bytes")) {
      List<String> refusal = fields(results.next(), "state", "reason");
      assertThat(refusal.get(0)).isEqualTo("refused");
      assertThat(refusal.get(1)).contains(reason);
    }
    awaitCommands("good");
    assertThat(site.api("GET", "/devices/a%2Bb%23%3F/commands", null).expect(200).text())
        .contains("\"odd\"");
    assertThat(broker.log()).containsPattern("prisec\\w+ campus/\\+/commands\n");
  }

  @Test
  void aMessageThatMqttBarsHoldsUpNoOther() throws Exception {
    subscribe(link.port(), TOPIC, "");
    unsubscribe();
    broker.publish(topic, "before", "-D", "publish", "user-property", "Idempotency-Key", "k1");
    broker.publish(topic, "barred", "-D", "publish", "response-topic", "replies/#");
    broker.publish(topic, "after", "-D", "publish", "user-property", "Idempotency-Key", "k2");

    site.configure(settings(link.port(), TOPIC, ""));

    assertThat(fields(results.next(), "reason").get(0)).contains("response topic");
    awaitCommands("before", "after");
    assertThat(commands()).map(it -> it.get("key").asString()).containsExactly("k1", "k2");
  }

  @Test
  void aResultOutlastsAnOutageOfTheBrokerWhichShowsInTheMetrics() throws Exception {
    subscribe(broker.port(), TOPIC, "");
    broker.publish(topic, "unlock");
    awaitCommands("unlock");

    broker.stop();
    String id = confirm("open");
    await().until(() -> metrics().contains("prisec_gateway_mqtt_commands_problem 1"));
    broker.start();

    assertThat(fields(results.next(), "id", "result")).containsExactly(id, "open");
    await().until(() -> metrics().contains("prisec_gateway_mqtt_commands_problem 0"));
    awaitCommands("unlock");
  }

  private static String settings(int port, String from, String more) {
    return "commands: {from: 'mqtt://127.0.0.1:%d/%s', %s}".formatted(port, from, more);
  }

  private void subscribe(int port, String from, String more) throws Exception {
    long before = count("Sending SUBACK to prisec");
    site.configure(settings(port, from, more));
    awaitInLog("Sending SUBACK to prisec", before + 1);
  }

  private void unsubscribe() throws IOException {
    site.configure("");
    awaitInLog("Received DISCONNECT from prisec", 1);
  }

  private int update(String sql) throws SQLException {
    try (Connection other = TestDatabase.holdWriteLock(site.home);
        Statement statement = other.createStatement()) {
      int rows = statement.executeUpdate(sql);
      other.commit();
      return rows;
    }
  }

  private long count(String pattern) throws IOException {
    return broker.log().lines().filter(it -> it.matches(".*" + pattern + ".*")).count();
  }

  private void awaitInLog(String pattern, long times) {
    await().pollInterval(Duration.ofMillis(20)).until(() -> count(pattern) >= times);
  }

  /** Oldest first. */
  private List<JsonNode> commands() {
    List<JsonNode> all = new ArrayList<>();
    site.api("GET", "/devices/" + door.id() + "/commands", null)
        .expect(200)
        .json()
        .get("items")
        .forEach(it -> all.add(0, it));
    return all;
  }

  private void awaitCommands(String... payloads) {
    await().pollInterval(Duration.ofMillis(20)).until(() -> commands().size() >= payloads.length);
    assertThat(commands()).map(it -> it.get("payload").asString()).containsExactly(payloads);
  }

  /** As the device. Returns the command's id. */
  private String confirm(String result) throws InterruptedException {
    Response command =
        await().until(() -> door.send(Code.GET, "/commands", ""), it -> it.getPayloadSize() > 0);
    String id = HexFormat.of().formatHex(command.getOptions().getETags().get(0));
    assertThat(door.send(Code.POST, "/commands/" + id, result).isSuccess()).isTrue();
    return id;
  }

  private static List<String> fields(Mosquitto.Message message, String... names) {
    JsonNode json = JsonMapper.shared().readTree(message.text());
    return List.of(names).stream().map(it -> json.path(it).asString()).toList();
  }

  private String metrics() {
    return site.call("GET", "/metrics", null, "text/plain", site.token).text();
  }
}
