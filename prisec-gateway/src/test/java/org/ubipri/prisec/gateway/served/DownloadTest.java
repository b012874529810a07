package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DownloadTest extends SiteCase {
  private static final int LARGEST = 16 << 20;
  private static final String ROUTES =
      "limits: {device-rate: unlimited, address-rate: unlimited}\n"
          + "routes: [{path: /fw, to: 'SERVICE/files'%s}, {path: /put, to: SERVICE}]";

  private volatile byte[] file = random(100_000);

  @BeforeEach
  void openTheRoutes() throws IOException {
    site.configure(ROUTES.formatted(""));
    serve();
  }

  private static byte[] random(int size) {
    byte[] bytes = new byte[size];
    ThreadLocalRandom.current().nextBytes(bytes);
    return bytes;
  }

  private void serve(String... headers) {
    site.handler = exchange -> send(exchange, file, file.length, headers);
  }

  private static void send(HttpExchange exchange, byte[] body, int length, String... headers)
      throws IOException {
    for (int i = 0; i < headers.length; i += 2) {
      exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
    }
    try (exchange) {
      exchange.sendResponseHeaders(200, length);
      exchange.getResponseBody().write(body);
    }
  }

  private static Request blockRequest(Sensor sensor, int szx, int number) {
    Request request = sensor.request(Code.GET, "/fw/a.bin", "");
    request.getOptions().setBlock2(szx, false, number);
    request.setMaxResourceBodySize(LARGEST);
    return request;
  }

  private static Response block(Sensor sensor, int szx, int number) throws InterruptedException {
    return sensor.send(blockRequest(sensor, szx, number));
  }

  private static byte[] whole(Sensor sensor) throws InterruptedException {
    return sensor.send(Code.GET, "/fw/a.bin", "").getPayload();
  }

  private long keptBytes() {
    String metrics = site.call("GET", "/metrics", null, "text/plain", site.token).text();
    return metrics
        .lines()
        .filter(it -> it.startsWith("prisec_gateway_downloads_bytes"))
        .mapToLong(it -> (long) Double.parseDouble(it.substring(it.lastIndexOf(' '))))
        .sum();
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, 65_537, LARGEST})
  void anyBlockOfAnySizeComesFromOneFetch(int size) throws Exception {
    file = random(size);
    Sensor sensor = site.sensor("");
    Set<String> tags = new HashSet<>();

    for (int szx = 0; szx <= 6 && 16 << szx < size; szx++) {
      int bytes = 16 << szx;
      int last = (size - 1) / bytes;
      for (int number : List.of(last, 1, (last + 1) / 2)) {
        Response block = block(sensor, szx, number);
        assertThat(block.getPayload())
            .isEqualTo(
                Arrays.copyOfRange(file, number * bytes, Math.min(size, (number + 1) * bytes)));
        assertThat(block.getOptions().getBlock2())
            .isEqualTo(new BlockOption(szx, number < last, number));
        assertThat(block.getOptions().getSize2()).isEqualTo(size);
        tags.add(HexFormat.of().formatHex(block.getOptions().getETags().get(0)));
      }
      if (szx == 0) {
        sensor.client().networkChanged();
      }
    }

    assertThat(block(sensor, 6, size / 1024 + 1).getCode()).isEqualTo(ResponseCode.BAD_OPTION);
    assertThat(tags).hasSize(1);
    assertThat(site.seen).hasSize(1);
  }

  @Test
  void theDefaultRatesSlowADownloadAndLeaveRoomForOtherRequests() throws Exception {
    site.configure("routes: [{path: /fw, to: SERVICE}]");
    file = random(1100 * 64);
    Sensor sensor = site.sensor("");
    long start = System.nanoTime();

    assertThat(block(sensor, 2, 0).getPayload()).isEqualTo(file);

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(2));
    assertThat(sensor.echo()).isEqualTo(ResponseCode.CHANGED);
  }

  @Test
  void textOfUnknownLengthIsRecodedAndALargeFirstBlockStaysWhole() throws Exception {
    String text = "a\u00e9\ud83d\ude00".repeat(20_000);
    site.handler =
        it -> send(it, text.getBytes(UTF_16), 0, "Content-Type", "text/plain; charset=utf-16");

    assertThat(block(site.sensor(""), 6, 0).getPayload()).isEqualTo(text.getBytes(UTF_8));
    assertThat(site.seen).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"16777217,16777217,over 16 MiB", "16777217,0,over 16 MiB", "100000,200000,''"})
  void aBodyThatIsTooLongOrCutShortIsRefusedAndNotKept(int size, int length, String cause)
      throws Exception {
    site.handler = it -> send(it, new byte[size], length);
    long before = keptBytes();

    Response response = block(site.sensor(""), 6, 1);

    assertThat(response.getCode()).isEqualTo(ResponseCode.BAD_GATEWAY);
    assertThat(response.getPayloadString()).endsWith(cause);
    await().until(() -> keptBytes() <= before);
  }

  @Test
  void aTransferKeepsItsVersionAndTheNextHasAnotherTag() throws Exception {
    Sensor sensor = site.sensor("");
    byte[] old = file;
    byte[] tag = block(sensor, 6, 1).getOptions().getETags().get(0);
    file = random(old.length);

    assertThat(block(sensor, 6, 2).getPayload()).isEqualTo(Arrays.copyOfRange(old, 2048, 3072));

    Request again = sensor.request(Code.GET, "/fw/a.bin", "");
    again.getOptions().addETag(tag);
    Response changed = sensor.send(again);
    assertThat(changed.getPayload()).isEqualTo(file);
    Request unchanged = sensor.request(Code.GET, "/fw/a.bin", "");
    unchanged.getOptions().addETag(changed.getOptions().getETags().get(0));
    assertThat(sensor.send(unchanged).getCode()).isEqualTo(ResponseCode.VALID);
  }

  @ParameterizedTest
  @CsvSource({"max-age=60,Accept,3", "'public,max-age=60',Accept,1", "s-maxage=60,Prisec-Owner,2"})
  void devicesShareAResponseOnlyWithLeaveAndEqualBodiesAlways(
      String control, String vary, int fetches) throws Exception {
    serve("Cache-Control", control, "Vary", vary);
    file = random(2000);
    long before = keptBytes();

    for (String owner : List.of("ana", "ana", "rui")) {
      assertThat(whole(site.sensor(",`owner`:`" + owner + "`"))).isEqualTo(file);
    }

    assertThat(site.seen).hasSize(fetches);
    assertThat(keptBytes() - before).isLessThan(2L * file.length);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void firstFetchesAtOnceBecomeOneOnlyIfItIsShared(boolean shared) throws Exception {
    // What was found not to be shared is remembered by the upstream's URI.
    site.configure("routes: [{path: /fw, to: SERVICE/%s}]".formatted(shared));
    CompletableFuture<Void> open = new CompletableFuture<>();
    site.handler =
        it -> {
          open.join();
          String name = it.getRequestHeaders().getFirst("Prisec-Device");
          byte[] body = (name + " ").repeat(10_000).getBytes(UTF_8);
          send(
              it,
              body,
              body.length,
              "Cache-Control",
              shared ? "s-maxage=60" : "max-age=60",
              "ETag",
              "\"01\"");
        };
    List<Sensor> sensors = List.of(site.sensor(""), site.sensor(""), site.sensor(""));
    for (Sensor sensor : sensors) {
      sensor.cipher();
    }
    List<Request> sent = sensors.stream().map(it -> it.start(blockRequest(it, 6, 1))).toList();
    await().until(() -> sent.stream().allMatch(Request::isAcknowledged));

    open.complete(null);

    for (int i = 0; i < sensors.size(); i++) {
      assertThat(Sensor.responseTo(sent.get(i)).getPayloadString())
          .contains(
              shared ? site.seen.get(0).headers().getFirst("Prisec-Device") : sensors.get(i).id());
    }
    assertThat(site.seen).hasSize(shared ? 1 : 3);
  }

  @Test
  void aSharedCopyEndsWhenItIsChangedThroughAnyRouteOrGoesStale() throws Exception {
    Sensor sensor = site.sensor("");
    file = random(2000);
    serve("Cache-Control", "s-maxage=60");
    whole(sensor);

    file = random(2000);
    serve("Cache-Control", "s-maxage=2");
    site.sensor("").send(Code.PUT, "/put/files/a.bin", "new");
    assertThat(whole(sensor)).isEqualTo(file);

    file = random(2000);
    await().until(() -> Arrays.equals(whole(sensor), file));
  }

  @Test
  void everyBlockMeetsAdmissionAndTheRoutesLimits() throws Exception {
    site.configure(ROUTES.formatted(", groups: [fleet]"));
    serve("Cache-Control", "s-maxage=60");
    Sensor member = site.sensor(",`groups`:[`fleet`]");
    Sensor leaver = site.sensor(",`groups`:[`fleet`]");
    assertThat(List.of(block(member, 6, 1), block(leaver, 6, 1))).allMatch(Response::isSuccess);

    site.api("PATCH", "/devices/" + leaver.id(), "{`groups`:[]}").expect(200);
    setContext(member, "{`level`:`blocked`}");

    for (Sensor sensor : List.of(member, leaver, site.sensor(""))) {
      assertThat(block(sensor, 6, 2).getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    }
  }

  @Test
  void aNewOwnerGetsNoBlockOfTheOldOnesResponse() throws Exception {
    Sensor sensor = site.sensor(",`owner`:`ana`");
    block(sensor, 6, 1);
    file = random(file.length);

    site.api("PATCH", "/devices/" + sensor.id(), "{`owner`:`rui`}").expect(200);

    assertThat(block(sensor, 6, 2).getPayload()).isEqualTo(Arrays.copyOfRange(file, 2048, 3072));
  }

  @ParameterizedTest
  @CsvSource({"70000,CONTENT", "100,GATEWAY_TIMEOUT"})
  void aBodyThatKeepsComingExtendsItsTimeoutAndTheQueuesButATrickleDoesNot(
      int piece, ResponseCode code) throws Exception {
    site.configure(ROUTES.formatted(", timeout: 1s, concurrency: 1"));
    site.handler =
        it -> {
          try (it) {
            it.sendResponseHeaders(200, 0);
            for (int i = 0; i < 8; i++) {
              it.getResponseBody().write(new byte[piece]);
              it.getResponseBody().flush();
              LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
            }
          }
        };

    Sensor sensor = site.sensor("");
    Request queued = blockRequest(sensor, 0, 1);
    queued.getOptions().setUriPath("fw/b.bin");

    for (Request sent : List.of(sensor.start(blockRequest(sensor, 0, 1)), sensor.start(queued))) {
      assertThat(Sensor.responseTo(sent).getCode()).isEqualTo(code);
    }
  }

  @Test
  void aCoapUpstreamIsReadOnceForEachDevice() throws Exception {
    AtomicInteger runs = new AtomicInteger();
    CoapServer upstream =
        Site.coapUpstream(
            new CoapResource("a.bin") {
              @Override
              public void handleGET(CoapExchange exchange) {
                runs.incrementAndGet();
                exchange.respond(ResponseCode.CONTENT, file);
              }
            });
    site.clients.add(upstream::destroy);
    site.configure(
        "routes: [{path: /fw, to: 'coap://127.0.0.1:%d'}]"
            .formatted(upstream.getEndpoints().get(0).getAddress().getPort()));

    assertThat(whole(site.sensor(""))).isEqualTo(file);
    assertThat(block(site.sensor(""), 2, 9).getPayload())
        .isEqualTo(Arrays.copyOfRange(file, 576, 640));
    assertThat(runs).hasValue(2);
  }
}
