package org.ubipri.prisec.gateway.forwarding;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.requests.Failure;

/**
 * Bounds one route's requests, so that a slow upstream ties up nothing that another route needs.
 */
public final class Bulkhead {
  private static final int WAITING_PER_RUNNING = 8;

  /** Keeps one device from filling a route. CoAP's own default is a single request at a time. */
  static final int MAX_PER_DEVICE = 16;

  private final int concurrency;
  private final Executor executor;
  private final ScheduledExecutorService timer;
  private final @Nullable UpstreamLog log;
  private final Queue<Job<?>> waiting = new ArrayDeque<>();
  private final Map<String, Integer> perDevice = new HashMap<>();
  private final Set<Job<?>> running = new HashSet<>();
  private boolean givenUp;

  Bulkhead(
      int concurrency,
      Executor executor,
      ScheduledExecutorService timer,
      @Nullable UpstreamLog log) {
    this.concurrency = concurrency;
    this.executor = executor;
    this.timer = timer;
    this.log = log;
  }

  /**
   * Starts the work, which must not block, when there is room. At the timeout it is cancelled, or
   * else never started.
   *
   * @throws Failure if too many wait already
   */
  public <T> CompletableFuture<T> run(
      String device, Duration timeout, Supplier<CompletableFuture<T>> work) {
    return run(device, timeout, () -> false, work);
  }

  /** The same for work that gets another timeout as often as {@code extended} then says so. */
  public <T> CompletableFuture<T> run(
      String device,
      Duration timeout,
      BooleanSupplier extended,
      Supplier<CompletableFuture<T>> work) {
    Job<T> job = new Job<>(device, timeout, extended, work);
    boolean startsNow;
    synchronized (this) {
      if (perDevice.getOrDefault(device, 0) >= MAX_PER_DEVICE) {
        throw new Failure(
            Failure.Kind.DEVICE_BUSY,
            "It has " + MAX_PER_DEVICE + " requests under way on one route.");
      }
      if (waiting.size() >= concurrency * WAITING_PER_RUNNING) {
        throw new Failure(
            Failure.Kind.ROUTE_BUSY, "The route is full, as its upstream is too slow.");
      }
      // Or a few devices could fill it between them.
      if (perDevice.containsKey(device)
          && 2 * waiting.size() >= concurrency * WAITING_PER_RUNNING) {
        throw new Failure(
            Failure.Kind.DEVICE_BUSY, "The route is half full, and it has a request under way.");
      }
      perDevice.merge(device, 1, Integer::sum);
      startsNow = running.size() < concurrency;
      if (startsNow) {
        running.add(job);
      } else {
        waiting.add(job);
      }
    }
    job.limit();
    CompletableFuture<T> finished = job.result.whenComplete((value, error) -> job.end(error));
    if (startsNow) {
      executor.execute(job);
    }
    return finished;
  }

  private void finish(Job<?> job) {
    Job<?> next;
    synchronized (this) {
      perDevice.computeIfPresent(job.device, (id, count) -> count == 1 ? null : count - 1);
      if (!running.remove(job)) {
        waiting.remove(job);
        return;
      }
      next = givenUp ? null : waiting.poll();
      if (next == null) {
        return;
      }
      running.add(next);
    }
    executor.execute(next);
  }

  /** Work that waits fails and never starts, and work that has started times out. */
  public void giveUp() {
    List<Job<?>> unstarted;
    List<Job<?>> started;
    synchronized (this) {
      givenUp = true;
      unstarted = List.copyOf(waiting);
      started = List.copyOf(running);
    }
    Failure stopping = new Failure(Failure.Kind.ROUTE_BUSY, "The gateway is stopping.");
    unstarted.forEach(job -> job.result.completeExceptionally(stopping));
    started.forEach(job -> job.result.completeExceptionally(new TimeoutException()));
  }

  synchronized int underWay() {
    return running.size() + waiting.size();
  }

  private final class Job<T> implements Runnable {
    final String device;
    final CompletableFuture<T> result = new CompletableFuture<>();
    private final Duration timeout;
    private final BooleanSupplier extended;
    private final Supplier<CompletableFuture<T>> work;
    private final @Nullable Consumer<@Nullable Throwable> watch = log == null ? null : log.watch();
    private volatile @Nullable Future<?> deadline;

    Job(
        String device,
        Duration timeout,
        BooleanSupplier extended,
        Supplier<CompletableFuture<T>> work) {
      this.device = device;
      this.timeout = timeout;
      this.extended = extended;
      this.work = work;
    }

    void limit() {
      deadline = timer.schedule(this::expire, timeout.toNanos(), TimeUnit.NANOSECONDS);
    }

    private void expire() {
      if (!result.isDone() && extended.getAsBoolean()) {
        limit();
      } else {
        result.completeExceptionally(new TimeoutException());
      }
    }

    @Override
    public void run() {
      try {
        if (!result.isDone()) {
          Futures.follow(work.get(), result);
        }
      } catch (RuntimeException e) {
        result.completeExceptionally(e);
      }
    }

    void end(@Nullable Throwable error) {
      Objects.requireNonNull(deadline).cancel(false);
      finish(this);
      if (watch != null) {
        watch.accept(error);
      }
    }
  }
}
