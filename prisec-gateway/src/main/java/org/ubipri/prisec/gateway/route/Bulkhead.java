package org.ubipri.prisec.gateway.route;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Bounds one route's requests, so that a slow upstream ties up nothing that another route needs.
 */
final class Bulkhead {
  private static final int WAITING_PER_RUNNING = 8;

  /** Keeps one device from filling a route. CoAP's own default is a single request at a time. */
  static final int MAX_PER_DEVICE = 16;

  private final int concurrency;
  private final Executor executor;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private final Map<String, Integer> perDevice = new HashMap<>();
  private int running;

  Bulkhead(int concurrency, Executor executor) {
    this.concurrency = concurrency;
    this.executor = executor;
  }

  /**
   * Starts the work when there is room. At the timeout it is cancelled, or else never started.
   *
   * @throws Failure if too many wait already
   */
  <T> CompletableFuture<T> run(
      String device, Duration timeout, Supplier<CompletableFuture<T>> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable start = () -> start(result, work);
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
      startsNow = running < concurrency;
      if (startsNow) {
        running++;
      } else {
        waiting.add(start);
      }
    }
    if (startsNow) {
      executor.execute(start);
    }
    return result
        .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
        .whenComplete((value, error) -> finish(device, start));
  }

  private static <T> void start(CompletableFuture<T> result, Supplier<CompletableFuture<T>> work) {
    if (result.isDone()) {
      return;
    }
    try {
      CompletableFuture<T> started = work.get();
      var unused =
          started.whenComplete(
              (value, error) -> {
                if (error == null) {
                  result.complete(value);
                } else {
                  result.completeExceptionally(error);
                }
              });
      unused = result.whenComplete((value, error) -> started.cancel(true));
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
  }

  private void finish(String device, Runnable start) {
    Runnable next;
    synchronized (this) {
      perDevice.computeIfPresent(device, (id, count) -> count == 1 ? null : count - 1);
      if (waiting.remove(start)) {
        return;
      }
      next = waiting.poll();
      if (next == null) {
        running--;
        return;
      }
    }
    executor.execute(next);
  }

  synchronized int underWay() {
    return running + waiting.size();
  }
}
