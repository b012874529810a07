package org.ubipri.prisec.gateway.forwarding.downloads;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.github.bucket4j.Bucket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.requests.Failure;

/** The bodies of all routes' downloads, each once, within a part of the heap and of the disk. */
final class KeptBodies implements AutoCloseable {
  static final int MAX_BYTES = 16 << 20;

  /** A longer body goes to the disk, as no heap would hold those of a fleet. */
  static final int MAX_HEAP_BYTES = 64 << 10;

  private static final long MAX_DISK_BYTES = 1L << 30;
  private static final int OVERHEAD_BYTES = 512;

  /** One datagram can have 16 MiB fetched, so what a device never reads is limited too. */
  private static final long MAX_UNREAD_BYTES = 16L * MAX_BYTES;

  private static final long UNREAD_BYTES_PER_SECOND = 1 << 20;
  private static final int MAX_ACCOUNTS = 20_000;

  private final Shelf<Object, KeptBody> heap;

  /** Keyed by its id, or by its pages while it arrives. */
  private final Shelf<Object, KeptBody> disk;

  private final BodyFile file;
  private final LongSupplier clock;
  private final LoadingCache<String, Bucket> unread =
      Caffeine.newBuilder()
          .maximumSize(MAX_ACCOUNTS)
          .executor(Runnable::run)
          .build(
              device ->
                  Bucket.builder()
                      .withNanosecondPrecision()
                      .addLimit(
                          it ->
                              it.capacity(MAX_UNREAD_BYTES)
                                  .refillGreedy(UNREAD_BYTES_PER_SECOND, Duration.ofSeconds(1)))
                      .build());
  private volatile long diskBytes;

  KeptBodies(Path folder, LongSupplier clock) {
    long heapBytes = Runtime.getRuntime().maxMemory() / 32;
    this.heap = new Shelf<>(() -> heapBytes, clock, KeptBody::free);
    this.disk = new Shelf<>(() -> diskBytes, clock, KeptBody::free);
    this.file = new BodyFile(folder);
    this.clock = clock;
    tick();
  }

  /** Sets room aside for a body that is arriving. */
  BodyFile.Pages begin(String device, int size) {
    if (unread.get(device).getAvailableTokens() <= 0) {
      throw new Failure(Failure.Kind.DEVICE_BUSY, "It has begun too many downloads and left them.");
    }
    BodyFile.Pages pages = file.new Pages();
    reserve(device, pages, size);
    return pages;
  }

  void reserve(String device, BodyFile.Pages pages, int size) {
    if (!disk.put(device, pages, new KeptBody(new byte[0], size, null, pages), size)) {
      pages.free();
      throw noRoom();
    }
  }

  private Failure noRoom() {
    return new Failure(
        Failure.Kind.ROUTE_BUSY,
        "Downloads may take " + (diskBytes >> 20) + " MiB of the disk, and this one does not fit.");
  }

  CompletableFuture<?> append(String device, BodyFile.Pages pages, byte[] bytes) {
    if (disk.use(device, pages) == null) {
      throw noRoom();
    }
    unread.get(device).consumeIgnoringRateLimits(bytes.length);
    return pages.append(bytes);
  }

  void abandon(BodyFile.Pages pages) {
    if (disk.remove(pages) != null) {
      pages.free();
    }
  }

  /** Returns the body, or an equal one that was there before. */
  KeptBody keep(String device, BodyFile.Pages pages, byte[] digest, int size) {
    KeptBody body = new KeptBody(digest, size, null, pages);
    synchronized (disk) {
      if (disk.remove(pages) == null) {
        throw noRoom();
      }
      KeptBody equal = disk.use(device, body.id());
      if (equal == null && disk.put(device, body.id(), body, size)) {
        return body;
      }
      body.free();
      if (equal == null) {
        throw noRoom();
      }
      return equal;
    }
  }

  /** A short body is of use even if there is no room to keep it. */
  KeptBody keep(String device, byte[] bytes) {
    KeptBody body = new KeptBody(bytes);
    KeptBody equal = heap.use(device, body.id());
    if (equal == null) {
      heap.put(device, body.id(), body, bytes.length + OVERHEAD_BYTES);
    }
    return equal != null ? equal : body;
  }

  @Nullable KeptBody use(String device, KeptBody.Id id) {
    return shelfOf(id).use(device, id);
  }

  void served(String device, KeptBody body, int bytes, boolean last) {
    if (body.id().onDisk() && bytes > 0) {
      unread.get(device).addTokens(bytes);
    }
    if (last) {
      shelfOf(body.id()).finish(body.id());
    }
  }

  private Shelf<Object, KeptBody> shelfOf(KeptBody.Id id) {
    return id.onDisk() ? disk : heap;
  }

  long bytes() {
    return heap.bytes() + disk.bytes();
  }

  void tick() {
    // The database is on the same disk, and needs it more.
    diskBytes = Math.min(MAX_DISK_BYTES, file.room() / 2);
    long now = clock.getAsLong();
    heap.expire(it -> it.isSharedAt(now));
    disk.expire(it -> it.isSharedAt(now));
  }

  @Override
  public void close() {
    file.close();
  }
}
