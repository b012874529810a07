package org.ubipri.prisec.e2e.stress;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.ubipri.prisec.e2e.interop.Wiretap;

/** The services behind the gateway: one that works, and two that take requests and never answer. */
final class Upstreams implements AutoCloseable {
  private final HttpServer readings = HttpServer.create(Wiretap.ANY_PORT, 0);
  private final ServerSocket stalledHttp =
      new ServerSocket(0, 64, InetAddress.getLoopbackAddress());
  private final DatagramSocket stalledCoap = new DatagramSocket(Wiretap.ANY_PORT);

  Upstreams() throws IOException {
    readings.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(204, -1);
          }
        });
    readings.start();
  }

  String routes() {
    return """
        routes:
          - {path: /readings, to: 'http://127.0.0.1:%d', timeout: 60s}
          - {path: /stalled-http, to: 'http://127.0.0.1:%d', timeout: 2s}
          - {path: /stalled-coap, to: 'coap://127.0.0.1:%d', timeout: 2s}
        """
        .formatted(
            readings.getAddress().getPort(),
            stalledHttp.getLocalPort(),
            stalledCoap.getLocalPort());
  }

  @Override
  public void close() throws IOException {
    readings.stop(0);
    stalledHttp.close();
    stalledCoap.close();
  }
}
