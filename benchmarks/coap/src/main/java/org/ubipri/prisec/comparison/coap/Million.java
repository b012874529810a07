package org.ubipri.prisec.comparison.coap;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.testkit.PostgresServer;

/** The packaged gateway and command with a fleet that is many times what the heap holds. */
final class Million {
  private final Path home;
  private final int devices;
  private final HttpClient http = HttpClient.newHttpClient();

  private Million(String settings, Effort effort) throws IOException {
    this.home = GatewayLoad.homeWith(settings);
    this.devices = effort.pick(1000, 100_000, 1_000_000);
  }

  public static void main(String[] arguments) throws Exception {
    Effort effort = Effort.valueOf(arguments[0]);
    new Million("", effort).run("SQLite");
    try (PostgresServer postgres = PostgresServer.started()) {
      String settings = PostgresServer.settings(postgres.address(), postgres.newDatabase()) + "}";
      new Million(settings, effort).run("PostgreSQL");
    }
  }

  private void run(String engine) throws Exception {
    GatewayLoad.importFleet(engine, home, devices);
    String out = home.resolve("out").toString();
    GatewayLoad.time(
        "Export a hundredth",
        home,
        "device",
        "export",
        "--new",
        "--group=floor-1",
        "--format=aiocoap",
        "--out",
        out);
    GatewayLoad.time("List as CSV", home, "device", "list", "--csv");
    Fleet active;
    try (Store store = Store.open(new GatewayHome(home))) {
      active = new Fleet(store, device -> device.id().endsWith("0"));
    }
    try (ServerProcess gateway = GatewayLoad.start(home)) {
      GatewayLoad.visit(active, gateway);
      call("Search by a word", gateway, "GET", "/device-search?text=owner-77", "");
      call("Search by level", gateway, "GET", "/device-search?level=blocked", "");
      call("Preview a policy", gateway, "POST", "/policy/preview", "standards-only");
    }
    FileSystemUtils.deleteRecursively(home);
  }

  private void call(String step, ServerProcess gateway, String method, String path, String body)
      throws IOException, InterruptedException {
    String token = Files.readString(new GatewayHome(home).adminToken()).strip();
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(gateway.adminAddress() + "/api/v1" + path))
            .header("Authorization", "Bearer " + token)
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    long start = System.nanoTime();
    HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IllegalStateException(step + " failed: " + response.body());
    }
    Table.row(step, GatewayLoad.secondsSince(start), "");
  }
}
