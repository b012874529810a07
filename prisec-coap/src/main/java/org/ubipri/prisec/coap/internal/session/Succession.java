package org.ubipri.prisec.coap.internal.session;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.coap.internal.grant.Inquiry;

/** This server's place among those before, beside and after it, which share one store. */
public final class Succession {
  /** A client's clock may be slow by one part in so many. */
  private static final int DRIFT_DIVISOR = 32;

  private final @Nullable TenureStore store;
  private final Predecessors predecessors;
  private final RandomGenerator random;
  private volatile @Nullable Tenure latest;

  Succession(@Nullable TenureStore store, RandomGenerator random) {
    this.store = store;
    this.predecessors = new Predecessors(store);
    this.random = random;
  }

  /**
   * Begins a tenure unless one is going on. It completes, never with a failure, when that is done.
   */
  public synchronized CompletableFuture<Void> begin() {
    Tenure tenure = latest;
    if (tenure == null || tenure.isOver()) {
      tenure = new Tenure(random.nextLong(), store);
      latest = tenure;
    }
    return tenure.begun();
  }

  /** Names may be given out only for a tenure that the store knows. */
  @Nullable Tenure current() {
    Tenure tenure = latest;
    return tenure != null && tenure.begun().isDone() && !tenure.isOver() ? tenure : null;
  }

  /** Call it once no request is admitted any more, and again if the handover has changed. */
  public CompletableFuture<Void> end(Supplier<Handover> handover) {
    Tenure tenure = latest;
    return tenure == null
        ? CompletableFuture.completedFuture(null)
        : tenure.end(() -> handover.get().encode());
  }

  /** Answers an inquiry about a grant that is not in memory. It fails if the store does. */
  public CompletableFuture<RequestOutcome> findElsewhere(ServerGrant asker, Inquiry inquiry) {
    Tenure own = current();
    if (own == null || own.id() != inquiry.request().tenure()) {
      return predecessors.find(
          asker.device(), inquiry.request(), () -> sentAtMostAgo(asker, inquiry));
    }
    Duration forgotten = asker.state().sinceItForgotAGrant();
    Duration sent = sentAtMostAgo(asker, inquiry);
    return CompletableFuture.completedFuture(
        sent != null && sent.compareTo(forgotten) < 0
            ? RequestOutcome.Bare.NOT_RUN
            : RequestOutcome.Bare.UNKNOWN);
  }

  /** The age ends when the asking grant's answer arrived, which is after that was issued. */
  private static @Nullable Duration sentAtMostAgo(ServerGrant asker, Inquiry inquiry) {
    Duration age = inquiry.age();
    return age == null
        ? null
        : asker.issued().until(ClockReading.now()).plus(age).plus(age.dividedBy(DRIFT_DIVISOR));
  }

  void tick(long now) {
    Tenure tenure = latest;
    if (tenure != null) {
      tenure.extend();
    }
    predecessors.expire(now);
  }
}
