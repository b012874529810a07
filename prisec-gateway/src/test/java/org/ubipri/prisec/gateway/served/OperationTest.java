package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.TestDatabase;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.testkit.StopNotice;

@Tag("store")
class OperationTest extends SiteCase {
  @Test
  void savedSettingsTakeEffectAndBadOnesLeaveTheOldInForce() throws Exception {
    Sensor sensor = site.sensor(",`ciphers`:[`LEA`]");
    site.write("routes: [{path: /r, to: SERVICE}]");
    await().until(() -> sensor.send(Code.GET, "/r", "").isSuccess());

    site.write("routes: [{path: /other, to: SERVICE}]\npolicy: later.json");
    await().until(() -> warnings().contains("later.json"));
    assertThat(sensor.send(Code.GET, "/r", "").isSuccess()).isTrue();
    site.api("POST", "/reload", null).expect(400);

    Files.writeString(
        site.home.root().resolve("later.json"),
        "{\"schemaVersion\":1,\"name\":\"later\",\"extends\":\"standards-only\"}");
    await().until(() -> sensor.echo() == ResponseCode.FORBIDDEN);
    assertThat(warnings()).isEqualTo("[]");
    awaitFinding(sensor, "cipher list has nothing that policy later allows");
  }

  @Test
  void aChangeThatNeedsARestartSaysSo() throws IOException {
    site.configure("limits: {body-bytes: 2048}");

    assertThat(warnings()).contains("need a restart");
  }

  @Test
  void aDeviceOverItsRateWaitsWhileOthersAreServed() throws Exception {
    site.configure("limits: {device-rate: 1}");
    Sensor noisy = site.sensor("");

    await()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> noisy.echo() == ResponseCode.TOO_MANY_REQUESTS);

    assertThat(site.sensor("").echo()).isEqualTo(ResponseCode.CHANGED);
    await().until(() -> noisy.echo() == ResponseCode.CHANGED);
  }

  @Test
  void aStockClientThatRunsOutOfNumbersWaitsForALockedDatabaseAndHoldsUpNobody() throws Exception {
    site.configure("routes: [{path: /r, to: SERVICE}]");
    Sensor granted = site.sensor("");
    Sensor stock = site.sensor("", PrisecClient.Builder::withoutGrants);
    assertThat(granted.echo()).isEqualTo(ResponseCode.CHANGED);
    assertThat(stock.echo()).isEqualTo(ResponseCode.CHANGED);

    Request waiting;
    Response response;
    try (Connection importer = TestDatabase.holdWriteLock(site.home)) {
      if (TestDatabase.isShared()) {
        // Replicas reserve without the write lock.
        try (Statement statement = importer.createStatement()) {
          statement.execute("LOCK TABLE contexts");
        }
      }
      // Each observation's first response takes a number of the gateway's own.
      do {
        waiting = stock.start(stock.request(Code.GET, "/inbox", "").setObserve());
        response = waiting.waitForResponse(2500);
      } while (response != null && response.isSuccess());

      assertThat(granted.send(Code.GET, "/r", "").getCode()).isEqualTo(ResponseCode.CONTENT);
      assertThat(response).isNull();
      assertThat(waiting.getSendError()).isNull();
      importer.rollback();
    }

    assertThat(Sensor.responseTo(waiting).getCode()).isEqualTo(ResponseCode.CONTENT);
  }

  @Test
  void probesAreAnsweredWhileChangesWaitAndTooManyOfThoseAreRefused() throws Exception {
    List<Future<Site.Reply>> changes = new ArrayList<>();
    try (Connection importer = TestDatabase.holdWriteLock(site.home)) {
      for (int i = 0; i < 16 + 112 + 1; i++) {
        changes.add(site.threads.submit(() -> site.api("DELETE", "/devices/nobody", null)));
      }
      await().until(() -> changes.stream().anyMatch(Future::isDone));

      site.call("GET", "/health/live", null, "text/plain", null).expect(200);
      site.call("GET", "/metrics", null, "text/plain", site.token).expect(200);
      assertThat(changes).filteredOn(Future::isDone).hasSize(1);
      importer.rollback();
    }

    List<Integer> statuses = new ArrayList<>();
    for (Future<Site.Reply> change : changes) {
      statuses.add(change.get().status());
    }
    assertThat(statuses).containsOnlyOnce(503).containsOnly(404, 503);
  }

  @Test
  void aSecondGatewayOnOneHomeOrOnABusyPortSaysWhyItCannotStart(@TempDir Path other)
      throws IOException {
    assertThatThrownBy(() -> Gateway.start(site.home, null, 0, 0))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("has it open");

    int busy = URI.create(site.gateway.coapAddresses().get(0)).getPort();
    Path config =
        Files.writeString(
            other.resolve("own.yaml"), "listeners: [{port: 0}, {port: " + busy + "}]");
    assertThatThrownBy(() -> Gateway.start(new GatewayHome(other), config, null, 0))
        .hasMessageContaining("Cannot listen for CoAP on 127.0.0.1:" + busy);
  }

  @Test
  void aFirstStartWarnsOfNothingAndShowsItsOwnMetricsAndTheJvms(@TempDir Path other)
      throws IOException {
    PrintStream standardError = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try (Site own = new Site(other)) {
      assertThat(own.call("GET", "/metrics", null, "text/plain", own.token).text())
          .contains("prisec_gateway_devices 0.0", "jvm_memory_used_bytes");
    } finally {
      System.setErr(standardError);
    }

    assertThat(log.toString(UTF_8).lines())
        .filteredOn(
            line ->
                line.startsWith("[" + Thread.currentThread().getName() + "]")
                    || line.startsWith("[admin-start]"))
        .noneMatch(line -> line.contains(" WARN "));
  }

  @Test
  void everyMetricHasHelpAndExistsFromTheStart(@TempDir Path other) throws Exception {
    try (Site own = new Site(other)) {
      own.configure("routes: {path: r, to: 'SERVICE'}");
      own.handler = it -> Site.respond(it, 500, "");
      List<String> first = seriesOf(own);
      Sensor sensor = own.sensor("");
      for (String path : List.of("/echo", "/r", "/none")) {
        sensor.send(Code.POST, path, "1");
      }
      own.api("GET", "/devices/nobody", null).expect(404);

      assertThat(seriesOf(own)).isEqualTo(first);
      assertThat(first)
          .filteredOn(line -> line.startsWith("# HELP"))
          .isNotEmpty()
          .allMatch(line -> line.matches("# HELP \\S+ \\S.*"));
    }
  }

  /** Without their values, and without the pauses, which the JVM labels as they happen. */
  private static List<String> seriesOf(Site of) {
    return of.call("GET", "/metrics", null, "text/plain", of.token)
        .text()
        .lines()
        .filter(line -> !line.matches("(# \\w+ )?jvm_gc_(pause|concurrent_phase).*"))
        .map(line -> line.startsWith("#") ? line : line.substring(0, line.lastIndexOf(' ')))
        .sorted()
        .toList();
  }

  @Test
  void stoppingTellsObserversFinishesWhatRunsAndLeavesWhatIsNew(@TempDir Path other)
      throws Exception {
    try (Site own = new Site(other)) {
      own.configure("routes: [{path: /r, to: SERVICE, timeout: 60s}]");
      CountDownLatch release = new CountDownLatch(1);
      own.handler = it -> HttpRouteTest.hold(release, () -> Site.respond(it, 200, "done"));
      Sensor sensor = own.sensor("");
      site.clients.addAll(own.clients);
      Request slow = sensor.start(sensor.request(Code.POST, "/r", ""));
      await().until(() -> !own.seen.isEmpty());
      own.configure("routes: [{path: /r, to: SERVICE/replaced}]");
      Sensor observer = own.sensor("");
      CompletableFuture<Response> notice = StopNotice.to(observer.client().endpoint());
      assertThat(observer.observe("/inbox").next().getCode()).isEqualTo(ResponseCode.CONTENT);

      Future<?> stopped = own.threads.submit(own.gateway::close);
      assertThat(notice).succeedsWithin(Sensor.PATIENCE);
      Request late = sensor.start(sensor.request(Code.POST, "/r", ""));
      assertThatThrownBy(() -> stopped.get(700, TimeUnit.MILLISECONDS))
          .isInstanceOf(TimeoutException.class);
      release.countDown();

      assertThat(Sensor.responseTo(slow).getPayloadString()).isEqualTo("done");
      stopped.get();
      assertThat(late.waitForResponse(500)).isNull();
      assertThat(late.isAcknowledged()).isFalse();
      assertThat(own.seen).hasSize(1);
      try (Store store = Store.open(own.home)) {
        assertThat(store.lastStart().seemsToRun()).isFalse();
        assertThat(store.audit().page(sensor.id(), AuditEvent.Kind.DECISION, Long.MAX_VALUE, 9))
            .isNotEmpty();
      }
    }
  }

  @Test
  void theAdminApiSpeaksTlsByConfiguration(@TempDir Path other) throws Exception {
    Certificates own = Certificates.in(other.resolve("my certs"));
    Path config =
        Files.writeString(
            other.resolve("own.yaml"),
            "admin: {tls: {certificate: my certs/cert.pem, key: my certs/key.pem}}");

    try (Gateway gateway = Gateway.start(new GatewayHome(other), config, 0, 0)) {
      HttpRequest probe =
          HttpRequest.newBuilder(URI.create(gateway.adminAddress() + "/health/live")).build();

      assertThat(gateway.adminAddress()).startsWith("https://");
      assertThat(
              HttpClient.newBuilder()
                  .sslContext(own.context())
                  .build()
                  .send(probe, HttpResponse.BodyHandlers.ofString())
                  .body())
          .contains("UP");
    }
  }

  private String warnings() {
    return site.call("GET", "/health/ready", null, "text/plain", site.token)
        .expect(200)
        .json()
        .get("warnings")
        .toString();
  }
}
