package org.ubipri.prisec.comparison.coap;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** Servers under datagrams that were protected beforehand, beside a bare UDP echo as the limit. */
final class Rates {
  private static final double TURN_SECONDS = 0.6;
  private static final int MAX_EACH = 3000;

  /** Compilers count calls, and code that runs once for each commit needs thousands of them. */
  private static final int MIN_EACH_TO_WARM_UP = 150;

  /** One row of the table. Its turns take about as long as any other's. */
  private static final class Lane {
    final String name;
    final Generator.Work work;
    final Samples rate = new Samples();
    final Samples cpu = new Samples();
    final Samples p99 = new Samples();
    int each = 20;

    /** The bare server that it is also compared with. */
    @Nullable Lane peer;

    Lane(String name, Generator.Work work) {
      this.name = name;
      this.work = work;
    }
  }

  private final Prisec prisec = Prisec.builder().nativeMode(NativeMode.REQUIRED).build();
  private final List<Lane> lanes = new ArrayList<>();
  private final Pattern wanted = Pattern.compile(System.getenv().getOrDefault("ROWS", ""));

  private Rates() {}

  @SuppressWarnings("try") // The DTLS servers are only kept running.
  public static void main(String[] arguments) throws Exception {
    Path home = GatewayLoad.homeWith("");
    Generator generator = new Generator(home);
    Rates rates = new Rates();
    try (Services services = new Services(home);
        ServerProcess echo = generator.bareEcho();
        ServerProcess plain = ServerProcess.of(ServerProcess.class, home)) {
      Files.writeString(home.resolve("gateway.yaml"), services.routes(), StandardOpenOption.APPEND);
      List<Credentials> devices = enrol(home);
      rates.addClear("A bare UDP echo in C", echo);
      try (ServerProcess gateway = GatewayLoad.launch(home);
          DtlsServers dtls = rates.addDtls()) {

        rates.addGateway(new Generator.Server(gateway), devices);
        rates.addEmbedded("Embedded server", UnaryOperator.identity());
        rates.addEmbedded(
            "Embedded server, with resources that never block",
            Transport::withNonBlockingResources);
        rates.addClear("Plain Californium, unprotected", plain);
        rates.race(generator, home, Effort.valueOf(arguments[0]));
      }
    }
    FileSystemUtils.deleteRecursively(home);
  }

  /** By the command alone, so that another build of it can be measured. */
  static List<Credentials> enrol(Path home) throws IOException, InterruptedException {
    Path out = home.resolve("credentials");
    GatewayLoad.command(home, "device", "import", GatewayLoad.sheetOf(home, 2 * Generator.CLIENTS));
    GatewayLoad.command(home, "device", "export", "--new", "--format=json", "--out=" + out);
    List<Credentials> all = new ArrayList<>();
    for (int i = 0; i < 2 * Generator.CLIENTS; i++) {
      try (CredentialsFile file =
          CredentialsFile.open(out.resolve("sensor-" + i + "/credentials.json"))) {
        all.add(file.credentials());
      }
    }
    return all;
  }

  private void addClear(String name, ServerProcess server) {
    List<Script.Clear> clients =
        Stream.generate(Script.Clear::new).limit(Generator.CLIENTS).toList();
    lanes.add(new Lane(name, echoOf(new Generator.Server(server), clients, Echo.PAYLOAD_BYTES)));
  }

  private void addGateway(Generator.Server gateway, List<Credentials> devices)
      throws IOException, CborException {
    List<Script> granted = connect(devices.subList(0, Generator.CLIENTS), gateway, false);
    List<Script> stock = connect(devices.subList(Generator.CLIENTS, devices.size()), gateway, true);
    int small = Echo.PAYLOAD_BYTES;
    int large = Services.LARGE_BYTES;
    lanes.add(new Lane("Gateway, `/echo` under a grant", echoOf(gateway, granted, small)));
    lanes.add(new Lane("Gateway, `/echo` of 1 KiB", echoOf(gateway, granted, large)));
    lanes.add(new Lane("Gateway, `/echo` from stock clients", echoOf(gateway, stock, small)));
    addGrants("Gateway, issuing forward-secret grants", gateway, stock, true);
    addGrants("Gateway, issuing `PRISEC-GRANT-1` grants", gateway, stock, false);
    lanes.add(
        new Lane(
            "Gateway, to nginx", new Generator.Work(gateway, granted, Code.POST, "http", small)));
    lanes.add(
        new Lane(
            "Gateway, 1 KiB to nginx",
            new Generator.Work(gateway, granted, Code.POST, "large", large)));
    lanes.add(
        new Lane(
            "Gateway, to libcoap", new Generator.Work(gateway, granted, Code.PUT, "coap", small)));
    lanes.add(
        new Lane(
            "Gateway, to Mosquitto",
            new Generator.Work(gateway, granted, Code.POST, "mqtt", small, false)));
    lanes.add(
        new Lane(
            "Gateway, into a queue that delivers to nginx",
            new Generator.Work(gateway, granted, Code.POST, "queued", small, false)));
    lanes.add(
        new Lane(
            "Gateway, into a queue while nginx answers 503",
            new Generator.Work(gateway, granted, Code.POST, "backlog", small, false)));
  }

  /** Null unless its rows are wanted, so that a build without DTLS can still be measured. */
  private @Nullable DtlsServers addDtls() throws IOException, InterruptedException {
    DtlsServers servers = null;
    for (CipherSuite suite : DtlsServers.SUITES) {
      String name = "DTLS with " + suite.name().replaceAll("TLS_PSK_WITH_|_SHA\\d+", "");
      if (wanted.matcher("Gateway, " + name).find()) {
        servers = servers == null ? new DtlsServers() : servers;
        Lane bare = dtlsLane("Bare Scandium, " + name, servers.bare, suite);
        dtlsLane("Gateway, " + name, servers.gateway, suite).peer = bare;
      }
    }
    return servers;
  }

  private Lane dtlsLane(String name, ServerProcess server, CipherSuite suite)
      throws IOException, InterruptedException {
    List<Script> clients = DtlsServers.connect(server, suite);
    Lane lane = new Lane(name, echoOf(new Generator.Server(server), clients, Echo.PAYLOAD_BYTES));
    lanes.add(lane);
    return lane;
  }

  private void addGrants(
      String name, Generator.Server gateway, List<Script> devices, boolean forwardSecret) {
    List<OfferScript> asking =
        devices.stream().map(it -> new OfferScript(it, prisec.offer(), forwardSecret)).toList();
    lanes.add(new Lane(name, new Generator.Work(gateway, asking, Code.POST, "grant", 0, false)));
  }

  /** In this process, which only waits while the generator runs. */
  private void addEmbedded(String name, UnaryOperator<Transport> tuning)
      throws IOException, CborException {
    Enrolments store = new Enrolments();
    AccessContext access = AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);
    List<Credentials> devices =
        Stream.generate(() -> store.enrol(access).credentials()).limit(Generator.CLIENTS).toList();
    Endpoint endpoint =
        PrisecServer.builder(prisec, store, store::accessOf)
            .build()
            .endpoint(tuning.apply(Transport.udp(Contender.ANY_LOOPBACK_PORT)));
    new Echo().serverOn(endpoint).start();
    Generator.Server server = new Generator.Server(endpoint.getAddress(), ProcessHandle.current());
    lanes.add(new Lane(name, echoOf(server, connect(devices, server, false), Echo.PAYLOAD_BYTES)));
  }

  private List<Script> connect(List<Credentials> devices, Generator.Server server, boolean stock)
      throws IOException, CborException {
    List<Script> scripts = new ArrayList<>();
    for (Credentials device : devices) {
      scripts.add(new ProtectedScript(prisec, device, server.address(), stock));
    }
    return scripts;
  }

  private static Generator.Work echoOf(
      Generator.Server server, List<? extends Script> clients, int bytes) {
    return new Generator.Work(server, clients, Code.POST, Echo.PATH, bytes);
  }

  private void race(Generator generator, Path home, Effort effort)
      throws IOException, InterruptedException, SQLException {
    Lane limit = lanes.get(0);
    lanes.removeIf(lane -> !lane.equals(limit) && !wanted.matcher(lane.name).find());
    List<Lane> order = new ArrayList<>(lanes);
    Random random = new Random(0);
    // The rounds below zero are for the servers' compilers.
    for (int round = -effort.pick(0, 12, 20); round < effort.pick(1, 7, 15); round++) {
      Collections.shuffle(order, random);
      for (Lane lane : order) {
        Generator.Turn turn;
        try {
          turn =
              generator.play(
                  lane.work, round < 0 ? Math.max(lane.each, MIN_EACH_TO_WARM_UP) : lane.each);
        } catch (IOException e) {
          throw new IOException(lane.name + " failed", e);
        }
        awaitDelivery(home);
        lane.each =
            (int)
                Math.max(
                    1, Math.min(MAX_EACH, turn.perSecond() * TURN_SECONDS / Generator.CLIENTS));
        if (round >= 0) {
          lane.rate.add(turn.perSecond());
          lane.cpu.add(turn.cpuMicros());
          lane.p99.add(turn.p99Millis());
        }
      }
    }
    Table.start(
        "Requests per second",
        "Server",
        "Requests/s",
        "Its CPU for each, µs",
        "99% within, ms",
        "Rate over the bare echo's");
    for (Lane lane : lanes) {
      Table.row(
          lane.name,
          Table.number(lane.rate.median(), 0),
          Table.number(lane.cpu.median(), 1),
          Table.number(lane.p99.median(), 1),
          lane.equals(limit) ? "" : lane.rate.over(limit.rate).asRatio(2));
    }
    for (Lane lane : lanes) {
      if (lane.peer != null && lanes.contains(lane.peer)) {
        System.out.printf(
            "%n%s: %s of bare Scandium's rate%n",
            lane.name, lane.rate.over(lane.peer.rate).asRatio(2));
      }
    }
  }

  /** Or the queue's deliveries would slow the next turn down. */
  private static void awaitDelivery(Path home) throws SQLException, InterruptedException {
    Path file = home.resolve("gateway/gateway.db");
    try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = database.createStatement()) {
      for (int polls = 0; polls < 3000; polls++) {
        try (ResultSet left =
            statement.executeQuery(
                "SELECT 1 FROM queue_routes WHERE route = '/queued' AND bytes > 0")) {
          if (!left.next()) {
            return;
          }
        }
        Thread.sleep(20);
      }
    }
    throw new IllegalStateException("The queue has not delivered its messages in a minute.");
  }
}
