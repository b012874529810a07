package org.ubipri.prisec.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.testkit.PostgresServer;

/** The packaged command and gateway, each in a heap of 64 MB. */
@Tag("slow")
class LargeFleetTest {
  private static final int DEVICES = Integer.getInteger("prisec.devices", 50_000);

  private final HttpClient http = HttpClient.newHttpClient();
  @TempDir Path folder;
  private PostgresServer postgres;
  private String admin;
  private String coap;

  @AfterEach
  void stop() {
    if (postgres != null) {
      postgres.close();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"SQLite", "PostgreSQL"})
  void aFleetFarLargerThanTheHeapIsImportedListedSearchedAndServed(String engine) throws Exception {
    use(engine);
    try (Child gateway = start()) {
      assertThat(call("POST", "/devices.csv", sheet("a", DEVICES))).contains("" + DEVICES);
      assertThat(call("GET", "/devices.csv", "").lines().count()).isEqualTo(DEVICES + 1L);
      assertThat(call("GET", "/device-search?level=basic", "")).contains("\"matches\":" + DEVICES);
      assertThat(call("POST", "/policy/preview", "default")).contains("\"devices\":" + DEVICES);
      assertThat(gateway.errors()).doesNotContain("OutOfMemory");
    }
    Files.writeString(folder.resolve("more.csv"), sheet("b", DEVICES));
    run("device", "import", "more.csv").expect(0);
    assertThat(run("device", "list").expect(0).out().lines().count()).isEqualTo(2L * DEVICES + 2);
    assertThat(
            run("device", "list", "--json").expect(0).out().lines().filter("  {"::equals).count())
        .isEqualTo(2L * DEVICES);
    run("device", "export", "b77", "--format", "json", "--out", "lamp").expect(0);

    try (Child gateway = start()) {
      String[] echo = {
        "client",
        "post",
        coap + "/echo",
        "--credentials",
        "lamp/credentials.json",
        "--payload",
        "hi"
      };
      assertThat(run(echo).expect(0).out()).contains("hi");
      call("PUT", "/devices/b77/context", "{\"level\": \"blocked\"}");
      run(echo).expect(3);
      assertThat(gateway.errors()).doesNotContain("OutOfMemory");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"SQLite", "PostgreSQL"})
  void exportsThatAreKilledOrRunAtOnceLeaveEachDeviceOneFileThatWorks(String engine)
      throws Exception {
    use(engine);
    Files.writeString(folder.resolve("fleet.csv"), sheet("a", 6000));
    run("device", "import", "fleet.csv").expect(0);
    Path out = folder.resolve("out");
    Path other = folder.resolve("other");
    Random random = new Random(1);

    for (int round = 0; round < 8; round++) {
      int before = working(out).size();
      try (Child export = new Child(command(exportNew(out)))) {
        long deadline = System.nanoTime() + Duration.ofSeconds(Child.PATIENCE_SECONDS).toNanos();
        while (foldersIn(out).size() == before && System.nanoTime() < deadline) {
          Thread.sleep(1);
        }
        // Right away it is renaming, and later drafting or committing.
        Thread.sleep(round % 2 == 0 ? 0 : random.nextInt(300));
        assertThat(export.kill()).isEqualTo(137);
      }
      assertThat(working(out)).hasSizeGreaterThan(before);
    }
    Stream.of(out, out, other)
        .map(
            it ->
                CompletableFuture.supplyAsync(
                    () -> run(exportNew(it)), task -> new Thread(task).start()))
        .toList()
        .forEach(it -> it.join().expect(0));

    assertThat(Stream.concat(working(out).stream(), working(other).stream()))
        .hasSize(6000)
        .doesNotHaveDuplicates();
    assertThat(out.resolve(".prisec-export")).doesNotExist();
  }

  @Test
  void aGroupIsExportedAloneAndATerminalAsksBeforeADeviceIsCutOff() throws Exception {
    use("SQLite");
    Files.writeString(folder.resolve("fleet.csv"), sheet("a", 20));
    run("device", "import", "fleet.csv").expect(0);
    assertThat(
            run("device", "export", "--new", "--group=floor", "--format=json", "--out=out")
                .expect(2)
                .err())
        .contains("No device is in the group");
    run("device", "export", "--new", "--group=floor-1", "--format=json", "--out=out").expect(0);
    assertThat(working(folder.resolve("out"))).containsExactlyInAnyOrder("a1", "a11");
    try (Child gateway = start()) {
      run("client", "post", coap + "/echo", "--credentials", "out/a1/credentials.json").expect(0);
      for (int tries = 0; call("GET", "/devices/a1", "").contains("\"lastSeen\":null"); tries++) {
        assertThat(tries).as(gateway.errors()).isLessThan(600);
        Thread.sleep(100);
      }
    }
    String again =
        String.join(" ", command("device", "export", "a1", "--format=json", "--out=new"));
    Cli terminal = new Cli(folder, "bash", "-c", "echo $1 | script -qec \"$0\" /dev/null", again);

    assertThat(terminal.run("n").expect(1).out()).contains("cuts it off", "[y/N]");
    assertThat(working(folder.resolve("out"))).contains("a1");
    assertThat(run("device", "export", "a1", "--format=json", "--out=script").expect(0).err())
        .contains("cuts it off");
  }

  private void use(String engine) throws IOException {
    String settings = "policy: default";
    if (engine.equals("PostgreSQL")) {
      postgres = PostgresServer.started();
      settings = PostgresServer.settings(postgres.address(), postgres.newDatabase()) + "}";
    }
    Files.writeString(
        Files.createDirectory(folder.resolve("home")).resolve("gateway.yaml"), settings);
  }

  private static String sheet(String prefix, int devices) {
    return IntStream.range(0, devices)
        .mapToObj(i -> prefix + i + ",basic,private,owner-" + i + ",floor-" + i % 10 + "\n")
        .collect(Collectors.joining("", "id,level,environment,owner,groups\n", ""));
  }

  private static String[] exportNew(Path out) {
    return new String[] {"device", "export", "--new", "--format=json", "--out=" + out};
  }

  /** Fails unless each folder has the secret that is in force. */
  private List<String> working(Path out) throws IOException {
    List<String> ids = foldersIn(out);
    try (Store store = Store.open(new GatewayHome(folder.resolve("home")))) {
      Vault vault = store.keys().vault();
      List<Device> devices = store.devices().withIds(ids);
      assertThat(devices).hasSameSizeAs(ids);
      for (Device device : devices) {
        assertThat(out.resolve(device.id()).resolve("credentials.json"))
            .content()
            .contains(HexFormat.of().formatHex(device.baseContext(vault).masterSecret()));
      }
    }
    return ids;
  }

  private static List<String> foldersIn(Path out) {
    String[] names = out.toFile().list((parent, name) -> !name.startsWith("."));
    return names == null ? List.of() : List.of(names);
  }

  private Child start() throws InterruptedException {
    Child gateway = new Child(command("gateway", "--coap-port=0", "--http-port=0"));
    coap = gateway.next().get(0).replaceFirst("^CoAP +", "");
    admin = gateway.next().get(0).replaceFirst("^Admin API +", "");
    return gateway;
  }

  private Cli.Result run(String... arguments) {
    return new Cli(folder, command().toArray(String[]::new)).run(arguments);
  }

  private List<String> command(String... arguments) {
    List<String> command = new ArrayList<>(List.of("env", "PRISEC_HOME=" + folder.resolve("home")));
    command.addAll(Packaged.command("-Xmx64m", "-XX:+ExitOnOutOfMemoryError"));
    command.addAll(List.of(arguments));
    return command;
  }

  private String call(String method, String path, String body) throws Exception {
    String token = Files.readString(new GatewayHome(folder.resolve("home")).adminToken()).strip();
    HttpResponse<String> response =
        http.send(
            HttpRequest.newBuilder(URI.create(admin + "/api/v1" + path))
                .timeout(Duration.ofSeconds(Child.PATIENCE_SECONDS))
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", body.startsWith("{") ? "application/json" : "text/csv")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response::body).isEqualTo(200);
    return response.body();
  }
}
