package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.eclipse.californium.core.coap.CoAP.Code.POST;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.FORBIDDEN;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.testkit.DtlsDevice;
import tools.jackson.databind.JsonNode;

class ForwardSecretSiteTest extends DtlsCase {
  private static final Prisec PRISEC = Prisec.builder().build();
  private static final Offer OLD =
      Offer.any().withCiphersNamed("AES").withForwardSecrecy(ForwardSecrecy.NONE);
  private static final CipherSuite ECDHE = CipherSuite.TLS_ECDHE_PSK_WITH_AES_256_GCM_SHA378;
  private static final CipherSuite PLAIN = CipherSuite.TLS_PSK_WITH_AES_256_GCM_SHA378;
  private static final String DEMANDING =
      "{`schemaVersion`:1,`name`:`secret`,`extends`:`default`,`forwardSecrecy`:{`advanced`:true}}";

  private double counted(boolean forwardSecret) {
    String series = "prisec_gateway_secrecy_total{forward_secret=\"" + forwardSecret + "\"} ";
    return site.call("GET", "/metrics", null, "text/plain", site.token)
        .text()
        .lines()
        .filter(it -> it.startsWith(series))
        .mapToDouble(it -> Double.parseDouble(it.substring(series.length())))
        .findAny()
        .orElseThrow();
  }

  private void awaitUse(String id, String use) {
    await()
        .untilAsserted(
            () ->
                assertThat(
                        site.api("GET", "/devices/" + id, null)
                            .json()
                            .get("forwardSecrecy")
                            .asString())
                    .isEqualTo(use));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", queue: {}"})
  void theUpstreamAndTheMetricsAreToldOfEachRequest(String queue) throws Exception {
    site.configure("routes: [{path: /data, to: SERVICE/data" + queue + "}]");
    double with = counted(true);
    double without = counted(false);

    site.sensor("").send(POST, "/data", "grant");
    site.sensor("", it -> it.offer(OLD)).send(POST, "/data", "old grant");
    site.sensor("", PrisecClient.Builder::withoutGrants).send(POST, "/data", "stock");
    connect(enrol(LONG_KEY), LONG_KEY, ECDHE).send(POST, "/data", "ECDHE");
    connect(enrol(LONG_KEY), LONG_KEY, PLAIN).send(POST, "/data", "PSK");

    await().until(() -> site.seen.size() == 5);
    assertThat(site.seen)
        .map(it -> it.body() + " " + it.headers().getFirst("Prisec-Forward-Secrecy"))
        .containsOnly("grant true", "old grant false", "stock false", "ECDHE true", "PSK false");
    assertThat(List.of(counted(true) - with, counted(false) - without)).containsExactly(2.0, 3.0);
  }

  /** The same device, with other software. */
  private void echoAs(String id, UnaryOperator<PrisecClient.Builder> software) throws Exception {
    try (CredentialsFile file = CredentialsFile.open(site.home.root().resolve(id + ".json"));
        PrisecClient client =
            software
                .apply(PrisecClient.builder(PRISEC, file).transport(Sensor.transport()))
                .build()) {
      new Sensor(id, client, site.gateway.coapAddresses().get(0)).echo();
    }
  }

  private String exported() throws Exception {
    String id = site.sensor("").id();
    for (AutoCloseable opened : site.clients) {
      opened.close();
    }
    site.clients.clear();
    return id;
  }

  private JsonNode listed(String id) {
    return site.api("GET", "/device-search?text=" + id, null)
        .expect(200)
        .json()
        .get("items")
        .get(0);
  }

  @Test
  void aDeviceThatStopsIsShownUntilItResumesOrGetsANewSecret() throws Exception {
    String id = exported();
    awaitUse(id, "unknown");
    echoAs(id, it -> it.offer(OLD));
    awaitUse(id, "no");
    echoAs(id, it -> it);
    awaitUse(id, "yes");
    assertThat(findingsOf(id)).doesNotContain("forward secrecy");

    echoAs(id, it -> it.offer(OLD));
    awaitUse(id, "stopped");
    assertThat(findingsOf(id)).contains("It has stopped using forward secrecy");
    echoAs(id, it -> it);
    awaitUse(id, "yes");
    echoAs(id, PrisecClient.Builder::withoutGrants);
    awaitUse(id, "stopped");
    assertThat(listed(id).get("forwardSecrecy").asString()).isEqualTo("stopped");
    assertThat(listed(id).get("client").asString()).isEqualTo("stock");

    site.api("POST", "/devices/" + id + "/export", "{`format`:`json`}").expect(200);
    awaitUse(id, "unknown");
  }

  @Test
  void thePreviewCountsWhomADemandThenRefuses() throws Exception {
    Sensor lamp = site.sensor("");
    Sensor old = site.sensor("", it -> it.offer(OLD));
    Sensor stock = site.sensor("", PrisecClient.Builder::withoutGrants);
    String ecdheId = enrol(LONG_KEY);
    String plainId = enrol(LONG_KEY);
    DtlsDevice ecdhe = connect(ecdheId, LONG_KEY, ECDHE);
    DtlsDevice plain = connect(plainId, LONG_KEY, PLAIN);
    List<String> lacking = List.of(old.id(), stock.id(), plainId);
    List<String> all = new ArrayList<>(lacking);
    all.addAll(List.of(lamp.id(), ecdheId));
    all.forEach(id -> setContext(id, "{`level`:`advanced`}"));
    for (Sensor sensor : List.of(lamp, old, stock)) {
      assertThat(sensor.echo().isSuccess()).isTrue();
    }
    for (DtlsDevice device : List.of(ecdhe, plain)) {
      assertThat(device.send(POST, "/echo", "x").isSuccess()).isTrue();
    }
    all.forEach(id -> awaitUse(id, lacking.contains(id) ? "no" : "yes"));

    JsonNode preview = site.api("POST", "/policy/preview", DEMANDING).expect(200).json();
    assertThat(preview.get("lockedOut").get("first").values())
        .filteredOn(it -> all.contains(it.get("id").asString()))
        .allMatch(it -> it.get("reason").asString().contains("forward secrecy is demanded"))
        .map(it -> it.get("id").asString())
        .containsExactlyInAnyOrderElementsOf(lacking);

    Files.writeString(site.home.root().resolve("secret.json"), DEMANDING.replace('`', '"'));
    site.configure("policy: secret.json");
    assertThat(lamp.echo().isSuccess()).isTrue();
    assertThat(ecdhe.send(POST, "/echo", "x").isSuccess()).isTrue();
    assertThat(
            List.of(
                old.send(POST, "/echo", "x"),
                stock.send(POST, "/echo", "x"),
                plain.send(POST, "/echo", "x")))
        .allMatch(it -> it.getCode() == FORBIDDEN)
        .map(Response::getPayloadString)
        .allMatch(it -> it.matches("(?s).*forward.secre.*"));
    lacking.forEach(id -> awaitFinding(id, "NO_FORWARD_SECRECY"));
  }
}
