package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.requests.Failure;

/**
 * Inflates a body that an upstream compressed although it was asked not to. That is done on a
 * worker, and no faster than the pieces are taken, since a short one can stand for megabytes.
 */
final class InflatingBody {

  private static final int PIECE_BYTES = 16 << 10;

  private record Piece(ByteBuffer bytes, CompletableFuture<Void> taken) {}

  private final BlockingQueue<Optional<Piece>> pieces = new LinkedBlockingQueue<>();
  private final Function<ByteBuffer, @Nullable CompletionStage<?>> taker;
  private final CompletableFuture<?> call;
  private final CompletableFuture<Void> done;

  /** {@code taker} is as {@link BodySink#write}. The work stops when {@code call} is over. */
  InflatingBody(
      String coding,
      Function<ByteBuffer, @Nullable CompletionStage<?>> taker,
      CompletableFuture<?> call,
      Executor workers) {
    this.taker = taker;
    this.call = call;
    this.done = CompletableFuture.runAsync(() -> inflate(coding), workers);
    var unused = call.whenComplete((reply, error) -> end());
  }

  /**
   * Null if the body is not compressed.
   *
   * @throws Failure if it cannot be inflated
   */
  static @Nullable String codingIn(HttpHeaders headers) {
    if (!headers.contains(HttpHeaderNames.CONTENT_ENCODING)) {
      return null;
    }
    String named = String.join(",", headers.getAll(HttpHeaderNames.CONTENT_ENCODING));
    return switch (named.toLowerCase(Locale.ROOT)) {
      case "", "identity" -> null;
      case "gzip", "x-gzip" -> "gzip";
      case "deflate" -> "deflate";
      default ->
          throw new Failure(
              Failure.Kind.UPSTREAM_FAILED,
              "The upstream compressed its response, and with neither gzip nor deflate.");
    };
  }

  /** Returns what to wait for before more is read. */
  CompletionStage<?> write(ByteBuffer compressed) {
    Piece piece =
        new Piece(
            ByteBuffer.allocate(compressed.remaining()).put(compressed).flip(),
            new CompletableFuture<>());
    pieces.add(Optional.of(piece));
    return piece.taken();
  }

  void end() {
    pieces.add(Optional.empty());
  }

  CompletableFuture<Void> done() {
    return done;
  }

  private void inflate(String coding) {
    InputStream arriving = new Arriving();
    try (PushbackInputStream raw = new PushbackInputStream(arriving, 2)) {
      byte[] start = raw.readNBytes(2);
      raw.unread(start);
      if (start.length > 0 && coding.equals("gzip")) {
        pass(new GZIPInputStream(raw));
      } else if (start.length > 0) {
        passDeflated(raw, start);
      }
      // The response cannot end while padding waits to be taken.
      arriving.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new Failure(
          Failure.Kind.UPSTREAM_FAILED, "The upstream's compressed response is damaged.");
    }
  }

  /** Some servers leave out the wrapper of RFC 1950. */
  private void passDeflated(InputStream raw, byte[] start) throws IOException {
    boolean wrapped =
        start.length == 2 && (start[0] & 0x0f) == 8 && ByteBuffer.wrap(start).getChar() % 31 == 0;
    Inflater inflater = new Inflater(!wrapped);
    try {
      pass(new InflaterInputStream(raw, inflater));
      if (!inflater.finished()) {
        throw new ZipException("It needs a dictionary");
      }
    } finally {
      inflater.end();
    }
  }

  private void pass(InputStream inflated) throws IOException {
    try (inflated) {
      byte[] buffer = new byte[PIECE_BYTES];
      int count;
      while (!call.isDone() && (count = inflated.read(buffer)) > 0) {
        CompletionStage<?> ready = taker.apply(ByteBuffer.wrap(buffer, 0, count));
        if (ready != null) {
          CompletableFuture.anyOf(ready.toCompletableFuture(), call).join();
        }
      }
    }
  }

  private final class Arriving extends InputStream {
    private @Nullable ByteBuffer current = ByteBuffer.allocate(0);

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      while (current != null && !current.hasRemaining()) {
        current = next();
      }
      if (current == null) {
        return -1;
      }
      int count = Math.min(length, current.remaining());
      current.get(into, offset, count);
      return count;
    }

    private @Nullable ByteBuffer next() throws IOException {
      try {
        Optional<Piece> piece = pieces.take();
        piece.ifPresent(it -> it.taken().complete(null));
        return piece.map(Piece::bytes).orElse(null);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IOException(e);
      }
    }

    /** Or gzip would not wait for a further member. */
    @Override
    public int available() {
      return current == null ? 0 : 1;
    }
  }
}
