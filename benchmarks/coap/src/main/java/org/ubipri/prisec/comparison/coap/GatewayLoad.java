package org.ubipri.prisec.comparison.coap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.store.Store;

/** The packaged gateway with a large fleet: import, memory and soak. */
final class GatewayLoad {
  private static final String COMMAND =
      System.getenv().getOrDefault("COMMAND_JAR", "prisec-cli/target/prisec.jar");
  private static final int SLICES = 10;

  /** The limits stay on, so that their cost counts, but out of reach. */
  private static final String SETTINGS = "limits: {device-rate: 1000000, address-rate: 1000000}\n";

  private GatewayLoad() {}

  public static void main(String[] arguments) throws Exception {
    Effort effort = Effort.valueOf(arguments[0]);
    Path home = homeWith("");
    importFleet("A gateway", home, effort.pick(100, 100_000, 100_000));
    try (Store store = Store.open(new GatewayHome(home))) {
      Fleet fleet = new Fleet(store);
      try (ServerProcess gateway = start(home)) {
        visit(fleet, gateway);
        AtomicInteger next = new AtomicInteger();
        Contender ours =
            new Remote(
                "PRISEC gateway",
                gateway,
                () -> fleet.client(next.getAndIncrement(), Contender.udp()).endpoint());

        soak(ours, gateway, store, effort.pick(2000, 500_000, 5_000_000));
      }
    }
    FileSystemUtils.deleteRecursively(home);
  }

  static Path homeWith(String settings) throws IOException {
    // Beside the build rather than in a temporary folder, which may be in memory.
    Path home = Files.createTempDirectory(Path.of("benchmarks/coap/target"), "gateway");
    Files.writeString(home.resolve("gateway.yaml"), SETTINGS + settings);
    return home;
  }

  /** Begins the table that {@link #start} and {@link #visit} add to. */
  static void importFleet(String subject, Path home, int devices)
      throws IOException, InterruptedException {
    Table.start(
        subject + " with " + Table.number(devices, 0) + " devices, in a heap of 512 MB",
        "Step",
        "Seconds",
        "Live heap, MB");
    time("Import", home, "device", "import", sheetOf(home, devices));
  }

  static String sheetOf(Path home, int devices) throws IOException {
    StringBuilder csv = new StringBuilder("id,level,environment,owner,groups\n");
    for (int i = 0; i < devices; i++) {
      csv.append("sensor-%d,basic,private,owner-%d,floor-%d\n".formatted(i, i / 4, i % 100));
    }
    return Files.writeString(home.resolve("fleet.csv"), csv).toString();
  }

  /** Runs the packaged command, as a row of that table. */
  static void time(String step, Path home, String... arguments)
      throws IOException, InterruptedException {
    long start = System.nanoTime();
    command(home, arguments);
    Table.row(step, secondsSince(start), "");
  }

  static void command(Path home, String... arguments) throws IOException, InterruptedException {
    ProcessBuilder command =
        ServerProcess.java(home, "-jar", COMMAND).redirectOutput(ProcessBuilder.Redirect.DISCARD);
    command.command().addAll(List.of(arguments));
    if (command.start().waitFor() != 0) {
      throw new IllegalStateException(List.of(arguments) + " failed");
    }
  }

  static ServerProcess launch(Path home) throws IOException {
    return new ServerProcess(
        ServerProcess.java(home, "-jar", COMMAND, "gateway", "--coap-port=0", "--http-port=0"));
  }

  static ServerProcess start(Path home) throws IOException {
    long start = System.nanoTime();
    ServerProcess gateway = launch(home);
    Table.row("Start", secondsSince(start), Table.megabytes(gateway.liveHeap()));
    return gateway;
  }

  static void visit(Fleet fleet, ServerProcess gateway) throws Exception {
    long start = System.nanoTime();
    fleet.visit(gateway.address());
    Table.row(
        "A grant and an echo for each", secondsSince(start), Table.megabytes(gateway.liveHeap()));
  }

  private static void soak(Contender ours, ServerProcess gateway, Store store, int requests)
      throws IOException, InterruptedException {
    Table.start(
        "Soak of the gateway",
        "Requests",
        "Requests/s",
        "Median, ms",
        "99%, ms",
        "Slowest, ms",
        "Live heap, MB",
        "Database writes");
    try (Load load = new Load(ours, Load.LOOPS)) {
      for (int slice = 1; slice <= SLICES; slice++) {
        long revision = store.changes().revision();
        List<String> times = Soak.times(load.run(requests / SLICES));
        long writes = store.changes().revision() - revision;
        Table.row(
            Table.number(1.0 * slice * requests / SLICES, 0),
            String.join(" | ", times),
            Table.megabytes(gateway.liveHeap()),
            writes);
      }
    }
  }

  static String secondsSince(long start) {
    return Table.number((System.nanoTime() - start) / 1e9, 1);
  }
}
