package org.ubipri.prisec.gateway.common;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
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

  private record Job<T>(T item, CompletableFuture<Boolean> done) {}

  private final BlockingQueue<Job<T>> waiting = new LinkedBlockingQueue<>(MAX_WAITING);
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final ExecutorService thread;
  private final int atOnce;
  private final Consumer<List<T>> work;

  public Batches(String name, int atOnce, Consumer<List<T>> work) {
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
      try {
        work.accept(batch.stream().map(Job::item).toList());
        batch.forEach(job -> job.done().complete(true));
      } catch (RuntimeException e) {
        batch.forEach(job -> job.done().completeExceptionally(e));
      }
      batch.clear();
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
