package org.ubipri.prisec.comparison.coap;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.eclipse.californium.core.network.Endpoint;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.gateway.activity.Recorder;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.testkit.PostgresServer;

/** What a replica and its PostgreSQL spend on a device, a grant and a request. */
final class ReplicaLoad {
  private static final int NOTES_AT_ONCE = 10_000;

  /** Running totals. */
  private record Spent(Duration replica, Duration database, long logBytes) {}

  private final PostgresServer postgres;
  private final String database;
  private final Effort effort;
  private final int devices;

  private ReplicaLoad(PostgresServer postgres, Effort effort) {
    this.postgres = postgres;
    this.database = postgres.newDatabase();
    this.effort = effort;
    this.devices = effort.pick(100, 20_000, 100_000);
  }

  public static void main(String[] arguments) throws Exception {
    try (PostgresServer postgres = PostgresServer.started()) {
      new ReplicaLoad(postgres, Effort.valueOf(arguments[0])).run();
    }
  }

  private void run() throws Exception {
    Path home = GatewayLoad.homeWith(PostgresServer.settings(postgres.address(), database) + "}");
    GatewayLoad.importFleet("A replica", home, devices);
    Fleet fleet;
    try (Store store = Store.open(new GatewayHome(home))) {
      fleet = new Fleet(store);
    }
    try (ServerProcess replica = GatewayLoad.start(home)) {
      Spent before = spent(replica.handle());
      GatewayLoad.visit(fleet, replica);
      Spent after = spent(replica.handle());
      Table.start(
          "The cost of each",
          "Work",
          "Each second",
          "Replica's CPU, µs",
          "Database's CPU, µs",
          "Write-ahead log, bytes");
      row("A first grant and an echo", "", before, after, devices);
      AtomicInteger next = new AtomicInteger();
      measure(
          "A request under a grant",
          replica,
          () -> fleet.client(next.getAndIncrement(), Contender.udp()).endpoint());
      measure(
          "A stock client's request",
          replica,
          () -> fleet.stockClient(next.getAndIncrement(), Contender.udp()).endpoint());
      measureNotes(home);
    }
    Table.start("The database", "Devices", "Size, MB");
    Table.row(
        Table.number(devices, 0), Table.megabytes(number("pg_database_size(current_database())")));
    FileSystemUtils.deleteRecursively(home);
  }

  private void measure(String work, ServerProcess replica, Supplier<Endpoint> clients)
      throws IOException, InterruptedException {
    int requests = effort.pick(200, 30_000, 100_000);
    try (Load load = new Load(new Remote(work, replica, clients), Load.LOOPS)) {
      load.run(requests);
      Spent before = spent(replica.handle());
      long start = System.nanoTime();
      load.run(requests);
      String rate = Table.number(requests * 1e9 / (System.nanoTime() - start), 0);
      row(work, rate, before, spent(replica.handle()), requests);
    }
  }

  /** The loads above have few devices, and so hide this. It runs a replica's recorder here. */
  private void measureNotes(Path home) {
    AccessContext access = AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);
    InetSocketAddress source = new InetSocketAddress(InetAddress.getLoopbackAddress(), 5683);
    try (Store store = Store.open(new GatewayHome(home));
        Recorder recorder =
            new Recorder(store.database(), store.audit(), new SimpleMeterRegistry())) {
      Collection<String> ids =
          store.devices().page(null, "", Integer.MAX_VALUE).stream().map(Device::id).toList();
      Spent before = spent(ProcessHandle.current());
      int noted = 0;
      for (String id : ids) {
        recorder.saw(new Peer(id, access, Cipher.AES_128_GCM), source, null);
        if (++noted % NOTES_AT_ONCE == 0 || noted == devices) {
          recorder.flush();
        }
      }
      row("Noting a device's last request", "", before, spent(ProcessHandle.current()), devices);
    }
  }

  private Spent spent(ProcessHandle replica) {
    return new Spent(
        replica.info().totalCpuDuration().orElseThrow(),
        postgres.cpuTime(),
        number("pg_current_wal_lsn() - '0/0'"));
  }

  private long number(String expression) {
    return Long.parseLong(postgres.sql(database, "SELECT " + expression));
  }

  private static void row(String work, String rate, Spent before, Spent after, double count) {
    Table.row(
        work,
        rate,
        Table.number(after.replica().minus(before.replica()).toNanos() / 1e3 / count, 0),
        Table.number(after.database().minus(before.database()).toNanos() / 1e3 / count, 1),
        Table.number((after.logBytes() - before.logBytes()) / count, 0));
  }
}
