package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.e2e.interop.Child;

/**
 * nginx and its watcher as they ship, with only the addresses replaced. {@code -Dprisec.nginx}
 * names the prefix of another installation.
 */
final class Balancer implements AutoCloseable {
  private static final Path PREFIX = Path.of(System.getProperty("prisec.nginx", "/usr"));
  private static final Path SHIPPED = Replica.ROOT.resolve("distribution/files/nginx");

  final int port = Replica.freePort();
  private final Path servers;
  private final Child nginx;
  private final Child watcher;

  Balancer(Path folder, List<Replica> replicas) throws IOException {
    this(folder, replicas, 5683, Files.readString(SHIPPED.resolve("prisec.conf")));
  }

  /** With the lines for DTLS in force, in place of those for OSCORE. */
  static Balancer ofDtls(Path folder, List<Replica> replicas) throws IOException {
    String shipped = Files.readString(SHIPPED.resolve("prisec.conf"));
    String dtls = shipped.substring(shipped.indexOf("#    upstream")).replaceAll("(?m)^#", "");
    return new Balancer(folder, replicas, 5684, "stream {\n" + dtls);
  }

  private Balancer(Path folder, List<Replica> replicas, int shippedPort, String shipped)
      throws IOException {
    String text =
        shipped
            .replaceAll("(?m)^#.*\n", "")
            .replace("listen " + shippedPort, "listen 127.0.0.1:" + port);
    for (int i = 0; i < replicas.size(); i++) {
      text =
          text.replace(
              "192.0.2." + (i + 1) + ":" + shippedPort, "127.0.0.1:" + replicas.get(i).port);
    }
    text = text.replaceAll(".*server 192\\.0\\.2\\.3:.*\n", "");
    assertThat(text)
        .as("every address is on loopback")
        .doesNotContain("192.0.2.", "listen " + shippedPort);
    servers = Files.writeString(folder.resolve("prisec.conf"), text);
    Path main =
        Files.writeString(
            folder.resolve("nginx.conf"),
            """
            load_module %s/lib/nginx/modules/ngx_stream_module.so;
            user nobody nogroup;
            daemon off;
            pid nginx.pid;
            error_log stderr;
            events { worker_connections 1024; }
            include prisec.conf;
            """
                .formatted(PREFIX));
    nginx = start(main, "nginx");
    watcher = start(main, SHIPPED.resolve("watch-replicas").toString(), servers.toString());
  }

  private static Child start(Path settings, String... program) {
    List<String> command = new ArrayList<>();
    command.addAll(List.of("env", "PATH=" + PREFIX + "/sbin:" + System.getenv("PATH")));
    command.addAll(List.of(program));
    command.addAll(
        List.of("-e", "stderr", "-p", settings.getParent() + "/", "-c", settings.toString()));
    return new Child(command);
  }

  boolean isDown(Replica replica) throws IOException {
    return Files.readString(servers).contains(":" + replica.port + " max_fails=0 down;");
  }

  void awaitEveryReplica() {
    nginx.drain();
    watcher.drain();
    await().until(() -> !Files.readString(servers).contains(" down;"));
  }

  @Override
  public void close() {
    watcher.close();
    // SIGKILL would leave its workers behind.
    ProcessHandle.of(nginx.pid())
        .filter(ProcessHandle::destroy)
        .ifPresent(it -> it.onExit().join());
  }
}
