package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A UbiPri server with the real one's traps, and a clock of its own. It keeps one token for each
 * user, and every grant deletes the earlier one, which is the worst that a client must expect.
 */
final class MockUbipri implements AutoCloseable {
  static final String SECRET = "client s3cret";
  static final String PASSWORD = "pão&s3cret=+%";

  static final int HOME = 1;
  static final int BLOCKED_ROOM = 2;
  static final int ROOM_WITHOUT_ACTIONS = 3;
  static final int ROOM_WITHOUT_RULE = 4;

  /** The level's own id is that of a row, and here that of another level. */
  private static final String ACTION =
      """
      {"accessLevel":{"id":5,"accessType":{"name":"%s"},"environmentType":{"name":"%s"}},\
      "functionality":{"name":"Wi-Fi"},"action":"%s"}""";

  static final String BLOCKING_REPLY =
      Collections.nCopies(13, ACTION.formatted("Blocked", "Restrict", "off")).toString();

  private record Issued(String access, String refresh, long at) {}

  final Set<String> devices = ConcurrentHashMap.newKeySet();
  final Map<String, String> passwords =
      new ConcurrentHashMap<>(Map.of("ana", PASSWORD, "rui", PASSWORD));
  final List<String> issued = new CopyOnWriteArrayList<>();

  /** The user of each report that ran. */
  final List<String> logged = new CopyOnWriteArrayList<>();

  volatile Runnable beforeGrant = () -> {};

  private final Map<String, Issued> tokens = new HashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server = HttpServer.create(Site.ANY_PORT, 0);
  private long seconds;

  MockUbipri() throws IOException {
    server.setExecutor(threads);
    server.createContext(
        "/api/oauth/access_token",
        exchange -> {
          beforeGrant.run();
          grant(exchange);
        });
    server.createContext("/user/location", this::locate);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  synchronized void pass(long time) {
    seconds += time;
  }

  synchronized String issue(String user) {
    Issued token = new Issued(UUID.randomUUID().toString(), UUID.randomUUID().toString(), seconds);
    tokens.put(user, token);
    issued.add(token.access());
    return token.access();
  }

  private synchronized void grant(HttpExchange exchange) throws IOException {
    Map<String, String> form = new HashMap<>();
    for (String pair : new String(exchange.getRequestBody().readAllBytes(), UTF_8).split("&", -1)) {
      String[] parts = pair.split("=", 2);
      form.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
    }
    String user =
        switch (form.get("grant_type")) {
          case "password" ->
              form.get("password").equals(passwords.get(form.get("username")))
                  ? form.get("username")
                  : null;
          case "client_credentials" -> "the client's user";
          case "refresh_token" ->
              tokens.keySet().stream()
                  .filter(it -> tokens.get(it).refresh().equals(form.get("refresh_token")))
                  .findAny()
                  .orElse(null);
          default -> null;
        };
    if (!"prisec".equals(form.get("client_id")) || !SECRET.equals(form.get("client_secret"))) {
      answer(exchange, 401, "{\"error\":\"invalid_client\"}");
    } else if (user == null) {
      // A careless server, whose words must not be repeated.
      answer(exchange, 401, "{\"error\":\"invalid_grant\",\"error_description\":\"" + form + "\"}");
    } else {
      answer(
          exchange,
          200,
          "{\"token_type\":\"Bearer\",\"access_token\":\"%s\",\"expires_in\":3600,\"refresh_token\":\"%s\"}"
              .formatted(issue(user), tokens.get(user).refresh()));
    }
  }

  private synchronized void locate(HttpExchange exchange) throws IOException {
    String bearer = exchange.getRequestHeaders().getFirst("Authorization");
    JsonNode report = JsonMapper.shared().readTree(exchange.getRequestBody());
    String user =
        tokens.keySet().stream()
            .filter(it -> ("Bearer " + tokens.get(it).access()).equals(bearer))
            .filter(it -> seconds - tokens.get(it).at() < 3600)
            .findAny()
            .orElse(null);
    if (user == null) {
      answer(exchange, 401, "");
      return;
    }
    logged.add(user);
    int room = report.get("environmentId").intValue();
    if (!devices.contains(report.get("deviceCode").asString()) || room == ROOM_WITHOUT_RULE) {
      Site.respond(exchange, 500, "<html>Oops</html>", "Content-Type", "text/html");
    } else if (report.get("exiting").booleanValue()) {
      answer(exchange, 200, "null");
    } else {
      answer(
          exchange,
          200,
          switch (room) {
            case HOME -> "[" + ACTION.formatted("Basic", "Private", "on") + "]";
            case BLOCKED_ROOM -> BLOCKING_REPLY;
            default -> "[]";
          });
    }
  }

  private static void answer(HttpExchange exchange, int status, String json) throws IOException {
    Site.respond(exchange, status, json, "Content-Type", "application/json");
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
