package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.function.Executable;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Wiretap;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.operators.Tokens;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.testkit.PostgresServer;

/**
 * Three replicas on PostgreSQL behind nginx, moved there from SQLite, with devices that report and
 * an operator who keeps enrolling more.
 */
final class Campus {
  static final Duration GRACE = Duration.ofSeconds(5);

  final List<Replica> replicas = new ArrayList<>();
  final List<Reporter> devices = new ArrayList<>();
  final List<String> acknowledged = new CopyOnWriteArrayList<>();
  PostgresServer postgres;
  Service service;
  Balancer balancer;
  private final Deque<AutoCloseable> open = new ArrayDeque<>();

  void start(Path folder, int count) throws Exception {
    postgres = keep(PostgresServer.started());
    service = keep(new Service());
    for (String name : List.of("a", "b", "c")) {
      replicas.add(keep(new Replica(folder, name)));
    }
    Replica first = replicas.get(0);
    List<Link> links = enrolOnSqlite(folder, first, count);
    configure(postgres.newDatabase());
    try (Child move = first.command("gateway", "move")) {
      assertThat(move.next().get(0)).startsWith("Moved " + count + " devices");
    }
    for (Replica replica : replicas) {
      Files.copy(keysOf(first), keysOf(replica));
      replica.token = Files.readString(first.home.resolve("gateway/admin.token")).strip();
      replica.launch();
    }
    for (Replica replica : replicas) {
      replica.awaitStart();
    }
    balancer = keep(new Balancer(folder, replicas));
    for (Link link : links) {
      link.wire.forwardTo(balancer.port);
      devices.add(keep(new Reporter(link, devices.size() % 2 == 0)));
    }
    keepEnrolling();
  }

  private List<Link> enrolOnSqlite(Path folder, Replica first, int count) throws IOException {
    try (Store store = Store.open(new GatewayHome(first.home))) {
      new Tokens(store.database(), store.tokens(), store.audit())
          .createFirst(store.home().adminToken());
    }
    List<Link> links = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      String id = "sensor-" + i;
      // The balancer tells devices apart by their addresses.
      InetAddress own = InetAddress.getByAddress(new byte[] {127, 1, 0, (byte) (i + 1)});
      links.add(keep(new Link(folder, id, first.enrol(id), new Wiretap(own))));
    }
    return links;
  }

  private void configure(String database) throws IOException {
    for (Replica replica : replicas) {
      Files.writeString(
          new GatewayHome(replica.home).config(),
          """
          name: %s
          %s, grace: %ds}
          %s
          limits: {address-rate: unlimited, error-rate: unlimited}
          """
              .formatted(
                  replica.name,
                  PostgresServer.settings(postgres.address(), database),
                  GRACE.toSeconds(),
                  service.routeFor(replica)));
    }
  }

  private static Path keysOf(Replica replica) {
    return new GatewayHome(replica.home).keys();
  }

  /** On each replica in turn, whatever state it is in. */
  private void keepEnrolling() {
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    open.push(timer::shutdownNow);
    AtomicInteger next = new AtomicInteger();
    Runnable enrol =
        () -> {
          int number = next.getAndIncrement();
          String id = "new-" + number;
          var unused =
              replicas
                  .get(number % replicas.size())
                  .call("POST", "/api/v1/devices", "{`id`:`" + id + "`,`level`:2,`environment`:3}")
                  .thenApply(response -> response.statusCode() == 201 && acknowledged.add(id));
        };
    var unused = timer.scheduleWithFixedDelay(enrol, 0, 100, TimeUnit.MILLISECONDS);
  }

  Replica replicaOf(Reporter device) {
    String name = device.replica();
    return replicas.stream().filter(it -> it.name.equals(name)).findAny().orElseThrow();
  }

  Replica otherThan(Replica replica) {
    return replicas.get((replicas.indexOf(replica) + 1) % replicas.size());
  }

  private <T extends AutoCloseable> T keep(T part) {
    open.push(part);
    return part;
  }

  /** Ends every process, even if ending one fails. */
  void stop() {
    assertAll(open.stream().<Executable>map(part -> part::close));
  }
}
