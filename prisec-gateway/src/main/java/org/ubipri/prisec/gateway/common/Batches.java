package org.ubipri.prisec.gateway.common;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.ubipri.prisec.error.UnavailableException;

/**
 * Does requests' work in the database on a thread of its own, so that no CoAP thread waits. One
 * statement or commit serves all that arrived during the last.
 */
public final class Batches<T> implements AutoCloseable {
  /** At 3 KiB each, the requests that wait take under a tenth of the heap. */
  private static final int MAX_WAITING =
      (int) Math.min(20_000, Runtime.getRuntime().maxMemory() >> 15);

  private static final long LONGEST_GATHERING = Duration.ofMillis(10).toNanos();
  private static final long GATHERING_STEP = Duration.ofNanos(50_000).toNanos();

  private record Job<T>(T item, CompletableFuture<Boolean> done) {}

  private final BlockingQueue<Job<T>> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final ExecutorService thread;
  private final int atOnce;
  private final Consumer<List<T>> work;

  private final boolean gathers;

  public Batches(String name, int atOnce, Consumer<List<T>> work) {
    this(name, atOnce, work, false);
  }

  /**
   * For callers who come back as soon as they are answered. They would split into two groups that
   * take turns at the disk, so a batch waits for them, but no longer than the last one took.
   */
  public static <T> Batches<T> gathering(String name, int atOnce, Consumer<List<T>> work) {
    return new Batches<>(name, atOnce, work, true);
  }

  private Batches(String name, int atOnce, Consumer<List<T>> work, boolean gathers) {
    this.gathers = gathers;
    this.thread =
        Executors.newSingleThreadExecutor(new DaemonThreadFactory("gateway-" + name + "-"));
    this.atOnce = atOnce;
    this.work = work;
  }

  /** The result fails if the item's batch does. */
  public CompletableFuture<?> add(T item) {
    Job<T> job = new Job<>(item, new CompletableFuture<>());
    if (!waiting.offer(job)) {
      throw new UnavailableException("Too many requests wait for the database.");
    }
    if (!scheduled.getAndSet(true)) {
      thread.execute(this::runWaiting);
    }
    return job.done();
  }

  private void runWaiting() {
    scheduled.set(false);
    List<Job<T>> batch = new ArrayList<>();
    while (waiting.drainTo(batch, atOnce) > 0) {
      long start = System.nanoTime();
      try {
        work.accept(batch.stream().map(Job::item).toList());
        long took = System.nanoTime() - start;
        int expected = Math.min(atOnce, batch.size() + waiting.size());
        batch.forEach(job -> job.done().complete(true));
        if (gathers) {
          gather(expected, Math.min(took, LONGEST_GATHERING));
        }
      } catch (RuntimeException | OutOfMemoryError e) {
        batch.forEach(job -> job.done().completeExceptionally(e));
      }
      batch.clear();
    }
  }

  private void gather(int expected, long nanos) {
    long start = System.nanoTime();
    while (waiting.size() < expected && System.nanoTime() - start < nanos) {
      LockSupport.parkNanos(GATHERING_STEP);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
