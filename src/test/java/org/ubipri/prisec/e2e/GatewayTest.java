package org.ubipri.prisec.e2e;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapHandler;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Packet;
import org.ubipri.prisec.e2e.interop.Python;
import org.ubipri.prisec.e2e.interop.Wiretap;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.selection.Offer;

/**
 * An operator's first ten minutes and a bad day, with the distribution archive unpacked elsewhere.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class GatewayTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final Prisec PRISEC = Prisec.builder().build();
  private static final int PATIENCE = Child.PATIENCE_SECONDS;

  private final List<String> received = new CopyOnWriteArrayList<>();
  private final HttpClient http = HttpClient.newHttpClient();
  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private Path folder;
  private Cli cli;
  private Child gateway;
  private String coap;
  private String admin;

  @BeforeAll
  void unpackImportAndStart(@TempDir Path scratch) throws Exception {
    folder = scratch;
    new Cli(
            folder,
            "bash",
            "-c",
            "mkdir 'my prisec' && tar xzf \"$0\"/distribution/target/prisec-*.tar.gz -C 'my prisec' --strip-components=1"
                + " && ln -s 'my prisec/bin/prisec' prisec")
        .run(Cli.ROOT.toString())
        .expect(0);
    cli =
        new Cli(folder, folder.resolve("prisec").toString())
            .with("PRISEC_JAVA_OPTS", "-XX:TieredStopAtLevel=1")
            .with("PRISEC_CLASS_ARCHIVE", "off");

    HttpServer service = HttpServer.create(new InetSocketAddress(LOOPBACK, 0), 0);
    service.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            Headers headers = exchange.getRequestHeaders();
            received.add(
                String.join(
                    " ",
                    headers.getFirst("Prisec-Device"),
                    body,
                    headers.getFirst("Prisec-Cipher")));
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(("stored " + body).getBytes(UTF_8));
          }
        });
    service.start();
    open.push(() -> service.stop(0));
    Files.writeString(
        folder.resolve("site.yaml"),
        "routes: [{path: /readings, to: 'http://127.0.0.1:"
            + service.getAddress().getPort()
            + "'}]");
    Files.writeString(
        folder.resolve("fleet.csv"),
        "Campus\r\nID;Level;Environment\r\n"
            + IntStream.range(0, 60)
                .mapToObj(i -> "s" + i + ";Basic;Private\r\n")
                .collect(Collectors.joining()),
        UTF_16);

    assertThat(cli.run("device", "import", "fleet.csv").expect(0).out()).contains("60 devices");
    cli.run("device", "export", "--new", "--format", "json", "--out", "sensors").expect(0);
    start(0);
  }

  @AfterAll
  void stop() throws Exception {
    gateway.close();
    for (AutoCloseable part : open) {
      part.close();
    }
  }

  @Test
  @Tag("slow")
  void aiocoapsCommandLineNeedsOnlyExportedFilesAndEncryptsToAnyAddress() throws IOException {
    Cli aiocoap = new Cli(folder.resolve("my prisec"), Python.program("aiocoap-client"));
    cli.run("device", "add", "stock", "--level", "admin", "--environment", "public").expect(0);
    cli.run("device", "export", "stock", "--format", "aiocoap", "--gateway", coap, "--out", "stock")
        .expect(0);
    awaitSync();
    String credentials = "--credentials=" + folder + "/stock/credentials.json";

    try (Wiretap otherPort = new Wiretap()) {
      otherPort.forwardTo(URI.create(coap).getPort());
      String uri = otherPort.uri("readings");
      for (String to :
          List.of(coap + "/readings", uri, uri.replace("127.0.0.1", "[::ffff:127.0.0.1]"))) {
        assertThat(aiocoap.run(credentials, "-mPOST", "--payload=21.5", to).expect(0).out())
            .contains("stored 21.5");
      }
      assertThat(otherPort.drainRequests()).isNotEmpty().allMatch(Packet::isProtected);
    }
    assertThat(received).filteredOn("stock 21.5 ChaCha20-Poly1305"::equals).hasSize(3);
  }

  @Test
  @Tag("slow")
  void aiocoapObeysCommandsAndTheSenderWaitsForTheirResults() throws Exception {
    cli.run("device add door --level admin --environment public --groups doors".split(" "))
        .expect(0);
    cli.run("device", "export", "door", "--format", "aiocoap", "--out", "door").expect(0);
    awaitSync();

    try (Child door = Python.script("command_device.py", folder + "/door/context/", coap)) {
      door.expect("ready");
      JsonValue unlock = send(0, "door --payload unlock --json").json();
      assertThat(door.next()).containsExactly("fetched", unlock.get("id").string(), "unlock");
      assertThat(unlock.get("result").string()).isEqualTo("done");

      assertThat(send(1, "--group doors --payload fly").out())
          .contains("door", "failed", "fly", "done");
      assertThat(door.next()).endsWith("fly");

      assertThat(send(0, "door --method put --path /lock --payload shut").out())
          .contains("confirmed", "2.04 locked");
      assertThat(door.drain()).containsExactly(List.of("called", "shut"));
    }
  }

  @Test
  void aCheckShowsQueuesAndWhereCommandsComeFrom() throws IOException {
    Files.writeString(
        folder.resolve("queued.yaml"),
        """
        routes: {path: /r, to: 'http://127.0.0.1:8080/in', queue: {max-age: 90m}}
        commands: {from: 'mqtt://127.0.0.1:1883/to/{device}'}
        """);

    assertThat(cli.run("gateway", "check", "queued.yaml").expect(0).out())
        .contains(
            "8080/in, with a queue of 1024 MiB for 1h30m",
            "from mqtt://127.0.0.1:1883/to/{device}");
  }

  private Cli.Result send(int exitCode, String arguments) {
    return cli.run(("device send --ttl 60s --wait " + arguments).split(" ")).expect(exitCode);
  }

  @Test
  void aDeviceMovesToAPublicPlaceAndChangesCipherWithNoLoss() throws Exception {
    CoapClient device = client("s1").coapClient(coap + "/readings");
    int sent = 0;
    device.post("0", 0);
    CompletableFuture<?> move =
        CompletableFuture.runAsync(
            () -> cli.run("context", "set", "s1", "--environment", "public").expect(0));
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE);
    while (!received.contains("s1 " + sent + " AES-192-GCM") && System.nanoTime() < deadline) {
      sent++;
      assertThat(device.post(Integer.toString(sent), 0).getResponseText())
          .isEqualTo("stored " + sent);
      Thread.sleep(15);
    }
    move.join();

    int last = sent;
    assertThat(received.stream().filter(it -> it.startsWith("s1 ")))
        .containsExactlyElementsOf(
            IntStream.rangeClosed(0, last)
                .mapToObj(i -> "s1 " + i + (i < last ? " AES-128-GCM" : " AES-192-GCM"))
                .toList());
  }

  @Test
  void blockedEndsAnObservationAndShowSaysWhy() throws Exception {
    BlockingQueue<CoapResponse> inbox = observeInbox(client("s2"));
    assertThat(next(inbox).isSuccess()).isTrue();

    cli.run("context", "set", "s2", "--level", "blocked").expect(0);

    assertThat(next(inbox).getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    await()
        .atMost(PATIENCE, TimeUnit.SECONDS)
        .until(() -> api("GET", "/devices/s2", "").body().contains("\"forwardSecrecy\":\"yes\""));
    assertThat(cli.run("device", "show", "s2").expect(0).out())
        .containsPattern("(?m)^Forward secrecy +yes$")
        .contains("The operator has Blocked it")
        .doesNotContain("not running");
  }

  @Test
  void afterAKillEveryAcknowledgedChangeIsThereAndEveryDeviceRecovers() throws Exception {
    List<PrisecClient> devices = new ArrayList<>();
    for (int i = 10; i < 20; i++) {
      devices.add(client("s" + i));
      assertThat(devices.get(i - 10).coapClient(coap + "/echo").post("before", 0).isSuccess())
          .isTrue();
    }
    assertThat(api("PUT", "/devices/s10/inbox", "open the valve").statusCode()).isEqualTo(204);
    List<String> acknowledged = new CopyOnWriteArrayList<>();
    CountDownLatch busy = new CountDownLatch(20);
    CompletableFuture<?> changes =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; i < 100_000; i++, busy.countDown()) {
                assertThat(
                        api(
                                "POST",
                                "/devices",
                                "{\"id\":\"new" + i + "\",\"level\":2,\"environment\":3}")
                            .statusCode())
                    .isEqualTo(201);
                acknowledged.add("new" + i);
              }
            });
    assertThat(busy.await(PATIENCE, TimeUnit.SECONDS)).isTrue();

    gateway.kill();
    assertThatThrownBy(changes::join).hasRootCauseInstanceOf(IOException.class);
    assertThat(cli.run("device", "list", "--json").expect(0).json().list())
        .map(it -> it.get("id").string())
        .containsAll(acknowledged);
    start(URI.create(coap).getPort());

    for (PrisecClient device : devices) {
      assertThat(device.coapClient(coap + "/echo").post("after", 0).getResponseText())
          .isEqualTo("after");
      assertThat(device.coapClient(coap + "/inbox").get().getResponseText())
          .isEqualTo(devices.indexOf(device) == 0 ? "open the valve" : "");
    }
  }

  @Test
  void badInputGetsItsCauseAndTheDocumentedExitCode() throws IOException {
    Files.writeString(
        folder.resolve("bad.csv"),
        "id,level,environment\nfine,basic,private\ns3,basic,private\nx,boss,private\n");
    assertThat(cli.run("device", "import", "bad.csv").expect(2).err())
        .contains("bad.csv:3", "bad.csv:4", "nothing was imported");
    assertThat(cli.run("gateway", "--config", "site.yaml").expect(1).err())
        .contains("another process has it open");
    assertThat(api("GET", "/devices/fine", "").statusCode()).isEqualTo(404);
  }

  @Test
  void theUnitStartsWhatTheArchiveHolds() throws IOException {
    assertThat(Files.readString(folder.resolve("my prisec/systemd/prisec-gateway.service")))
        .contains("ExecStart=/opt/prisec/bin/prisec gateway\n");
    assertThat(folder.resolve("my prisec/docs/gateway.md")).exists();
    assertThat(folder.resolve("my prisec/nginx/prisec.conf")).exists();
    assertThat(folder.resolve("my prisec/nginx/watch-replicas")).isExecutable();
  }

  private void start(int coapPort) throws InterruptedException {
    gateway =
        new Child(
            List.of(
                "env",
                "PRISEC_HOME=" + folder.resolve("home"),
                "PRISEC_JAVA_OPTS=-XX:TieredStopAtLevel=1",
                "PRISEC_CLASS_ARCHIVE=off",
                folder.resolve("prisec").toString(),
                "gateway",
                "--config",
                folder.resolve("site.yaml").toString(),
                "--coap-port",
                Integer.toString(coapPort),
                "--http-port",
                "0"));
    coap = gateway.next().get(0).replaceFirst("^CoAP +", "");
    admin = gateway.next().get(0).replaceFirst("^Admin API +", "");
  }

  /** A change through the API puts all earlier ones in force with it. */
  private void awaitSync() {
    assertThat(api("DELETE", "/devices/s0/inbox", "").statusCode()).isEqualTo(204);
  }

  private HttpResponse<String> api(String method, String path, String body) {
    try {
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(admin + "/api/v1" + path))
              .header(
                  "Authorization",
                  "Bearer " + Files.readString(folder.resolve("home/gateway/admin.token")).strip())
              .header("Content-Type", "application/json")
              .timeout(Duration.ofSeconds(PATIENCE))
              .method(method, HttpRequest.BodyPublishers.ofString(body))
              .build();
      return http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private PrisecClient client(String id) {
    CredentialsFile credentials =
        CredentialsFile.open(folder.resolve("sensors/" + id + "/credentials.json"));
    PrisecClient client =
        PrisecClient.builder(PRISEC, credentials)
            .offer(Offer.any().withCiphersNamed("AES"))
            .transport(Transport.udp(new InetSocketAddress(LOOPBACK, 0)))
            .build();
    open.push(credentials);
    open.push(client);
    return client;
  }

  private BlockingQueue<CoapResponse> observeInbox(PrisecClient device) {
    BlockingQueue<CoapResponse> responses = new LinkedBlockingQueue<>();
    device
        .coapClient(coap + "/inbox")
        .observe(
            new CoapHandler() {
              @Override
              public void onLoad(CoapResponse response) {
                responses.add(response);
              }

              @Override
              public void onError() {}
            });
    return responses;
  }

  private static CoapResponse next(BlockingQueue<CoapResponse> responses)
      throws InterruptedException {
    return Objects.requireNonNull(
        responses.poll(PATIENCE, TimeUnit.SECONDS), "the next notification");
  }
}
