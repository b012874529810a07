package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.SocketException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.e2e.Packaged;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Wiretap;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.json.Json;
import org.ubipri.prisec.internal.json.JsonValue;

/** A packaged gateway with a home of its own, and a CoAP port that survives its restarts. */
final class Replica implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("prisec.root"));
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  final String name;
  final Path home;
  final int port = freePort();
  private Child process;
  private volatile String admin;
  volatile String token;

  Replica(Path folder, String name) throws IOException {
    this.name = name;
    this.home = folder.resolve(name);
    Files.createDirectories(home.resolve("gateway"));
  }

  static int freePort() {
    try (DatagramSocket socket = new DatagramSocket(Wiretap.ANY_PORT)) {
      return socket.getLocalPort();
    } catch (SocketException e) {
      throw new UncheckedIOException(e);
    }
  }

  Child command(String... arguments) {
    List<String> command = new ArrayList<>(List.of("env", "PRISEC_HOME=" + home));
    command.addAll(Packaged.command());
    command.addAll(List.of(arguments));
    return new Child(command);
  }

  void launch() {
    process = command("gateway", "--coap-port=" + port, "--http-port=0");
  }

  void awaitStart() throws InterruptedException {
    process.next();
    admin = process.next().get(0).replaceFirst("^Admin API +", "");
  }

  void start() throws InterruptedException {
    launch();
    awaitStart();
  }

  /** With SIGTERM. */
  void stop() {
    ProcessHandle.of(process.pid()).filter(ProcessHandle::destroy).orElseThrow().onExit().join();
  }

  /** Through its database, whether or not it runs. */
  Credentials enrol(String id) {
    GatewayHome own = new GatewayHome(home);
    try (Store store = Store.open(own)) {
      Devices devices =
          new Administration(store, () -> ConfigFile.parse(own.config(), "echo: true", key -> null))
              .devices();
      String cipher = NonceLedger.CIPHER.toString();
      devices.add("test", new NewDevice(id, "basic", "private", null, null, null, cipher, null));
      AtomicReference<Credentials> given = new AtomicReference<>();
      devices.export("test", id, given::set);
      return given.get();
    }
  }

  /** Enrols a device, and writes its files into a folder. */
  Path export(String id, String format, Path export) throws IOException {
    api("POST", "/devices", "{`id`:`" + id + "`,`level`:`basic`,`environment`:`private`}");
    return exportEnrolled(id, format, export);
  }

  Path exportEnrolled(String id, String format, Path export) throws IOException {
    String reply = api("POST", "/devices/" + id + "/export", "{`format`:`" + format + "`}");
    for (Map.Entry<String, JsonValue> file :
        Json.parse(reply, "the export").get("files").members().entrySet()) {
      Path path = export.resolve(file.getKey());
      Files.createDirectories(path.getParent());
      Files.writeString(path, file.getValue().string());
    }
    return export;
  }

  void signal(String signal) throws IOException, InterruptedException {
    Process kill = new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid()).start();
    assertThat(kill.waitFor()).isZero();
  }

  CompletableFuture<HttpResponse<String>> call(String method, String path, String body) {
    return HTTP.sendAsync(
        HttpRequest.newBuilder(URI.create(admin + path))
            .header("Authorization", "Bearer " + token)
            .header("Content-Type", "application/json")
            .timeout(Duration.ofSeconds(Child.PATIENCE_SECONDS))
            .method(method, HttpRequest.BodyPublishers.ofString(body.replace('`', '"')))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** Calls the admin API, which must succeed. In the body, a backtick is a double quote. */
  String api(String method, String path, String body) {
    HttpResponse<String> response = call(method, "/api/v1" + path, body).join();
    assertThat(response.statusCode()).as(response.body()).isLessThan(300);
    return response.body();
  }

  boolean isReady() {
    return call("GET", "/health/ready", "").join().statusCode() == 200;
  }

  /** With SIGKILL. */
  @Override
  public void close() {
    if (process != null) {
      process.close();
    }
  }
}
