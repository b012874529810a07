package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.testkit.Mosquitto;

/** Routes to a real Mosquitto, as its own subscriber sees them. */
@Tag("slow")
class MqttRouteTest extends SiteCase {
  @TempDir Path folder;
  private Mosquitto broker;
  private Mosquitto.Subscriber subscriber;

  @AfterEach
  void stop() throws Exception {
    site.configure("");
    broker.close();
  }

  @Test
  void aReadingArrivesAsJsonWithItsSender() throws Exception {
    start();
    route("/campus/{device}/readings", "format: json");
    Sensor sensor = site.sensor(",`owner`:`Zoë`");
    Request request =
        TemplatesAndJsonTest.withCbor(
            sensor.request(Code.POST, "/r", ""),
            MediaTypeRegistry.APPLICATION_SENML_CBOR,
            "81a200617402f94d60");

    assertThat(sensor.send(request).getCode()).isEqualTo(ResponseCode.CHANGED);

    Mosquitto.Message message = subscriber.next();
    assertThat(message.topic()).isEqualTo("campus/" + sensor.id() + "/readings");
    assertThat(message.text()).isEqualTo("[{\"n\":\"t\",\"v\":21.5}]");
    assertThat(message.qos()).isEqualTo(1);
    assertThat(message.contentType()).isEqualTo("application/senml+json");
    assertThat(message.properties())
        .matches(
            "Prisec-Device:%s Prisec-Owner:Zoë Prisec-Level:basic Prisec-Environment:private Prisec-Cipher:AES-128-GCM Idempotency-Key:%s Prisec-Received:\\S+Z Prisec-Forward-Secrecy:true"
                .formatted(sensor.id(), HttpRouteTest.UUID));
  }

  @Test
  void namesAndPathsAddNoWildcardAndNoLevel() throws Exception {
    start();
    route("/{owner}/a%20b", "");
    Sensor sensor = site.sensor(",`owner`:`$a+b#c?d%2B`");
    Request request = sensor.request(Code.PUT, "/r", "");
    request.getOptions().addUriPath("x/#").addUriPath("\u0001é");

    assertThat(sensor.send(request).getCode()).isEqualTo(ResponseCode.CHANGED);
    assertThat(subscriber.next().topic()).isEqualTo("%24a%2Bb%23c?d%252B/a b/x%2F%23/%01é");

    assertThat(sensor.send(Code.POST, "/r?a=1", "").getCode()).isEqualTo(ResponseCode.BAD_REQUEST);
    assertThat(sensor.send(Code.POST, "/r" + "/a".repeat(33), "").getCode())
        .isEqualTo(ResponseCode.BAD_REQUEST);
    assertThat(sensor.send(Code.GET, "/r", "").getCode())
        .isEqualTo(ResponseCode.METHOD_NOT_ALLOWED);
    assertThat(site.sensor("").send(Code.POST, "/r", "").getCode())
        .isEqualTo(ResponseCode.FORBIDDEN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void theDeviceWaitsForTheBrokersAcknowledgement(String version) throws Exception {
    start();
    route("/t", "mqtt-version: " + version);
    Sensor sensor = site.sensor("");
    assertThat(post(sensor, "first")).isEqualTo(ResponseCode.CHANGED);

    broker.freeze(true);
    Request held = sensor.start(sensor.request(Code.POST, "/r", "second"));
    await().until(held::isAcknowledged);
    assertThat(held.getResponse()).isNull();
    broker.freeze(false);

    assertThat(Sensor.responseTo(held).getCode()).isEqualTo(ResponseCode.CHANGED);
    assertThat(List.of(subscriber.next().text(), subscriber.next().text()))
        .containsExactly("first", "second");
    assertThat(broker.log()).containsPattern("as prisec\\w+ \\(p" + (version.equals("5") ? 5 : 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"5", "3.1.1"})
  void whatFailedInAnOutageIsNotSentAfterIt(String version) throws Exception {
    start();
    broker.stop();
    route("/t", "mqtt-version: " + version);
    Sensor sensor = site.sensor("");

    for (String reading : List.of("after the start", "after a restart")) {
      assertThat(post(sensor, "lost")).isEqualTo(ResponseCode.BAD_GATEWAY);
      broker.start();
      await().until(() -> post(sensor, reading) == ResponseCode.CHANGED);
      // The subscriber may get the earlier reading again, if it had not acknowledged it.
      await()
          .until(
              () -> {
                String text = subscriber.next().text();
                assertThat(text).isNotEqualTo("lost");
                return text.equals(reading);
              });
      broker.stop();
    }
  }

  @Test
  void aSilentBrokerCostsATimeoutAndThenANewConnection() throws Exception {
    start();
    route("/t", "timeout: 1s, concurrency: 1");
    Sensor sensor = site.sensor("");
    await().until(() -> post(sensor, "1") == ResponseCode.CHANGED);

    broker.freeze(true);
    assertThat(post(sensor, "2")).isEqualTo(ResponseCode.GATEWAY_TIMEOUT);
    broker.freeze(false);

    await().until(() -> post(sensor, "3") == ResponseCode.CHANGED);
    assertThat(broker.log().lines().filter(it -> it.contains(" as prisec"))).hasSizeGreaterThan(1);
  }

  @Test
  void moreReadingsThanTheBrokerTakesAtOnceArriveOnceEach() throws Exception {
    start("max_inflight_messages 2");
    route("/t", "");
    Sensor sensor = site.sensor("");
    sensor.echo();
    List<Request> requests = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      requests.add(sensor.start(sensor.request(Code.POST, "/r", "reading " + i)));
    }

    List<String> arrived = new ArrayList<>();
    for (Request request : requests) {
      assertThat(Sensor.responseTo(request).getCode()).isEqualTo(ResponseCode.CHANGED);
      arrived.add(subscriber.next().text());
    }
    assertThat(arrived)
        .containsExactlyInAnyOrderElementsOf(
            requests.stream().map(Request::getPayloadString).toList());
  }

  @Test
  void aRefusalReachesTheDeviceAndSparesTheConnection() throws Exception {
    Files.writeString(folder.resolve("acl"), "topic write t/open\n");
    start("acl_file acl", "max_packet_size 1000");
    route("/t", "");
    Sensor sensor = site.sensor("");

    Response barred = sensor.send(Code.POST, "/r/closed", "1");
    Response large = sensor.send(Code.POST, "/r/open", "x".repeat(900));

    assertThat(barred.getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(barred.getPayloadString()).contains("not authorized");
    assertThat(large.getCode()).isEqualTo(ResponseCode.REQUEST_ENTITY_TOO_LARGE);
    assertThat(sensor.send(Code.POST, "/r/open", "2").getCode()).isEqualTo(ResponseCode.CHANGED);
    assertThat(subscriber.next().text()).isEqualTo("2");
    assertThat(broker.log().lines().filter(it -> it.contains(" as prisec"))).hasSize(1);
  }

  @Test
  void tlsAndThePasswordAreChecked() throws Exception {
    Certificates.in(folder);
    Mosquitto.writePassword(folder, "gateway", "s3cret");
    start("certfile cert.pem", "keyfile key.pem", "password_file passwords");
    String trust = ", certificates: " + folder.resolve("cert.pem");
    String route = "routes: {path: /r, to: 'mqtts://%s:%d/t', username: gateway, password: %s}";

    for (String version : List.of("5", "3.1.1")) {
      String rest = trust + ", mqtt-version: " + version;
      site.configure(route.formatted("127.0.0.1", broker.port(), "wrong" + rest));
      assertRefused("Check 'username' and 'password'");
      site.configure(route.formatted("127.0.0.1", broker.port(), "s3cret" + rest));
      assertThat(post(site.sensor(""), version)).isEqualTo(ResponseCode.CHANGED);
      assertThat(subscriber.next().text()).isEqualTo(version);
    }
    site.configure(route.formatted("127.0.0.1", broker.port(), "s3cret"));
    assertRefused("TLS: ");
    // The certificate is trusted, and names only the address.
    site.configure(route.formatted("localhost", broker.port(), "s3cret" + trust));
    assertRefused("localhost found");
    route("/t", "");
    assertRefused("needs mqtts");
  }

  private void assertRefused(String cause) throws Exception {
    PrintStream standardError = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      assertThat(post(site.sensor(""), "never")).isEqualTo(ResponseCode.BAD_GATEWAY);
    } finally {
      System.setErr(standardError);
    }
    assertThat(log.toString(UTF_8)).contains(cause).doesNotContain("s3cret");
  }

  private static ResponseCode post(Sensor sensor, String reading) throws InterruptedException {
    return sensor.send(Code.POST, "/r", reading).getCode();
  }

  private void start(String... settings) throws Exception {
    broker = new Mosquitto(folder, settings);
    subscriber = broker.subscribe("#");
  }

  private void route(String topic, String settings) throws Exception {
    site.configure("routes: {path: /r, to: '" + broker.url() + topic + "', " + settings + "}");
  }
}
