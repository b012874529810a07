package org.ubipri.prisec.e2e.stress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.gateway.common.GatewayHome;

/** The packaged gateway under stress: its heap is small, and running out of it ends the process. */
final class Subject implements AutoCloseable {
  static final int HEAP_MEGABYTES = 128;

  private static final Path TOOLS = Path.of(System.getProperty("java.home"), "bin");
  private static final Path JAR =
      Path.of(System.getProperty("prisec.root"), "prisec-cli/target/prisec.jar");
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private final Child process;
  private final String token;
  private InetSocketAddress coap;
  private String admin;
  private int linesRead;

  Subject(GatewayHome home, Disk disk, WallClock clock) throws IOException {
    token = Files.readString(home.adminToken()).strip();
    List<String> command = new ArrayList<>(disk.commandPrefix());
    command.addAll(List.of("env", "PRISEC_HOME=" + home.root()));
    command.addAll(clock.variables());
    command.addAll(
        List.of(
            TOOLS.resolve("java").toString(),
            "-Xmx" + HEAP_MEGABYTES + "m",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-jar",
            JAR.toString(),
            "gateway",
            "--coap-port=0",
            "--http-port=0"));
    process = new Child(command);
  }

  void awaitStart() throws InterruptedException {
    URI listener = URI.create(process.next().get(0).replaceFirst(".*coap://", "coap://"));
    coap = new InetSocketAddress(listener.getHost(), listener.getPort());
    admin = process.next().get(0).replaceFirst("^Admin API +", "");
  }

  InetSocketAddress coap() {
    return coap;
  }

  long pid() {
    return process.pid();
  }

  HttpResponse<String> call(String method, String path, String body) {
    return HTTP.sendAsync(
            HttpRequest.newBuilder(URI.create(admin + path))
                .header("Authorization", "Bearer " + token)
                .header("Content-Type", "text/plain")
                .timeout(Duration.ofSeconds(Child.PATIENCE_SECONDS))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.ofString())
        .join();
  }

  boolean isReady() {
    return call("GET", "/health/ready", "").statusCode() == 200;
  }

  void requireAlive() {
    process.drain();
  }

  /** What a full collection leaves. */
  long liveMegabytes() throws IOException {
    Process jcmd =
        new ProcessBuilder(
                TOOLS.resolve("jcmd").toString(),
                "-J-XX:TieredStopAtLevel=1",
                Long.toString(pid()),
                "GC.class_histogram")
            .redirectErrorStream(true)
            .start();
    String histogram = new String(jcmd.getInputStream().readAllBytes(), UTF_8).strip();
    String total = histogram.substring(histogram.lastIndexOf('\n') + 1);
    assertThat(total).as(histogram).startsWith("Total");
    return Long.parseLong(total.substring(total.lastIndexOf(' ') + 1)) >> 20;
  }

  long threads() throws IOException {
    try (Stream<Path> tasks = Files.list(Path.of("/proc/" + pid() + "/task"))) {
      return tasks.count();
    }
  }

  /** The lines of its log since the last call. */
  List<String> newLog() {
    List<String> lines = process.errors().lines().skip(linesRead).toList();
    linesRead += lines.size();
    return lines;
  }

  @Override
  public void close() {
    process.close();
  }
}
