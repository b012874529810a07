package org.ubipri.prisec.coap.internal.session;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.context.TenureStore;

/**
 * This process's hold on its named grants. It promises the store how long at most it will go on, so
 * that another server can tell which requests were first sent too late to have run here.
 */
final class Tenure {
  private static final Logger LOG = LoggerFactory.getLogger(Tenure.class);

  /** A request that is first sent up to so long after a crash is in doubt for good. */
  private static final Duration TERM = Duration.ofSeconds(3);

  private final int id;
  private final AtomicInteger serials;
  private final @Nullable TenureStore store;
  private final CompletableFuture<Void> begun;
  private final AtomicBoolean extending = new AtomicBoolean();
  private volatile ClockReading promisedAt = ClockReading.now();
  private volatile boolean failing;
  private volatile boolean over;

  /** Without a store nothing is promised, and no other server can conclude anything. */
  Tenure(long firstName, @Nullable TenureStore store) {
    this.id = (int) (firstName >>> Integer.SIZE);
    this.serials = new AtomicInteger((int) firstName);
    this.store = store;
    this.begun =
        store == null
            ? CompletableFuture.completedFuture(null)
            : ask(() -> store.begin(id, TERM)).exceptionally(this::failToBegin);
  }

  private @Nullable Void failToBegin(Throwable failure) {
    over = true;
    LOG.warn("A grant cannot be recovered after a restart. {}", causeOf(failure));
    return null;
  }

  int id() {
    return id;
  }

  /** Completes, never with a failure, once the store has answered. */
  CompletableFuture<Void> begun() {
    return begun;
  }

  long nextName() {
    return (long) id << Integer.SIZE | Integer.toUnsignedLong(serials.getAndIncrement());
  }

  /** Whether no other server can yet take this one for dead. */
  boolean holds() {
    return store == null || promisedAt.until(ClockReading.now()).compareTo(TERM) < 0;
  }

  /** Then another server may have told a device that its request will never run here. */
  boolean isOver() {
    return over;
  }

  void extend() {
    if (store == null || over || !begun.isDone() || extending.getAndSet(true)) {
      return;
    }
    // From before the store is asked, since this process may freeze at any point after.
    ClockReading asked = ClockReading.now();
    var unused =
        ask(() -> store.extend(id, TERM))
            .whenComplete(
                (extended, failure) -> {
                  if (failure == null && extended) {
                    promisedAt = asked;
                  } else if (failure == null) {
                    over = true;
                  } else if (!failing) {
                    LOG.warn("Unsafe requests take an extra round trip. {}", causeOf(failure));
                  }
                  failing = failure != null;
                  extending.set(false);
                });
  }

  /** No request may be admitted any more when this is called. */
  CompletableFuture<Void> end(Supplier<byte[]> handover) {
    over = true;
    return store == null
        ? CompletableFuture.completedFuture(null)
        : ask(() -> store.end(id, handover.get()));
  }

  /** An application's store may throw where it should fail its stage. */
  static <T> CompletableFuture<T> ask(Supplier<CompletionStage<T>> call) {
    return CompletableFuture.completedFuture(call).thenCompose(Supplier::get);
  }

  private static String causeOf(Throwable failure) {
    return String.valueOf(BaseContexts.storeFailure(failure).getMessage());
  }
}
