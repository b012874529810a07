package org.ubipri.prisec.gateway.served;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Routes to nginx and to Python's http.server, as they come. */
@Tag("slow")
class RealServicesTest extends SiteCase {

  private static final String PYTHON =
      """
      import http.server, sys, time
      class Handler(http.server.BaseHTTPRequestHandler):
          def do_POST(self):
              body = self.rfile.read(int(self.headers["Content-Length"]))
              print(body.decode() + "\\n", end="", flush=True)
              self.send_response(200)
              self.send_header("Content-Length", len(body))
              self.end_headers()
              self.wfile.write(body)
              time.sleep(0.05)
      http.server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
      """;

  private static final String NGINX =
      """
      daemon off; master_process off; pid nginx.pid; events {}
      http {
        client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
        log_format target $request_uri; access_log /dev/stdout target;
        keepalive_requests 7;
        server {
          listen 127.0.0.1:%d;
          location / { return 200 ok; }
          location /brief { keepalive_timeout 20ms; return 200 ok; }
          location /zipped { root .; gzip_static always; }
          location /api/ { add_header Location /api/items?id=7; return 201; }
        }
      }
      """;

  @TempDir Path folder;
  private int port;
  private Process service;
  private Sensor sensor;

  @BeforeEach
  void route() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    site.configure(
        "routes: [{path: /real, to: 'http://127.0.0.1:%1$d'}, {path: /r%1$d, to: 'http://127.0.0.1:%1$d/api/'}]"
            .formatted(port));
    sensor = site.sensor("");
  }

  @AfterEach
  void stop() throws InterruptedException {
    service.destroy();
    service.waitFor();
  }

  @Test
  void pythonGetsEveryReadingOnceThoughItClosesLate() throws Exception {
    start("python3", "-c", PYTHON, Integer.toString(port));
    List<String> readings = IntStream.range(0, 100).mapToObj(Integer::toString).toList();
    for (String reading : readings) {
      assertThat(sensor.send(Code.POST, "/real", reading).getPayloadString()).isEqualTo(reading);
    }
    assertThat(output()).isEqualTo(readings);
  }

  @Test
  void nginxGetsEveryReadingOnceThoughItDropsIdleConnections() throws Exception {
    startNginx();
    for (int i = 0; i < 60; i++) {
      assertThat(sensor.send(Code.POST, "/real/brief", "21.5").getPayloadString()).isEqualTo("ok");
      Thread.sleep(15 + i % 7);
    }
    assertThat(output()).hasSize(60);
  }

  @Test
  void aCompressedBodyAndALocationReachTheDevice() throws Exception {
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(folder.resolve("zipped.gz")))) {
      out.write("inflated".getBytes(UTF_8));
    }
    startNginx();
    assertThat(sensor.send(Code.GET, "/real/zipped", "").getPayloadString()).isEqualTo("inflated");

    Request request = sensor.request(Code.POST, "/r" + port + "/a", "");
    request.getOptions().addUriPath("");
    OptionSet created = sensor.send(request).getOptions();
    assertThat(created.getLocationPath()).containsExactly("r" + port, "items");
    assertThat(created.getLocationQuery()).containsExactly("id=7");
    await().untilAsserted(() -> assertThat(output()).containsExactly("/zipped", "/api/a/"));
  }

  @Test
  void anOutageIsLoggedOnceAndCountedFromZero() throws Exception {
    String path = "/r" + port;
    String series =
        "prisec_gateway_forwarded_seconds_count{outcome=\"upstream_failed\",route=\""
            + path
            + "\"} ";
    assertThat(metrics())
        .contains(series + "0\n", "# HELP prisec_gateway_forwarded_seconds Requests");

    PrintStream standardError = System.err;
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    System.setErr(new PrintStream(log, true, UTF_8));
    try {
      for (int i = 0; i < 3; i++) {
        assertThat(sensor.send(Code.POST, path, "").getCode()).isEqualTo(ResponseCode.BAD_GATEWAY);
      }
      startNginx();
      for (int i = 0; i < 3; i++) {
        assertThat(sensor.send(Code.POST, path, "").getCode()).isEqualTo(ResponseCode.CREATED);
      }
    } finally {
      System.setErr(standardError);
    }
    assertThat(log.toString(UTF_8).lines().filter(it -> it.contains("The route " + path)))
        .satisfiesExactly(
            it -> assertThat(it).contains("WARN", "is down", port + " cannot be reached"),
            it -> assertThat(it).contains("INFO", "works again"));
    assertThat(metrics()).contains(series + "3\n");
  }

  private String metrics() {
    return site.call("GET", "/metrics", null, "text/plain", site.token).text();
  }

  private List<String> output() throws IOException {
    return Files.readAllLines(folder.resolve("output"));
  }

  private void startNginx() throws IOException {
    Files.writeString(folder.resolve("nginx.conf"), NGINX.formatted(port));
    start(
        System.getProperty("prisec.nginx", "/usr") + "/sbin/nginx",
        "-p",
        folder + "/",
        "-c",
        "nginx.conf",
        "-e",
        "stderr");
  }

  private void start(String... command) throws IOException {
    service =
        new ProcessBuilder(command)
            .redirectOutput(folder.resolve("output").toFile())
            .redirectError(folder.resolve("errors").toFile())
            .start();
    await()
        .ignoreExceptions()
        .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
  }
}
