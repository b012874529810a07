package org.ubipri.prisec.e2e.secrets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.junit.jupiter.InjectSoftAssertions;
import org.assertj.core.api.junit.jupiter.SoftAssertionsExtension;
import org.eclipse.californium.core.CoapHandler;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cli.Main;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.testkit.ObjectGraph;
import org.ubipri.prisec.testkit.SecretSearch;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** A working day of the packaged gateway and command, and then a search of all that they showed. */
@EnabledOnOs(OS.LINUX)
@ExtendWith(SoftAssertionsExtension.class)
class PackagedSecretsTest {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final SecretSearch search = new SecretSearch();
  private final String payload = search.invent("payload");
  private final String headerSecret = search.invent("upstream header");
  private final String querySecret = search.invent("upstream query");
  private final String ubipriToken = search.invent("UbiPri token");

  /** The control: as a route, a device and an argument, it must be found everywhere. */
  private final SecretSearch control = new SecretSearch();

  private final String decoy = control.invent("decoy");
  private final Map<String, String> shown = new TreeMap<>();
  private final HttpClient http = HttpClient.newHttpClient();
  private final List<String> upstreamSaw = new CopyOnWriteArrayList<>();
  @InjectSoftAssertions SoftAssertions softly;
  @TempDir Path folder;
  private VerboseInstallation prisec;
  private String coap;
  private String admin;
  private String token;

  @Test
  @Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void nothingThatTheyShowHoldsASecret() throws Exception {
    HttpServer upstream = startUpstream();
    try (VerboseInstallation installation = new VerboseInstallation(folder, decoy, softly)) {
      prisec = installation;
      failToReachPostgres();
      start(upstream.getAddress().getPort());
      enrolAndExport();
      sendTraffic();
      useTheConsole();
      makeMistakes();
      keepHouse();
      sealAndOpen();
      listEverything();
      shown.put("process arguments", prisec.processArguments());
      shown.putAll(prisec.stop());
    } finally {
      upstream.stop(0);
    }

    shown.forEach(
        (place, text) -> {
          softly.assertThat(search.in(text)).as(place).isEmpty();
          softly.assertThat(control.in(text)).as("the decoy in " + place).isNotEmpty();
        });
    // More controls: the logs were turned up, and the search finds secrets where they belong.
    softly
        .assertThat(prisec.log("gateway"))
        .contains(" DEBUG ", "org.eclipse.californium", "hikari");
    softly.assertThat(shown.get("process arguments")).contains("\0gateway\0");
    softly.assertThat(shown.get("metrics")).contains("prisec_gateway_requests_total");
    softly.assertThat(shown.get("the API's answers")).contains("Signed in");
    softly
        .assertThat(search.in(upstreamSaw.toString()).toString())
        .contains("payload, after", "upstream header", "upstream query", "UbiPri token");
    softly
        .assertThat(search.in(Files.readAllBytes(folder.resolve("lamp/credentials.json"))))
        .isNotEmpty();
    softly
        .assertThat(search.in(Files.readAllBytes(prisec.home.resolve("gateway/keys.json"))))
        .isNotEmpty();
    softly.assertThat(search.in(token)).isNotEmpty();
  }

  @Test
  void noCommandTakesASecretAsAnArgument() {
    List<ArgSpec> arguments = argumentsOf(Main.parser().getCommandSpec()).toList();

    assertThat(arguments)
        // No secret fits in a flag or an int.
        .filteredOn(it -> it.type() != boolean.class && it.type() != Integer.class)
        .filteredOn(it -> nameOf(it).matches("(?i).*(key|secret|salt|pass|token|credential).*"))
        .isNotEmpty()
        .allSatisfy(it -> assertThat(it.type()).as(nameOf(it)).isEqualTo(Path.class));
  }

  private static Stream<ArgSpec> argumentsOf(CommandSpec command) {
    return Stream.concat(
        command.args().stream(),
        command.subcommands().values().stream().flatMap(it -> argumentsOf(it.getCommandSpec())));
  }

  private static String nameOf(ArgSpec argument) {
    return (argument instanceof OptionSpec option ? option.longestName() : "")
        + argument.paramLabel();
  }

  /** Answers with the request's body, or at /broken hangs up. */
  private HttpServer startUpstream() throws IOException {
    HttpServer upstream = HttpServer.create(ANY_PORT, 0);
    upstream.createContext(
        "/",
        exchange -> {
          try (exchange) {
            byte[] body = exchange.getRequestBody().readAllBytes();
            upstreamSaw.add(exchange.getRequestURI() + " " + exchange.getRequestHeaders().values());
            upstreamSaw.add(new String(body, UTF_8));
            if (!exchange.getRequestURI().getPath().endsWith("/broken")) {
              exchange.sendResponseHeaders(200, 0);
              exchange.getResponseBody().write(body);
            }
          }
        });
    upstream.start();
    return upstream;
  }

  private void failToReachPostgres() throws IOException {
    String password = search.invent("PostgreSQL password");
    try (RefusingPostgres database = new RefusingPostgres()) {
      configure("database: {url: '%s', password: %s}".formatted(database.url(), password));
      prisec.run(1, "device list");
      assertThat(database.passwords).contains(password);
    }
  }

  private void start(int upstreamPort) throws IOException {
    configure(
        """
        routes:
          - path: /%5$s
            to: http://127.0.0.1:%1$d/%5$s?key=%2$s
            headers: {X-Key: %3$s}
        ubipri:
          url: http://127.0.0.1:%1$d
          token: %4$s
          client: {id: prisec, secret: %6$s}
          users: {bob: {name: bob, password: %7$s}}
        """
            .formatted(
                upstreamPort,
                querySecret,
                headerSecret,
                ubipriToken,
                decoy,
                search.invent("UbiPri client secret"),
                search.invent("UbiPri password")));
    List<String> addresses = prisec.startGateway();
    coap = addresses.get(0);
    admin = addresses.get(1);
    token = Files.readString(prisec.home.resolve("gateway/admin.token")).strip();
    SecretFiles.addToken(token, search);
  }

  private void configure(String yaml) throws IOException {
    Files.writeString(
        prisec.home.resolve("gateway.yaml"), "listeners: [{port: 0}]\nadmin: {port: 0}\n" + yaml);
  }

  private void enrolAndExport() throws Exception {
    for (String id : List.of("lamp", decoy, "fan")) {
      prisec.run(0, "device add " + id + " --level basic --environment private --owner alice");
      prisec.run(0, "device export " + id + " --format json --json --out " + id);
      SecretFiles.addCredentials(
          Files.readString(folder.resolve(id + "/credentials.json")), search);
    }
    String export = reveal("/api/v1/devices/fan/export", "{\"format\":\"json\"}").body();
    SecretFiles.addCredentials(
        Json.parse(export, "export").get("files").get("credentials.json").string(), search);
  }

  private void sendTraffic() throws Exception {
    call(204, "PUT", "/api/v1/devices/lamp/inbox", payload);
    try (CredentialsFile credentials =
            CredentialsFile.open(folder.resolve("lamp/credentials.json"));
        PrisecClient lamp =
            PrisecClient.builder(Prisec.builder().build(), credentials)
                .transport(Transport.udp(ANY_PORT))
                .build()) {
      for (String body : List.of(payload, payload.repeat(200))) {
        assertThat(lamp.coapClient(coap + "/" + decoy).post(body, 0).getResponseText())
            .isEqualTo(body);
      }
      assertThat(
              lamp.coapClient(coap + "/inbox")
                  .observeAndWait(new Ignore())
                  .getCurrent()
                  .getResponseText())
          .isEqualTo(payload);
      call(204, "PUT", "/api/v1/devices/lamp/inbox", payload + "2");
      passACommand(lamp);
      assertThat(lamp.coapClient(coap + "/" + decoy + "/broken").post(payload, 0).getCode())
          .isEqualTo(ResponseCode.BAD_GATEWAY);
      assertThat(lamp.coapClient(coap + "/user/location").put(payload, 0).getCode())
          .isEqualTo(ResponseCode.BAD_REQUEST);
      lamp.coapClient(coap + "/user/location").put("{\"environmentId\":3}", 0);
      // Bob has a password, which the upstream echoes in place of a token.
      call(200, "PATCH", "/api/v1/devices/lamp", "{\"owner\":\"bob\"}");
      assertThat(lamp.coapClient(coap + "/user/location").put("{\"environmentId\":3}", 0).getCode())
          .isEqualTo(ResponseCode.BAD_GATEWAY);
      assertThat(new ObjectGraph(lamp).addKeysTo(search)).contains("SessionKey.key");
    }
    Files.writeString(folder.resolve("reading"), payload);
    String post =
        "client post " + coap + "/echo --verbose --json --payload-file reading --credentials ";
    assertThat(prisec.reveal(0, post + decoy + "/credentials.json")).contains(payload);
    // The export through the API has replaced this secret.
    prisec.run(1, post + "fan/credentials.json --timeout 1");
    prisec.run(0, "context set " + decoy + " --level blocked");
    call(204, "DELETE", "/api/v1/devices/" + decoy + "/inbox", "");
    prisec.run(3, post + decoy + "/credentials.json");
  }

  /** The API's answers show a command's payload and result, so they are not kept. */
  private void passACommand(PrisecClient lamp) throws Exception {
    send(201, authorised("POST", "/api/v1/devices/lamp/commands", payload));
    byte[] id = lamp.coapClient(coap + "/commands").get().getOptions().getETags().get(0);
    String confirmation = coap + "/commands/" + HexFormat.of().formatHex(id);
    assertThat(lamp.coapClient(confirmation).post(payload, 0).isSuccess()).isTrue();
  }

  private static final class Ignore implements CoapHandler {
    @Override
    public void onLoad(CoapResponse response) {}

    @Override
    public void onError() {}
  }

  private void useTheConsole() throws Exception {
    HttpResponse<String> signIn = reveal("/console/session", "");
    String cookie = signIn.headers().firstValue("Set-Cookie").orElseThrow().split(";", -1)[0];
    String proof = Json.parse(signIn.body(), "session").get("proof").string();
    search.add("session cookie", cookie.substring(cookie.indexOf('=') + 1));
    search.add("session proof", proof);
    keep(200, request("/console/session").header("Cookie", cookie).header("Prisec-Proof", proof));
    keep(401, request("/console/session").header("Cookie", "odd=\"a; " + cookie + " ,"));
  }

  private void makeMistakes() throws Exception {
    String revoked = prisec.reveal(0, "gateway token create ci --role read-only").strip();
    SecretFiles.addToken(revoked, search);
    prisec.run(1, "gateway token revoke " + revoked);
    prisec.run(0, "gateway token revoke ci");
    prisec.run(1, "device show no-" + decoy);
    keep(401, request("/metrics").header("Authorization", "Bearer " + revoked + "x"));
    keep(401, request("/metrics").header("Authorization", token));
    keep(401, request("/metrics?access_token=" + token));
    for (String body :
        List.of("T", "{'id':T}", "{'T':1}", "{'T':1,'T':1}", "{'id':'a','level':'T'}")) {
      call(400, "POST", "/api/v1/devices", body.replace('\'', '"').replace("T", token));
    }
    call(400, "PUT", "/api/v1/policy", token);
    try (Socket socket = new Socket(ANY_PORT.getAddress(), URI.create(admin).getPort())) {
      String spaceBeforeColon = "GET /metrics HTTP/1.1\r\nAuthorization : Bearer " + token;
      socket.getOutputStream().write((spaceBeforeColon + "\r\n\r\n").getBytes(UTF_8));
      keepAnswer("the API's answers", new String(socket.getInputStream().readAllBytes(), UTF_8));
    }
    configure("ubipri: {url: 'http://127.0.0.1', token: *" + ubipriToken + "}");
    call(400, "POST", "/api/v1/reload", "");
    prisec.run(2, "gateway check");
  }

  private void keepHouse() throws IOException {
    prisec.run(0, "device rotate lamp");
    prisec.run(0, "gateway rotate-key");
    SecretFiles.addKeyring(prisec.home.resolve("gateway/keys.json"), search);
    prisec.run(0, "gateway backup --out backup.db");
    assertThat(search.in(Files.readAllBytes(folder.resolve("backup.db"))))
        .as("a backup holds no secret, nor the inbox or a command")
        .isEmpty();
  }

  private void sealAndOpen() throws IOException {
    prisec.run(0, "keygen --out keys.json --json");
    prisec.run(0, "keys rotate --keys keys.json");
    SecretFiles.addKeyring(folder.resolve("keys.json"), search);
    prisec.run(0, "seal --keys keys.json --cipher AES-256-GCM --in reading --out sealed");
    prisec.run(0, "open --keys keys.json --in sealed --out opened");
    prisec.run(1, "open --keys keys.json --in reading --out opened");
    prisec.run(1, "open --keys keys.json --in keys.json --out opened");
    prisec.run(1, "open --keys home/gateway/keys.json --in sealed --out opened");
    prisec.run(
        2,
        "keys list --keys " + Files.readString(folder.resolve("keys.json")).replaceAll("\\s", ""));
  }

  private void listEverything() throws Exception {
    for (String listing :
        List.of(
            "device list",
            "device show lamp",
            "device show fan",
            "gateway audit",
            "gateway token list",
            "gateway policy",
            "gateway replicas",
            "keys list --keys keys.json")) {
      prisec.run(0, listing);
      prisec.run(0, listing + " --json");
    }
    String description = call(200, "GET", "/api/v1/openapi.json", "");
    Set<String> routes = new TreeSet<>();
    Json.parse(description, "API")
        .get("paths")
        .members()
        .forEach(
            (path, methods) -> {
              if (methods.has("get")) {
                routes.add(path);
              }
            });
    assertThat(routes)
        .contains("/metrics", "/health/ready", "/api/v1/audit", "/api/v1/devices/{id}");
    for (String route : routes) {
      // The lamp's inbox and its command hold the payload, to be read.
      String device = route.matches(".*/(inbox|commands).*") ? "fan" : "lamp";
      call(
          device.equals("fan") && !route.endsWith("/commands") ? 404 : 200,
          "GET",
          route.replace("{id}", device).replaceAll("\\{\\w+}", "alice"),
          "");
    }
  }

  private String call(int status, String method, String path, String body) throws Exception {
    return keep(status, authorised(method, path, body));
  }

  private String keep(int status, HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response = send(status, request);
    boolean isMetrics = status == 200 && response.uri().getPath().equals("/metrics");
    keepAnswer(
        isMetrics ? "metrics" : "the API's answers", response.headers().map() + response.body());
    return response.body();
  }

  private void keepAnswer(String place, String text) {
    shown.merge(place, text + '\n', String::concat);
  }

  /** Calls a route whose job is to hand out a secret. */
  private HttpResponse<String> reveal(String path, String body) throws Exception {
    return send(200, authorised("POST", path, body));
  }

  private HttpResponse<String> send(int status, HttpRequest.Builder request) throws Exception {
    HttpResponse<String> response = http.send(request.build(), BodyHandlers.ofString());
    softly
        .assertThat(response.statusCode())
        .as("%s: %s", response, response.body())
        .isEqualTo(status);
    return response;
  }

  private HttpRequest.Builder authorised(String method, String path, String body) {
    return request(path)
        .header("Authorization", "Bearer " + token)
        .header("Content-Type", path.endsWith("/inbox") ? "text/plain" : "application/json")
        .method(method, BodyPublishers.ofString(body));
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create(admin + path));
  }
}
