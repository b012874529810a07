package org.ubipri.prisec.gateway.replicas;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.coap.context.TenureStore.Ended;
import org.ubipri.prisec.error.UnavailableException;

/**
 * Keeps CoAP's threads from waiting for a fleet's tenures. Devices can cause any number of
 * look-ups, so this replica's own promises have a thread to themselves.
 */
final class SharedTenures implements TenureStore, AutoCloseable {
  private static final int MAX_WAITING = 1000;
  private static final Duration LAST_CHANGE_PATIENCE = Duration.ofSeconds(5);

  private final ExecutorService changes = thread("gateway-tenure-");
  private final ExecutorService lookUps = thread("gateway-inquiries-");
  private final TenureTable table;

  SharedTenures(TenureTable table) {
    this.table = table;
  }

  @Override
  public CompletionStage<Void> begin(int tenure, Duration term) {
    return queued(() -> CompletableFuture.runAsync(() -> table.begin(tenure, term), changes));
  }

  @Override
  public CompletionStage<Boolean> extend(int tenure, Duration term) {
    return queued(() -> CompletableFuture.supplyAsync(() -> table.extend(tenure, term), changes));
  }

  @Override
  public CompletionStage<Void> end(int tenure, byte[] handover) {
    return queued(() -> CompletableFuture.runAsync(() -> table.end(tenure, handover), changes));
  }

  @Override
  public CompletionStage<Optional<Ended>> endOf(int tenure) {
    return queued(() -> CompletableFuture.supplyAsync(() -> table.endOf(tenure), lookUps));
  }

  private static <T> CompletionStage<T> queued(Supplier<CompletionStage<T>> submission) {
    try {
      return submission.get();
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(
          new UnavailableException("Too much waits for the database, or it is closed.", e));
    }
  }

  private static ExecutorService thread(String name) {
    return new ThreadPoolExecutor(
        1,
        1,
        0,
        TimeUnit.SECONDS,
        new LinkedBlockingQueue<>(MAX_WAITING),
        new DaemonThreadFactory(name));
  }

  /** Lets a handover reach the database first. */
  @Override
  public void close() {
    lookUps.shutdown();
    changes.shutdown();
    try {
      changes.awaitTermination(LAST_CHANGE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
