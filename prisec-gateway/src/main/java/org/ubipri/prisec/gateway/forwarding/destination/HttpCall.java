package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.requests.Failure;

/** One HTTP request, from finding a connection to the end of its response. It lives on the loop. */
final class HttpCall {

  private static final byte[] NOTHING = {};
  private static final int NO_CONTENT = 204;
  private static final int NOT_MODIFIED = 304;

  /** What the calls to one upstream share. {@code headers} go into every request. */
  record Server(
      UpstreamLoop loop,
      HostAddress address,
      @Nullable UpstreamTls tls,
      IdleConnections idle,
      HttpHeaders headers,
      int maxBodyBytes) {
    /** The headers may hold a key. */
    @Override
    public String toString() {
      return "Server";
    }
  }

  private final CompletableFuture<ServiceReply> result = new CompletableFuture<>();
  private final Server server;
  private final ServiceRequest request;
  private final Consumer<HttpRequest> addressing;
  private @Nullable BodySink sink;
  private @Nullable HttpConnection connection;
  private boolean repeated;
  private boolean skipsBody;
  private @Nullable HttpResponse head;
  private @Nullable InflatingBody inflating;
  private int pauses;
  private byte[] body = NOTHING;
  private int size;

  /** {@code addressing} adds what depends on the device, once there is a connection. */
  HttpCall(
      Server server,
      ServiceRequest request,
      Consumer<HttpRequest> addressing,
      @Nullable BodySink sink) {
    this.server = server;
    this.request = request;
    this.addressing = addressing;
    this.sink = sink;
  }

  /** The reply then has an empty body, whatever the server sends. */
  HttpCall skippingBody() {
    skipsBody = true;
    return this;
  }

  /** Cancelling the result closes the connection. */
  CompletableFuture<ServiceReply> start() {
    var unused =
        result.whenComplete(
            (reply, error) -> {
              if (error != null) {
                server.loop().run(this::hangUp);
              }
            });
    server.loop().run(this::findConnection);
    return result;
  }

  private void findConnection() {
    HttpConnection idle = server.idle().take();
    if (idle == null) {
      connect();
    } else {
      writeTo(idle);
    }
  }

  private void connect() {
    Futures.failWith(server.address().get().thenAccept(this::connectTo), result);
  }

  private void connectTo(InetSocketAddress address) {
    if (result.isDone()) {
      return;
    }
    HttpConnection opened = new HttpConnection(server.loop(), server.idle());
    connection = opened;
    opened.connect(
        address,
        server.tls(),
        server.loop().workers(),
        failure -> {
          if (failure == null) {
            writeTo(opened);
          } else {
            result.completeExceptionally(failure);
          }
        });
  }

  private void writeTo(HttpConnection ready) {
    connection = null;
    FullHttpRequest message = null;
    try {
      message = result.isDone() ? null : message();
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
    if (message != null) {
      connection = ready;
      ready.send(this, message);
    } else if (ready.isUsed()) {
      server.idle().add(ready);
    } else {
      ready.close();
    }
  }

  private FullHttpRequest message() {
    HttpHeaders headers = request.headers().setAll(server.headers());
    if (request.body().length > 0 || !request.isSafe()) {
      headers.setInt("Content-Length", request.body().length);
    }
    FullHttpRequest message =
        new DefaultFullHttpRequest(
            HttpVersion.HTTP_1_1,
            request.method(),
            request.target(),
            Unpooled.wrappedBuffer(request.body()),
            headers,
            EmptyHttpHeaders.INSTANCE);
    addressing.accept(message);
    return message;
  }

  /** Its connection has failed, and is closed. */
  void broke(Throwable cause) {
    if (head == null && connection != null && connection.isUsed()) {
      server.idle().distrust();
    }
    connection = null;
    boolean hungUp = cause instanceof IOException && !(cause instanceof ProtocolException);
    if (hungUp && head == null && request.isSafe() && !repeated) {
      repeated = true;
      connect();
    } else {
      result.completeExceptionally(cause);
    }
  }

  void begin(HttpResponse response) throws ProtocolException {
    head = response;
    HttpHeaders headers = response.headers();
    int status = response.status().code();
    boolean chunked = headers.contains(HttpHeaderNames.TRANSFER_ENCODING);
    if (chunked
        && !String.join(",", headers.getAll(HttpHeaderNames.TRANSFER_ENCODING))
            .equalsIgnoreCase("chunked")) {
      throw new ProtocolException();
    }
    if (skipsBody) {
      return;
    }
    long length =
        status == NO_CONTENT || status == NOT_MODIFIED
            ? 0
            : chunked ? -1 : HttpUtil.getContentLength(response, -1L);
    String coding = length == 0 ? null : InflatingBody.codingIn(headers);
    boolean isContent =
        status / 100 == 2 && HttpMapping.codeOf(Code.GET, status) == ResponseCode.CONTENT;
    if (sink != null && !(isContent && sink.takes(coding == null ? length : -1, headers::getAll))) {
      sink = null;
    }
    if (coding != null) {
      inflating = new InflatingBody(coding, this::keep, result, server.loop().workers());
      Futures.failWith(inflating.done(), result);
    } else if (sink == null) {
      requireRoomFor(length);
    }
  }

  void take(ByteBuffer piece) {
    if (skipsBody) {
      return;
    }
    CompletionStage<?> ready = inflating != null ? inflating.write(piece) : keep(piece);
    if (ready != null && connection != null) {
      pauses++;
      connection.setReading(false);
      Futures.failWith(ready.thenRunAsync(this::resume, server.loop().events()), result);
    }
  }

  private void resume() {
    if (--pauses == 0 && connection != null) {
      connection.setReading(true);
    }
  }

  /** Takes a piece of the decoded body, on the worker that inflates if there is one. */
  private @Nullable CompletionStage<?> keep(ByteBuffer piece) {
    if (sink != null) {
      return sink.write(piece);
    }
    int count = piece.remaining();
    requireRoomFor((long) size + count);
    if (count > body.length - size) {
      body = Arrays.copyOf(body, Math.max(size + count, Math.min(2 * size, server.maxBodyBytes())));
    }
    piece.get(body, size, count);
    size += count;
    return null;
  }

  private void requireRoomFor(long bytes) {
    if (bytes > server.maxBodyBytes()) {
      throw new Failure(
          Failure.Kind.UPSTREAM_FAILED,
          "The upstream's response is over " + server.maxBodyBytes() + " bytes.");
    }
  }

  void end() {
    connection = null;
    if (inflating == null) {
      complete();
    } else {
      inflating.end();
      var unused = inflating.done().thenRunAsync(this::complete, server.loop().events());
    }
  }

  private void complete() {
    HttpResponse response = Objects.requireNonNull(head);
    byte[] whole = size == body.length ? body : Arrays.copyOf(body, size);
    result.complete(
        new ServiceReply(response.status().code(), response.headers(), whole, sink != null));
  }

  private void hangUp() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
