package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.server.resources.Resource;
import org.eclipse.californium.elements.config.Configuration;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.TestDatabase;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.selection.Offer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A gateway on loopback, with an HTTP service behind it, and the means to be its operator. */
final class Site implements AutoCloseable {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  static final String BASE =
      "listeners: [{port: 0}, {port: 0, environment: public}, {port: 0, protocol: dtls}]\nadmin: {port: 0}\n";

  private static final Prisec PRISEC = Prisec.builder().build();
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  /** A request that reached the service. */
  record Seen(String method, URI uri, Headers headers, String body) {}

  record Reply(int status, String type, String text) {
    JsonNode json() {
      return JsonMapper.shared().readTree(text);
    }

    Reply expect(int expected) {
      assertThat(status).as(text).isEqualTo(expected);
      return this;
    }
  }

  final GatewayHome home;
  final List<Seen> seen = new CopyOnWriteArrayList<>();
  final ExecutorService threads = Executors.newCachedThreadPool();
  final List<AutoCloseable> clients = new ArrayList<>();
  volatile HttpHandler handler;
  Gateway gateway;
  String token;

  private final HttpServer service;
  private final String database = TestDatabase.settings();
  private int devices;

  Site(Path folder) throws IOException {
    home = new GatewayHome(folder);
    service = HttpServer.create(ANY_PORT, 0);
    service.setExecutor(threads);
    service.createContext("/", this::serve);
    service.start();
    write("");
    gateway = Gateway.start(home, null, null, null);
    token = Files.readString(home.adminToken()).strip();
  }

  void serve(HttpExchange exchange) throws IOException {
    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    seen.add(
        new Seen(
            exchange.getRequestMethod(),
            exchange.getRequestURI(),
            exchange.getRequestHeaders(),
            body));
    handler.handle(exchange);
  }

  static void respond(HttpExchange exchange, int status, String body, String... headers)
      throws IOException {
    for (int i = 0; i < headers.length; i += 2) {
      exchange.getResponseHeaders().add(headers[i], headers[i + 1]);
    }
    try (exchange) {
      exchange.sendResponseHeaders(status, body.isEmpty() ? -1 : 0);
      exchange.getResponseBody().write(body.getBytes(UTF_8));
    }
  }

  /** Starts a plain CoAP server. */
  static CoapServer coapUpstream(Resource resource) {
    Configuration configuration =
        Transport.defaultConfiguration().set(CoapConfig.MAX_RESOURCE_BODY_SIZE, 1 << 20);
    CoapServer server = new CoapServer(configuration).add(resource);
    server.addEndpoint(
        new CoapEndpoint.Builder()
            .setConfiguration(configuration)
            .setInetSocketAddress(ANY_PORT)
            .build());
    server.start();
    return server;
  }

  /** Puts settings in force. In them, SERVICE is the service's address. */
  void configure(String yaml) throws IOException {
    write(yaml);
    api("POST", "/reload", null).expect(200);
  }

  void write(String yaml) throws IOException {
    Files.writeString(
        home.config(),
        BASE
            + yaml.replace("SERVICE", "http://127.0.0.1:" + service.getAddress().getPort())
            + "\n"
            + database);
  }

  /** Calls the admin API. In the body, a backtick stands for a double quote. */
  Reply api(String method, String path, String body) {
    return call(
        method,
        "/api/v1" + path,
        body == null ? null : body.replace('`', '"'),
        "application/json",
        token);
  }

  Reply call(String method, String path, String body, String type, String bearer) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(gateway.adminAddress() + path))
            .timeout(Duration.ofMinutes(1))
            .header("Content-Type", type)
            .method(
                method,
                body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofString(body));
    if (bearer != null) {
      request.header("Authorization", "Bearer " + bearer);
    }
    HttpResponse<String> response =
        HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    return new Reply(
        response.statusCode(),
        response.headers().firstValue("Content-Type").orElse(""),
        response.body());
  }

  /** Enrols a Basic device in a private place, with any further fields, and starts its client. */
  Sensor sensor(String fields) throws IOException {
    return sensor(fields, client -> {});
  }

  Sensor sensor(String fields, Consumer<PrisecClient.Builder> setup) throws IOException {
    String id = "sensor-" + ++devices;
    api(
            "POST",
            "/devices",
            "{`id`:`" + id + "`,`level`:`basic`,`environment`:`private`" + fields + "}")
        .expect(201);
    Reply export = api("POST", "/devices/" + id + "/export", "{`format`:`json`}").expect(200);
    Path file = home.root().resolve(id + ".json");
    Files.writeString(file, export.json().get("files").get("credentials.json").asString());
    CredentialsFile credentials = CredentialsFile.open(file);
    PrisecClient.Builder builder =
        PrisecClient.builder(PRISEC, credentials)
            .offer(Offer.any().withCiphersNamed("AES", "LEA"))
            .transport(Sensor.transport());
    setup.accept(builder);
    PrisecClient client = builder.build();
    clients.add(client);
    clients.add(credentials);
    return new Sensor(id, client, gateway.coapAddresses().get(0));
  }

  void reset() throws Exception {
    for (AutoCloseable client : clients) {
      client.close();
    }
    clients.clear();
    seen.clear();
    handler = exchange -> respond(exchange, 200, "ok");
    configure("");
  }

  @Override
  public void close() {
    gateway.close();
    service.stop(0);
    threads.shutdownNow();
  }
}
