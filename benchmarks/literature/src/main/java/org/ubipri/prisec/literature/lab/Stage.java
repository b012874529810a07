package org.ubipri.prisec.literature.lab;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.ubipri.prisec.bench.Progress;

/** Work of a known amount, which reports its time left and notices an interrupt. */
public final class Stage {
  private final String name;
  private final double amount;
  private final Consumer<Progress> listener;
  private final long started = System.nanoTime();
  private double done;

  public Stage(String name, double amount, Consumer<Progress> listener) {
    this.name = name;
    this.amount = amount;
    this.listener = listener;
  }

  public void advance(double by) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException("The benchmark was interrupted");
    }
    done += by;
    long elapsed = System.nanoTime() - started;
    long left = (long) (elapsed * Math.max(0, amount - done) / done);
    listener.accept(new Progress(name, Duration.ofNanos(elapsed), Duration.ofNanos(left)));
  }

  /** Works on all cores, one unit for each item. Not for anything that reads a real clock. */
  <T, R> List<R> inParallel(List<T> items, Function<T, R> work) throws InterruptedException {
    ExecutorService pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    try {
      List<Future<R>> futures =
          items.stream().map(item -> pool.submit((Callable<R>) () -> work.apply(item))).toList();
      List<R> results = new ArrayList<>();
      for (Future<R> future : futures) {
        results.add(future.get());
        advance(1);
      }
      return results;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } finally {
      // The workers' folders are about to be removed.
      pool.shutdownNow();
      pool.awaitTermination(10, TimeUnit.SECONDS);
    }
  }
}
