package org.ubipri.prisec.comparison.coap;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.testkit.Mosquitto;

/**
 * The services behind the gateway: nginx with one worker, libcoap's example server and Mosquitto.
 */
final class Services implements AutoCloseable {
  static final int LARGE_BYTES = 1024;

  private final List<Process> processes = new ArrayList<>();
  private final int httpPort;
  private final int coapPort;
  private final Mosquitto broker;

  Services(Path folder) throws IOException, InterruptedException {
    broker = new Mosquitto(folder.resolve("mosquitto"));
    Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
    try (ServerSocket http = new ServerSocket(0);
        DatagramSocket coap = new DatagramSocket()) {
      httpPort = http.getLocalPort();
      coapPort = coap.getLocalPort();
    }
    Path settings = folder.resolve("nginx.conf").toAbsolutePath();
    Files.writeString(
        settings,
        """
        daemon off; master_process off; pid nginx.pid; events {}
        http {
          access_log off; default_type application/octet-stream;
          client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
          server {
            listen 127.0.0.1:%d;
            location /small { return 200 %s; }
            location /down { return 503; }
            location /large { return 200 %s; }
          }
        }
        """
            .formatted(
                httpPort,
                Generator.payloadOf(Echo.PAYLOAD_BYTES),
                Generator.payloadOf(LARGE_BYTES)));
    start(
        "/usr/sbin/nginx",
        "-e",
        "stderr",
        "-p",
        folder.toAbsolutePath().toString(),
        "-c",
        settings.toString());
    start(
        "coap-server-notls", "-A", "127.0.0.1", "-p", Integer.toString(coapPort), "-d", "1", "-e");
  }

  private void start(String... command) throws IOException {
    Process process = new ProcessBuilder(command).inheritIO().start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    processes.add(process);
  }

  /** For {@code gateway.yaml}. libcoap's resource echoes a PUT. */
  String routes() {
    return """
        routes:
          - {path: /http, to: "http://127.0.0.1:%1$d/small"}
          - {path: /large, to: "http://127.0.0.1:%1$d/large"}
          - {path: /queued, to: "http://127.0.0.1:%1$d/small", queue: {}}
          - {path: /backlog, to: "http://127.0.0.1:%1$d/down", queue: {}}
          - {path: /coap, to: "coap://127.0.0.1:%2$d/reading"}
          - {path: /mqtt, to: "%3$s/campus/{device}/readings"}
        """
        .formatted(httpPort, coapPort, broker.url());
  }

  @Override
  public void close() {
    broker.close();
    for (Process process : processes) {
      process.destroy();
      process.onExit().join();
    }
  }
}
