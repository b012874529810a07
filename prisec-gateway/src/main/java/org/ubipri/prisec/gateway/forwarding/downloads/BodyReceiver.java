package org.ubipri.prisec.gateway.forwarding.downloads;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.forwarding.destination.BodySink;
import org.ubipri.prisec.gateway.requests.ContentFormats;
import org.ubipri.prisec.gateway.requests.Failure;

/** Takes one response's body from its upstream: into the heap, and to the disk if it grows long. */
final class BodyReceiver implements BodySink {
  /** So much goes to a device in one message. */
  static final int SHORT_BYTES = 1024;

  /** The upstream waits while more than this is on its way to the disk. */
  private static final int UNWRITTEN_BYTES = 16 << 10;

  private final KeptBodies bodies;
  private final String device;
  private final AtomicLong spilled;
  private final CompletableFuture<Boolean> shareable = new CompletableFuture<>();
  private @Nullable ByteArrayOutputStream start;
  private BodyFile.@Nullable Pages pages;
  private @Nullable Recoder recoder;
  private @Nullable CacheRules rules;
  private int reserved;
  private int unwritten;
  private boolean abandoned;
  private volatile int size;

  BodyReceiver(KeptBodies bodies, String device, AtomicLong spilled) {
    this.spilled = spilled;
    this.bodies = bodies;
    this.device = device;
  }

  /** Completes when the body turns out to be worth waiting for, or not. */
  CompletableFuture<Boolean> shareable() {
    return shareable;
  }

  synchronized @Nullable CacheRules rules() {
    return rules;
  }

  int size() {
    return size;
  }

  @Override
  public boolean takes(long length, Function<String, List<String>> headers) {
    if (length >= 0 && length <= SHORT_BYTES) {
      return false;
    } else if (length > KeptBodies.MAX_BYTES) {
      throw tooLong("has " + length + " bytes");
    }
    CacheRules found = CacheRules.of(headers, Instant.now()).orElse(null);
    Charset charset =
        ContentFormats.foreignCharsetOf(
            headers.apply("Content-Type").stream().findFirst().orElse(null));
    synchronized (this) {
      rules = found;
      recoder = charset == null ? null : new Recoder(charset);
      start = new ByteArrayOutputStream();
      if (length > KeptBodies.MAX_HEAP_BYTES) {
        spill((int) length);
      }
    }
    if (found == null || length > 0) {
      shareable.complete(found != null);
    }
    return true;
  }

  private static Failure tooLong(String what) {
    return new Failure(
        Failure.Kind.TOO_LONG, "The upstream's response " + what + ", and the limit is 16 MiB.");
  }

  @Override
  public @Nullable CompletionStage<?> write(ByteBuffer piece) {
    byte[] bytes = new byte[piece.remaining()];
    piece.get(bytes);
    CompletionStage<?> written;
    synchronized (this) {
      written = add(recoder == null ? bytes : recoder.recode(bytes, false));
    }
    if (size > SHORT_BYTES) {
      shareable.complete(true);
    }
    return written;
  }

  private @Nullable CompletionStage<?> add(byte[] bytes) {
    int total = size + bytes.length;
    if (total > KeptBodies.MAX_BYTES) {
      throw tooLong("is still going on");
    } else if (bytes.length == 0) {
      return null;
    }
    size = total;
    if (pages == null && total <= KeptBodies.MAX_HEAP_BYTES) {
      Objects.requireNonNull(start).writeBytes(bytes);
      return null;
    }
    BodyFile.Pages target = pages == null || total > reserved ? spill(KeptBodies.MAX_BYTES) : pages;
    CompletableFuture<?> written = bodies.append(device, target, bytes);
    spilled.addAndGet(bytes.length);
    unwritten += bytes.length;
    if (unwritten < UNWRITTEN_BYTES) {
      return null;
    }
    unwritten = 0;
    return written;
  }

  private BodyFile.Pages spill(int room) {
    if (abandoned) {
      throw new CancellationException();
    }
    reserved = room;
    if (pages != null) {
      bodies.reserve(device, pages, room);
      return pages;
    }
    BodyFile.Pages target = bodies.begin(device, room);
    pages = target;
    if (start != null && start.size() > 0) {
      // If this fails, so does all that follows.
      var unused = bodies.append(device, target, start.toByteArray());
    }
    start = null;
    return target;
  }

  /** The whole body if it is in the heap, or else null. It may be the response's own. */
  synchronized byte @Nullable [] end(Response response) {
    if (recoder != null) {
      var unused = add(recoder.recode(new byte[0], true));
    }
    return pages != null ? null : start == null ? response.getPayload() : start.toByteArray();
  }

  /** For a body that has ended on the disk. */
  synchronized CompletableFuture<KeptBody> written() {
    BodyFile.Pages target = Objects.requireNonNull(pages);
    return target.end().thenApply(digest -> bodies.keep(device, target, digest, size));
  }

  /** Frees whatever has not been kept. */
  void close() {
    synchronized (this) {
      abandoned = true;
      if (pages != null) {
        bodies.abandon(pages);
      }
    }
    shareable.complete(false);
  }
}
