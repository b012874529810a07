package org.ubipri.prisec.e2e.crash;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An nginx that answers 204 and logs each request. Its port and its log survive a restart. */
final class Nginx implements AutoCloseable {
  record Logged(String device, String key, String body) {}

  private final Path folder;
  private final int port;
  private Process process;

  Nginx(Path folder) throws IOException {
    this.folder = folder;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    // It reads a body, and so can log it, only in order to pass it on.
    Files.writeString(
        folder.resolve("nginx.conf"),
        """
        daemon off; master_process off; pid nginx.pid; events {}
        http {
          client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
          log_format reading '$status $http_prisec_device $http_idempotency_key $request_body';
          server {
            listen 127.0.0.1:%1$d;
            location /in { access_log readings.log reading; proxy_pass http://127.0.0.1:%1$d/done; }
            location /done { access_log off; return 204; }
          }
          access_log off;
        }
        """
            .formatted(port));
    start();
  }

  void start() throws IOException {
    process =
        new ProcessBuilder(
                "/usr/sbin/nginx", "-e", "nginx.log", "-p", folder.toString(), "-c", "nginx.conf")
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("nginx.out").toFile())
            .start();
  }

  String url() {
    return "http://127.0.0.1:" + port + "/in";
  }

  /** Those that it has answered with success, in order. */
  List<Logged> requests() throws IOException {
    return Files.readAllLines(folder.resolve("readings.log")).stream()
        .map(line -> line.split(" ", 4))
        .filter(it -> it.length == 4 && it[0].equals("204"))
        .map(it -> new Logged(it[1], it[2], it[3]))
        .toList();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
