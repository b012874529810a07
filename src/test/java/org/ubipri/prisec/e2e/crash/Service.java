package org.ubipri.prisec.e2e.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.ubipri.prisec.e2e.interop.Wiretap;

/** The HTTP service behind the replicas, which remembers every reading that has run. */
final class Service implements AutoCloseable {
  /** The idempotency key of each run. */
  private final Map<String, List<String>> runs = new ConcurrentHashMap<>();

  private final ExecutorService threads = Executors.newFixedThreadPool(4);
  private final HttpServer server = HttpServer.create(Wiretap.ANY_PORT, 0);

  /** Runs before the answer is sent. */
  volatile Consumer<String> onReading = reading -> {};

  Service() throws IOException {
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  /** Each replica's answer differs, so two under one nonce cannot pass for copies. */
  private void serve(HttpExchange exchange) throws IOException {
    try (exchange) {
      String reading = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      runs.computeIfAbsent(reading, first -> new CopyOnWriteArrayList<>())
          .add(exchange.getRequestHeaders().getFirst("Idempotency-Key"));
      onReading.accept(reading);
      String replica = exchange.getRequestURI().getPath().substring(1);
      byte[] answer =
          (replica + " " + exchange.getRequestHeaders().getFirst("Prisec-Cipher")).getBytes(UTF_8);
      exchange.sendResponseHeaders(200, answer.length);
      exchange.getResponseBody().write(answer);
    }
  }

  String routeFor(Replica replica) {
    return "routes: [{path: /readings, to: 'http://127.0.0.1:%d/%s'}]"
        .formatted(server.getAddress().getPort(), replica.name);
  }

  Set<String> readings() {
    return runs.keySet();
  }

  List<String> keysOf(String reading) {
    return runs.getOrDefault(reading, List.of());
  }

  int runsOf(String reading) {
    return keysOf(reading).size();
  }

  List<String> runTwice() {
    return runs.keySet().stream().filter(reading -> runsOf(reading) > 1).toList();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
