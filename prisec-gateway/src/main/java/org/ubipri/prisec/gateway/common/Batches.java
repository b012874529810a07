package org.ubipri.prisec.gateway.common;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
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

  private record Job<T>(T item, CompletableFuture<Boolean> done) {}

  private final BlockingQueue<Job<T>> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final ExecutorService thread;
  private final int atOnce;
  private final Consumer<List<T>> work;
  private final Predicate<T> comesBack;
  private final Semaphore gathered = new Semaphore(0);
  private volatile int expected = Integer.MAX_VALUE;

  public Batches(String name, int atOnce, Consumer<List<T>> work) {
    this(name, atOnce, work, it -> false);
  }

  /**
   * @param comesBack whether an item's caller brings the next as soon as it is answered. Such
   *     callers would split into two groups that take turns at the disk, so a batch waits for them,
   *     but no longer than the last one took.
   */
  public Batches(String name, int atOnce, Consumer<List<T>> work, Predicate<T> comesBack) {
    this.thread =
        Executors.newSingleThreadExecutor(new DaemonThreadFactory("gateway-" + name + "-"));
    this.atOnce = atOnce;
    this.work = work;
    this.comesBack = comesBack;
  }

  /** The result fails if the item's batch does. */
  public CompletableFuture<?> add(T item) {
    Job<T> job = new Job<>(item, new CompletableFuture<>());
    if (!waiting.offer(job)) {
      throw new UnavailableException("Too many requests wait for the database.");
    }
    if (waiting.size() >= expected) {
      gathered.release();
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
        List<T> items = batch.stream().map(Job::item).toList();
        work.accept(items);
        long took = System.nanoTime() - start;
        long next = waiting.size() + items.stream().filter(comesBack).count();
        batch.forEach(job -> job.done().complete(true));
        gather((int) Math.min(atOnce, next), Math.min(took, LONGEST_GATHERING));
      } catch (RuntimeException | OutOfMemoryError e) {
        batch.forEach(job -> job.done().completeExceptionally(e));
      }
      batch.clear();
    }
  }

  private void gather(int count, long nanos) {
    gathered.drainPermits();
    expected = count;
    try {
      if (waiting.size() < count) {
        var unused = gathered.tryAcquire(nanos, TimeUnit.NANOSECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    expected = Integer.MAX_VALUE;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
