package org.ubipri.prisec.e2e.crash;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.coap.context.FileContextStore;
import org.ubipri.prisec.e2e.interop.Child;

/** A server process and a client process with two devices, whose traffic runs through wiretaps. */
final class Deployment implements AutoCloseable {
  /** Enough for a renewal, and for every request from before a restart to have ended. */
  private static final int ANSWERS_TO_RECOVER = 20;

  private static final long NUMBERS_PER_CLIENT = 1_000_000_000;
  private static final int KILLED = 128 + 9;

  /** A request that reached the resource. A device's numbers rise, also across its restarts. */
  record Run(String device, long number) {}

  final Path store;
  final List<Link> links = new ArrayList<>();

  /** For the processes that start from now on. */
  List<String> variables = List.of();

  private Child server;
  private Child client;
  private int port;
  private int clientsStarted;

  Deployment(Path folder) throws IOException {
    store = folder.resolve("store");
    try (FileContextStore contexts = FileContextStore.open(store)) {
      for (String device : List.of(ClientProcess.STOCK, ClientProcess.GRANTED)) {
        links.add(new Link(folder, device, contexts.enrol(device, NonceLedger.CIPHER)));
      }
    }
  }

  /** Starts a server that the devices do not reach until {@link #connect}. */
  void startServer() throws InterruptedException {
    server = Jvm.startWith(variables, ServerProcess.class, store);
    port = Integer.parseInt(server.expect("ready"));
  }

  void connect() {
    links.forEach(link -> link.wire.forwardTo(port));
  }

  int port() {
    return port;
  }

  void startClient() throws InterruptedException {
    client = Jvm.startWith(variables, ClientProcess.class);
    for (Link link : links) {
      client.tell("open", link.device, link.credentialsFile.toString(), link.wire.uri("run"));
      client.expect("opened");
    }
    String first = Long.toString(++clientsStarted * NUMBERS_PER_CLIENT);
    links.forEach(link -> client.tell("count", link.device, first));
  }

  void killServer() {
    assertThat(server.kill()).as("the server's exit code").isEqualTo(KILLED);
    links.forEach(link -> link.wire.forgetServer());
  }

  void killClient() {
    assertThat(client.kill()).as("the client's exit code").isEqualTo(KILLED);
    links.forEach(link -> link.wire.forgetClient());
  }

  /** Waits for fresh answers to each device, and returns the number of each one's first. */
  Map<String, Long> awaitTraffic() throws InterruptedException {
    assertThat(client.drain()).noneMatch(line -> line.get(0).equals("wrong"));
    Map<String, Long> firsts = new HashMap<>();
    Map<String, Integer> answers = new HashMap<>();
    long deadline = System.nanoTime() + SECONDS.toNanos(Child.PATIENCE_SECONDS);
    while (!links.stream()
        .allMatch(it -> answers.getOrDefault(it.device, 0) > ANSWERS_TO_RECOVER)) {
      List<String> line = client.next();
      assertThat(line.get(0)).as("%s", line).isIn("answered", "failed");
      assertThat(deadline - System.nanoTime()).as("time left to recover: %s", answers).isPositive();
      if (line.get(0).equals("answered")) {
        firsts.putIfAbsent(line.get(1), Long.parseLong(line.get(2)));
        answers.merge(line.get(1), 1, Integer::sum);
      }
    }
    return firsts;
  }

  /** All that this server has run since the last call. */
  List<Run> takeRuns() throws InterruptedException {
    List<Run> runs = new ArrayList<>();
    for (List<String> line = server.ask("mark"); !line.contains("done"); line = server.next()) {
      assertThat(line).startsWith("ran");
      runs.add(new Run(line.get(1), Long.parseLong(line.get(2))));
    }
    return runs;
  }

  /** The pairs of base key and nonce that have protected two messages. */
  List<NonceLedger.Use> repeats() throws Exception {
    List<NonceLedger.Use> repeats = new ArrayList<>();
    for (Link link : links) {
      link.read();
      repeats.addAll(link.ledger.repeats());
    }
    return repeats;
  }

  @Override
  public void close() {
    links.forEach(Link::close);
    if (client != null) {
      client.close();
    }
    if (server != null) {
      server.close();
    }
  }
}
