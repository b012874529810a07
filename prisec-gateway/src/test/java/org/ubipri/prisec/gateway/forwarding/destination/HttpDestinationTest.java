package org.ubipri.prisec.gateway.forwarding.destination;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.netty.handler.codec.http.DefaultHttpHeaders;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import javax.net.ServerSocketFactory;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLSocket;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Sender;
import org.ubipri.prisec.gateway.served.Certificates;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** The HTTP client against servers that behave in every way that real ones do. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class HttpDestinationTest {

  private static final String OK = "HTTP/1.1 200 OK|Content-Length: 2||ok";
  private static final int LIMIT = 65_536;
  private static final Sender SENDER =
      new Sender(
          new Peer(
              "d", AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE), Cipher.AES_128_GCM),
          null,
          null,
          Instant.EPOCH);

  @AutoClose("shutdownNow")
  private final ExecutorService workers = Executors.newCachedThreadPool();

  @AutoClose private final UpstreamLoop loop = new UpstreamLoop(workers);
  @AutoClose private ScriptedServer server;
  private HttpDestination destination;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.0 200 OK|Content-Length: 2||ok",
        "HTTP/1.0 200 OK|Connection: keep-alive|Content-Length: 2||ok",
        "HTTP/1.1 200 OK|Connection: TE, Close|Content-Length: 2||ok",
        OK
      })
  void aServerThatClosesLateLosesNoRequest(String response) throws Exception {
    serve(
        it -> {
          it.read().write(response);
          Thread.sleep(50);
        });
    for (int i = 0; i < 40; i++) {
      assertThat(post()).isEqualTo("ok");
    }
    assertThat(server.requests).hasSize(40);
  }

  @Test
  void aConnectionIsUsedAgainOnceTheServerHasKeptOneButNotNearItsTimeout() throws Exception {
    serve(
        it -> {
          it.socket.setSoTimeout(1500);
          it.answerAll(OK);
        });
    post();
    await().until(server.connections.get(0)::isClosed);
    for (int i = 0; i < 20; i++) {
      post();
    }
    assertThat(server.connections).hasSizeLessThan(5);

    int before = server.connections.size();
    Thread.sleep(1200);
    post();
    assertThat(server.connections).hasSize(before + 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 200 OK|Keep-Alive: timeout=0, max=9|Content-Length: 2||ok",
        OK + "HTTP/1.1 200 OK|Content-Length: 9||another's"
      })
  void evenThenOneIsDroppedAfterAHintOrASurplus(String response) throws Exception {
    serve(it -> it.answerAll(server.connections.size() == 1 ? OK : response));
    post();
    Thread.sleep(1100);
    assertThat(List.of(post(), post(), post())).containsOnly("ok");
    assertThat(server.connections).hasSize(4);
  }

  @Test
  void aServerThatServesOneConnectionAtATimeIsNotHeldUpByAnIdleOne() throws Exception {
    Object turn = new Object();
    serve(
        it -> {
          synchronized (turn) {
            it.answerAll(OK);
          }
        });
    for (int i = 0; i < 20; i++) {
      assertThat(post()).isEqualTo("ok");
    }
  }

  @ParameterizedTest
  @CsvSource({"GET, 2", "POST, 1", "PUT, 1", "DELETE, 1"})
  void afterAHangUpOnlyASafeRequestIsRepeatedAndOnlyOnce(String method, int times)
      throws Exception {
    serve(it -> it.read());
    assertThatThrownBy(send(method)::join).hasCauseInstanceOf(IOException.class);
    assertThat(server.requests).hasSize(times);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HTTP/1.1 100 Continue||HTTP/1.1 103 Early Hints|Link: </a>||" + OK,
        "HTTP/1.1 200 OK|Transfer-Encoding: chunked||1|o|1|k|0|Trailer: x||",
        "HTTP/1.0 200 OK||ok",
        "HTTP/1.1 200\nContent-Length: 2\n\nok"
      })
  void everyFramingIsRead(String response) throws Exception {
    serve(it -> it.read().write(response));
    assertThat(post()).isEqualTo("ok");
    assertThat(server.requests.get(0))
        .contains("Accept-Encoding: identity\r\n", "Content-Length: 0\r\n");
  }

  static List<String> broken() {
    return List.of(
        "HTTP/1.1 200 OK|Content-Length: 3||ok",
        "HTTP/1.1 200 OK|Transfer-Encoding: chunked||2|ok|",
        "HTTP/1.1 200 OK|Transfer-Encoding: gzip, chunked||2|ok|0||",
        "HTTP/1.1 200 OK|Content-Length: 2|Content-Length: 1||ok",
        "HTTP/1.1 200 OK|Content-Encoding: br||ok",
        "HTTP/1.1 200 OK|Content-Encoding: gzip||ok",
        "HTTP/1.1 200 OK|Content-",
        "HTTP/1.1 101 Switching Protocols||" + OK,
        "SSH-2.0-OpenSSH|",
        "HTTP/1.1 100 Continue||".repeat(17) + OK,
        "HTTP/1.1 200 OK|" + "Long: header|".repeat(7000) + "|ok",
        "HTTP/1.0 200 OK||" + "x".repeat(LIMIT + 1));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("broken")
  void aResponseThatIsCutShortOrPastABoundFails(String response) throws Exception {
    serve(it -> it.read().write(response));
    assertThat(failureOf(send("POST")).kind()).isEqualTo(Failure.Kind.UPSTREAM_FAILED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "deflate", "raw"})
  void aCompressedBodyIsInflatedIfItIsWholeAndWithinTheBound(String kind) throws Exception {
    byte[] whole = compressed(kind, new byte[LIMIT]);
    Queue<byte[]> bodies =
        new ConcurrentLinkedQueue<>(
            List.of(
                whole,
                new byte[0],
                compressed(kind, new byte[LIMIT + 1]),
                Arrays.copyOf(whole, whole.length - 3)));
    String head = "HTTP/1.0 200 OK|Content-Encoding: " + kind.replace("raw", "Deflate") + "||";
    serve(it -> it.read().write(head).write(bodies.remove()));

    assertThat(send("POST").join().body()).isEqualTo(new byte[LIMIT]);
    assertThat(post()).isEmpty();
    assertThat(failureOf(send("POST"))).hasMessageContaining("over 65536 bytes");
    assertThat(failureOf(send("POST"))).hasMessageContaining("damaged");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSinkGetsTheWholeBodyAndNoFasterThanItAsks(boolean zipped) throws Exception {
    byte[] half = new byte[2 << 20];
    new Random(1).nextBytes(half);
    byte[] sent = zipped ? compressed("gzip", half) : half;
    String head = "HTTP/1.0 200 OK|Content-Encoding: " + (zipped ? "gzip" : "identity") + "||";
    serve(it -> it.read().write(head).write(sent).write(sent));
    ByteBuffer taken = ByteBuffer.allocate(2 * half.length);
    AtomicInteger size = new AtomicInteger();
    CompletableFuture<Void> ready = new CompletableFuture<>();
    BodySink sink =
        new BodySink() {
          @Override
          public boolean takes(long length, Function<String, List<String>> headers) {
            return true;
          }

          @Override
          public CompletionStage<?> write(ByteBuffer piece) {
            size.set(taken.put(piece).position());
            return ready;
          }
        };
    CompletableFuture<Response> fetched =
        destination.prepare(Request.newGet(), List.of()).fetch(() -> SENDER, sink);

    await().until(() -> size.get() > 0);
    Thread.sleep(200);
    assertThat(size.get()).isLessThan(200_000);
    ready.complete(null);
    assertThat(fetched.join().getPayloadSize()).isZero();
    assertThat(taken.flip())
        .isEqualTo(ByteBuffer.allocate(2 * half.length).put(half).put(half).flip());
  }

  @Test
  void cancellingClosesTheConnection() throws Exception {
    serve(it -> it.read().read());
    CompletableFuture<ServiceReply> reply = send("POST");
    await().until(() -> !server.requests.isEmpty());
    reply.cancel(true);
    await().until(server.connections.get(0)::isClosed);
  }

  @Test
  void tlsNamesAndChecksItsHostAndTheSenderIsAskedOnlyAfterThat(@TempDir Path folder)
      throws Exception {
    Certificates own =
        Certificates.in(folder, "plain.test", "readings_api", "*.site.test", "*.test");
    List<String> named = new CopyOnWriteArrayList<>();
    server =
        new ScriptedServer(
            own.context().getServerSocketFactory(),
            it -> {
              it.read();
              ((ExtendedSSLSession) ((SSLSocket) it.socket).getSession())
                  .getRequestedServerNames()
                  .forEach(name -> named.add(new String(name.getEncoded(), UTF_8)));
              it.write("HTTP/1.0 200 OK||ok");
            });
    AtomicInteger asked = new AtomicInteger();
    Supplier<Sender> sender =
        () -> {
          asked.incrementAndGet();
          return SENDER;
        };
    List<String> hosts = List.of("plain.test", "readings_api", "a_b.site.test");
    for (String host : hosts) {
      assertThat(overTls(host, own, sender).join().body()).asString().isEqualTo("ok");
    }
    for (String host : List.of("other.example", "other_api", "a_b.c.site.test", "a_b.test")) {
      assertThat(failureOf(overTls(host, own, sender))).hasMessageContaining("TLS");
    }
    assertThat(named).containsExactly("plain.test");
    assertThat(asked).hasValue(hosts.size());

    Failure refusal = new Failure(Failure.Kind.NOT_ALLOWED, "Blocked meanwhile");
    Supplier<Sender> refusing =
        () -> {
          throw refusal;
        };
    assertThat(failureOf(overTls("plain.test", own, refusing))).isSameAs(refusal);
    await().until(() -> server.connections.stream().allMatch(Socket::isClosed));
    assertThat(server.requests).hasSameSizeAs(hosts);
  }

  /** It connects to loopback, so that no name is looked up. */
  private CompletableFuture<ServiceReply> overTls(
      String host, Certificates own, Supplier<Sender> sender) {
    HttpCall.Server named =
        new HttpCall.Server(
            loop,
            new HostAddress(new BaseUri(local()), loop),
            new UpstreamTls(new BaseUri(URI.create("https://" + host)), List.of(own.certificate())),
            new IdleConnections(loop.executor()),
            new DefaultHttpHeaders(),
            LIMIT);
    return new HttpCall(
            named,
            new ServiceRequest("POST", "/", new byte[0]),
            message -> Identity.setIn(message.headers(), sender.get()),
            null)
        .start();
  }

  private void serve(ScriptedServer.Script script) throws IOException {
    server = new ScriptedServer(ServerSocketFactory.getDefault(), script);
    destination =
        new HttpDestination(
            new Upstream.Http(local(), Duration.ofSeconds(10), 32, false, List.of(), Map.of()),
            LIMIT,
            loop);
  }

  private URI local() {
    return URI.create("http://127.0.0.1:" + server.port());
  }

  private CompletableFuture<ServiceReply> send(String method) {
    return destination.send(new ServiceRequest(method, "/", new byte[0]), () -> SENDER);
  }

  private String post() throws Exception {
    return new String(send("POST").get(10, TimeUnit.SECONDS).body(), UTF_8);
  }

  private static Failure failureOf(CompletableFuture<?> coming) throws Exception {
    Throwable error = coming.handle((reply, thrown) -> thrown).get(10, TimeUnit.SECONDS);
    assertThat(error).isNotNull();
    return Failure.of(error, "It");
  }

  private static byte[] compressed(String kind, byte[] bytes) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    try (OutputStream out =
        kind.equals("gzip")
            ? new GZIPOutputStream(all)
            : new DeflaterOutputStream(all, new Deflater(6, kind.equals("raw")))) {
      out.write(bytes);
    }
    return all.toByteArray();
  }
}
