package org.ubipri.prisec.e2e.crash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.eclipse.californium.core.coap.MediaTypeRegistry.TEXT_PLAIN;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapHandler;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.oscore.HashMapCtxDB;
import org.eclipse.leshan.client.LeshanClient;
import org.eclipse.leshan.core.peer.OscoreIdentity;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.e2e.interop.CfOscore;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Leshan;
import org.ubipri.prisec.e2e.interop.Packet;
import org.ubipri.prisec.e2e.interop.Python;
import org.ubipri.prisec.e2e.interop.Wiretap;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.json.JsonValue;

/** Other people's OSCORE clients, as they ship, against the packaged gateway. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class StockClientsTest {
  private static final Duration PATIENCE = Duration.ofSeconds(Child.PATIENCE_SECONDS);
  private static final String LONG =
      IntStream.range(0, 500).mapToObj(i -> "line" + i).collect(Collectors.joining(","));

  /** Each request that has reached the service, as its device, method, path and body. */
  private static final List<String> SEEN = new CopyOnWriteArrayList<>();

  @TempDir static Path folder;
  private static HttpServer service;
  private static Replica gateway;

  @BeforeAll
  static void start() throws Exception {
    Awaitility.setDefaultTimeout(PATIENCE);
    service = HttpServer.create(Wiretap.ANY_PORT, 0);
    service.createContext("/", StockClientsTest::serve);
    service.start();
    gateway = new Replica(folder, "gateway");
    GatewayHome home = new GatewayHome(gateway.home);
    Files.writeString(
        home.config(),
        "routes: [{path: /data, to: '%s/data'}, {path: /rd, to: '%<s/rd'}]"
            .formatted("http://127.0.0.1:" + service.getAddress().getPort()));
    gateway.start();
    gateway.token = Files.readString(home.adminToken()).strip();
  }

  @AfterAll
  static void stop() {
    gateway.close();
    service.stop(0);
  }

  private static void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String method = exchange.getRequestMethod();
      String path = exchange.getRequestURI().getPath();
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      SEEN.add(
          String.join(
              " ", exchange.getRequestHeaders().getFirst("Prisec-Device"), method, path, body));
      if (path.equals("/rd")) {
        exchange.getResponseHeaders().add("Location", "/rd/7");
        exchange.sendResponseHeaders(201, -1);
      } else {
        byte[] answer = (method.equals("GET") ? LONG : "thanks").getBytes(UTF_8);
        exchange.sendResponseHeaders(200, answer.length);
        exchange.getResponseBody().write(answer);
      }
    }
  }

  @Test
  void libcoapWorksInPublicWithItsException() throws Exception {
    Path files = export("libcoap", "AES-CCM-16-64-128", "libcoap");
    gateway.api("PUT", "/devices/libcoap/context", "{`environment`:`public`}");
    assertThat(libcoap(files, "-m", "post", "-e", "early", uri("data"))).contains("4.03");
    gateway.api("PATCH", "/devices/libcoap", "{`acceptKeyBits`:128}");

    assertThat(libcoap(files, "-m", "post", "-e", "21.5", uri("data"))).isEqualTo("thanks");
    assertThat(libcoap(files, "-m", "put", "-b", "256", "-e", LONG, uri("data")))
        .isEqualTo("thanks");
    assertThat(libcoap(files, uri("data"))).isEqualTo(LONG);
    assertThat(seenFrom("libcoap"))
        .containsExactly("POST /data 21.5", "PUT /data " + LONG, "GET /data ");

    String first = send("libcoap", "", "lock");
    String second = send("libcoap", "", "open");
    try (Child observer = new Child(libcoapCommand(files, "-s", "600", "-w", uri("commands")))) {
      observer.expect("lock");
      gateway.api("DELETE", "/devices/libcoap/commands/" + first, "");
      observer.expect("open");
    }
    libcoap(files, "-m", "post", "-e", "done", uri("commands/" + second));
    assertThat(resultOf("libcoap", second)).isEqualTo("done");
  }

  @Test
  void cfOscoreWorksWithNoGlueAndNoKillLetsItsRequestsRunAgain() throws Exception {
    Credentials credentials = credentialsIn(export("cf", NonceLedger.CIPHER.toString(), "json"));
    HashMapCtxDB contexts = new HashMapCtxDB();
    CoapEndpoint endpoint = CfOscore.endpoint(contexts);
    CoapClient client = new CoapClient().setEndpoint(endpoint).setTimeout(PATIENCE.toMillis());
    try (Wiretap wire = new Wiretap()) {
      wire.forwardTo(gateway.port);
      contexts.addContext(wire.uri(""), CfOscore.clientContext(credentials));
      String data = wire.uri("data");
      assertThat(client.advanced(protect(Request.newPost(), data, "early")).getCode())
          .isEqualTo(ResponseCode.UNAUTHORIZED);
      await().until(() -> gateway.api("GET", "/devices/cf", "").contains("--no-challenge"));
      gateway.api("PATCH", "/devices/cf", "{`noChallenge`:true}");

      assertThat(client.advanced(protect(Request.newPost(), data, "21.5")).getResponseText())
          .isEqualTo("thanks");
      assertThat(client.advanced(protect(Request.newPut(), data, LONG)).getResponseText())
          .isEqualTo("thanks");
      assertThat(client.advanced(protect(Request.newGet(), data, "")).getResponseText())
          .isEqualTo(LONG);
      obeyACommand(client, wire);

      List<Packet> recorded = new ArrayList<>(wire.drain());
      gateway.close();
      gateway.start();
      recorded.stream()
          .filter(Packet::isRequest)
          .forEach(it -> wire.inject(it.bytes(), gateway.port));
      assertThat(client.advanced(protect(Request.newPost(), data, "after")).getResponseText())
          .isEqualTo("thanks");
      assertThat(seenFrom("cf"))
          .containsExactly(
              "POST /data 21.5", "PUT /data " + LONG, "GET /data ", "POST /data after");

      recorded.addAll(wire.drain());
      // cf-oscore cannot make two GCM contexts in a row on one thread.
      NonceLedger ledger =
          CompletableFuture.supplyAsync(
                  () -> new NonceLedger(credentials), task -> new Thread(task).start())
              .join();
      for (Packet packet : recorded) {
        ledger.enter(packet);
      }
      assertThat(ledger.count(NonceLedger.Sender.SERVER)).isGreaterThan(10);
      assertThat(ledger.repeats()).isEmpty();

      gateway.api("PATCH", "/devices/cf", "{`noChallenge`:false}");
      assertThat(client.advanced(protect(Request.newPost(), data, "late")).getCode())
          .isEqualTo(ResponseCode.UNAUTHORIZED);
    } finally {
      client.shutdown();
      endpoint.destroy();
    }
  }

  private static void obeyACommand(CoapClient client, Wiretap wire) throws Exception {
    List<CoapResponse> notified = new CopyOnWriteArrayList<>();
    client.observe(
        protect(Request.newGet(), wire.uri("commands"), "").setObserve(),
        new CoapHandler() {
          @Override
          public void onLoad(CoapResponse response) {
            notified.add(response);
          }

          @Override
          public void onError() {}
        });
    await().until(() -> notified.size() == 1);
    String sent = send("cf", "", "open");
    await().until(() -> notified.size() == 2);
    assertThat(notified.get(1).getResponseText()).isEqualTo("open");
    String id = HexFormat.of().formatHex(notified.get(1).getOptions().getETags().get(0));
    assertThat(
            client
                .advanced(protect(Request.newPost(), wire.uri("commands/" + id), "done"))
                .isSuccess())
        .isTrue();
    assertThat(resultOf("cf", sent)).isEqualTo("done");
    await().until(() -> notified.size() == 3);
  }

  @Test
  void leshanTakesAnExportRegistersAndAnswersARead() throws Exception {
    Credentials credentials = credentialsIn(export("leshan", "AES-CCM-16-64-128", "json"));
    gateway.api("PATCH", "/devices/leshan", "{`noChallenge`:true}");
    LeshanClient client = Leshan.client("meter", uri(""), credentials);
    try {
      client.start();
      await().until(() -> !client.getRegisteredServers().isEmpty());

      assertThat(resultOf("leshan", send("leshan", "?method=get&path=/3/0/0", "")))
          .contains(Leshan.MANUFACTURER);
    } finally {
      client.destroy(true);
    }
    assertThat(seenFrom("leshan"))
        .hasSize(2)
        .endsWith("DELETE /rd/7 ")
        .first()
        .asString()
        .startsWith("POST /rd <");
  }

  /** Why exports have one: Leshan names its server by it. */
  @Test
  void leshanRefusesAnEmptyServerId() {
    assertThatThrownBy(() -> new OscoreIdentity(new byte[0]))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  @EnabledIfSystemProperty(
      named = "prisec.tshark",
      matches = "true",
      disabledReason = "It needs tshark")
  void tsharkDecryptsBothWaysWithTheExportedTable() throws Exception {
    Path files = export("watched", "AES-CCM-16-64-128", "libcoap,wireshark");
    StringBuilder dump = new StringBuilder();
    try (Wiretap wire = new Wiretap()) {
      wire.forwardTo(gateway.port);
      libcoap(files, "-m", "post", "-e", "21.5", wire.uri("data"));
      for (Packet it : wire.drain()) {
        dump.append(it.isRequest() ? "I" : "O").append(" 0000 ");
        dump.append(HexFormat.ofDelimiter(" ").formatHex(it.bytes())).append('\n');
      }
    }
    String text = Files.writeString(folder.resolve("dump.txt"), dump).toString();
    String capture = folder.resolve("dump.pcapng").toString();
    outputOf(List.of("text2pcap", "-D", "-u", "40000,5683", text, capture));
    String[] plaintexts = {
      HexFormat.of().formatHex("21.5".getBytes(UTF_8)),
      HexFormat.of().formatHex("thanks".getBytes(UTF_8))
    };

    assertThat(tshark(files, capture)).contains(plaintexts);
    assertThat(tshark(folder, capture)).doesNotContain(plaintexts);
  }

  private static String tshark(Path settings, String capture) throws Exception {
    return outputOf(
        List.of("env", "WIRESHARK_CONFIG_DIR=" + settings, "tshark", "-r", capture, "-T", "pdml"));
  }

  private static Path export(String id, String cipher, String format) throws IOException {
    gateway.api(
        "POST",
        "/devices",
        "{`id`:`%s`,`level`:`basic`,`environment`:`private`,`cipher`:`%s`}".formatted(id, cipher));
    return gateway.exportEnrolled(id, format, folder.resolve(id));
  }

  private static Credentials credentialsIn(Path files) {
    try (CredentialsFile file = CredentialsFile.open(files.resolve("credentials.json"))) {
      return file.credentials();
    }
  }

  private static String uri(String path) {
    return "coap://127.0.0.1:" + gateway.port + "/" + path;
  }

  private static Request protect(Request request, String uri, String payload) {
    request.setURI(uri).getOptions().setOscore(new byte[0]);
    if (!payload.isEmpty()) {
      request.setPayload(payload).getOptions().setContentFormat(TEXT_PLAIN);
    }
    return request;
  }

  private static List<String> libcoapCommand(Path files, String... arguments) {
    String both = files.resolve("oscore.conf") + "," + files.resolve("oscore.seq");
    List<String> command = new ArrayList<>(List.of(Python.libcoapClient(), "-E", both));
    command.addAll(List.of(arguments));
    return command;
  }

  private static String libcoap(Path files, String... arguments) throws Exception {
    return outputOf(libcoapCommand(files, arguments));
  }

  private static String outputOf(List<String> command) throws Exception {
    Path output = Files.createTempFile(folder, "output", ".txt");
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(Child.PATIENCE_SECONDS, TimeUnit.SECONDS))
          .as("ends in time")
          .isTrue();
      return new String(Files.readAllBytes(output), UTF_8).strip();
    } finally {
      process.destroyForcibly();
    }
  }

  private static List<String> seenFrom(String device) {
    return SEEN.stream()
        .filter(it -> it.startsWith(device + " "))
        .map(it -> it.substring(device.length() + 1))
        .toList();
  }

  private static String send(String device, String query, String payload) {
    return json("POST", "/devices/" + device + "/commands" + query, payload).get("id").string();
  }

  /** Waits for the command's end, which must be its confirmation. */
  private static String resultOf(String device, String id) {
    String path = "/devices/" + device + "/commands/" + id;
    await().until(() -> !json("GET", path, "").get("state").string().matches("queued|delivered"));
    JsonValue command = json("GET", path, "");
    assertThat(command.get("state").string())
        .as(gateway.api("GET", path, ""))
        .isEqualTo("confirmed");
    return new String(Base64.getDecoder().decode(command.get("resultBase64").string()), UTF_8);
  }

  private static JsonValue json(String method, String path, String body) {
    return Json.parse(gateway.api(method, path, body), path);
  }
}
