package org.ubipri.prisec.coap.internal.session;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.internal.cbor.CborException;

/** Answers for the grants of other server processes, from what those left in the store. */
final class Predecessors {
  /** A device can name any tenure, and each look-up is work for the store. */
  private static final int MAX_LOOK_UPS = 256;

  /** After a restart a whole fleet asks about one tenure. Its handover may yet be replaced. */
  private static final long KEPT_NANOS = Duration.ofSeconds(2).toNanos();

  private record End(Duration ago, long learntAt, Handover handover) {
    /** By the monotonic clock alone, so that it is never too long. */
    Duration agoNow() {
      return ago.plusNanos(ClockUtil.nanoRealtime() - learntAt);
    }
  }

  private final Map<Integer, CompletableFuture<Optional<End>>> lookUps = new ConcurrentHashMap<>();
  private final @Nullable TenureStore store;

  Predecessors(@Nullable TenureStore store) {
    this.store = store;
  }

  /**
   * Fails if the store does.
   *
   * @param sentAtMostAgo asked once the store has answered; null if time may prove nothing
   */
  CompletableFuture<RequestOutcome> find(
      String device, RequestId request, Supplier<@Nullable Duration> sentAtMostAgo) {
    return endOf(request.tenure())
        .thenApply(
            end ->
                end.map(it -> judge(it, device, request, sentAtMostAgo))
                    .orElse(RequestOutcome.Bare.UNKNOWN));
  }

  private static RequestOutcome judge(
      End end, String device, RequestId request, Supplier<@Nullable Duration> sentAtMostAgo) {
    RequestOutcome recorded = end.handover().find(device, request);
    if (recorded != null) {
      return recorded;
    }
    // In this order, so that a pause between the two makes the request look older.
    Duration ended = end.agoNow();
    Duration sent = sentAtMostAgo.get();
    return sent != null && sent.compareTo(ended) < 0
        ? RequestOutcome.Bare.NOT_RUN
        : RequestOutcome.Bare.UNKNOWN;
  }

  private CompletableFuture<Optional<End>> endOf(int tenure) {
    if (store == null) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    CompletableFuture<Optional<End>> known = lookUps.get(tenure);
    // That a tenure went on a moment ago says nothing of a request that was sent since.
    if (known != null && (!known.isDone() || endIn(known).isPresent())) {
      return known;
    }
    if (known == null && lookUps.size() >= MAX_LOOK_UPS) {
      return CompletableFuture.failedFuture(
          new ProtectionException(Reason.STORE_FAILED, "Too many inquiries wait for the store."));
    }
    CompletableFuture<Optional<End>> lookUp =
        Tenure.ask(() -> store.endOf(tenure)).thenApply(ended -> ended.map(Predecessors::read));
    lookUps.put(tenure, lookUp);
    return lookUp;
  }

  private static End read(TenureStore.Ended ended) {
    Handover handover = new Handover();
    try {
      if (ended.handover().length > 0) {
        handover = Handover.decode(ended.handover());
      }
    } catch (CborException e) {
      LoggerFactory.getLogger(Predecessors.class)
          .warn("A stopped server's handover is damaged: {}.", e.getMessage());
    }
    return new End(ended.ago(), ClockUtil.nanoRealtime(), handover);
  }

  private static Optional<End> endIn(CompletableFuture<Optional<End>> done) {
    return done.isCompletedExceptionally() ? Optional.empty() : done.join();
  }

  void expire(long now) {
    lookUps
        .values()
        .removeIf(
            it ->
                it.isDone()
                    && endIn(it).filter(end -> now - end.learntAt() < KEPT_NANOS).isEmpty());
  }
}
