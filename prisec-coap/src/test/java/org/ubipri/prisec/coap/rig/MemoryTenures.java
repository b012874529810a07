package org.ubipri.prisec.coap.rig;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.eclipse.californium.elements.util.ClockUtil;
import org.ubipri.prisec.coap.context.TenureStore;

/** Tenures as a database that replicas share would keep them. */
public final class MemoryTenures implements TenureStore {
  private static final class Row {
    long until;
    boolean ended;
    byte[] handover = {};
  }

  private final Map<Integer, Row> rows = new HashMap<>();
  private boolean unreachable;
  private Duration exaggeration = Duration.ZERO;

  public synchronized void setUnreachable(boolean value) {
    unreachable = value;
  }

  /** Nothing that is done meanwhile reaches the store. */
  synchronized void cutOffDuring(Runnable action) {
    boolean before = unreachable;
    unreachable = true;
    action.run();
    unreachable = before;
  }

  /** Breaks the contract: every tenure seems to have ended so much earlier, with no handover. */
  public synchronized void exaggerateBy(Duration time) {
    exaggeration = time;
  }

  /** What a server knows once it has the store to itself. */
  synchronized void endAll() {
    for (Row row : rows.values()) {
      row.until = Math.min(row.until, ClockUtil.nanoRealtime());
      row.ended = true;
    }
  }

  @Override
  public CompletionStage<Void> begin(int tenure, Duration term) {
    return answer(
        () -> {
          rows.computeIfAbsent(tenure, id -> new Row()).until = after(term);
          return null;
        });
  }

  @Override
  public CompletionStage<Boolean> extend(int tenure, Duration term) {
    return answer(
        () -> {
          Row row = rows.get(tenure);
          row.until = row.ended ? row.until : after(term);
          return !row.ended;
        });
  }

  @Override
  public CompletionStage<Void> end(int tenure, byte[] handover) {
    return answer(
        () -> {
          Row row = rows.get(tenure);
          row.until = Math.min(row.until, ClockUtil.nanoRealtime());
          row.ended = true;
          row.handover = handover;
          return null;
        });
  }

  @Override
  public CompletionStage<Optional<Ended>> endOf(int tenure) {
    return answer(
        () -> {
          Row row = rows.get(tenure);
          long now = after(exaggeration);
          if (row == null || row.until > now) {
            return Optional.empty();
          }
          row.ended = true;
          byte[] handover = exaggeration.isZero() ? row.handover : new byte[0];
          return Optional.of(new Ended(Duration.ofNanos(now - row.until), handover));
        });
  }

  private static long after(Duration time) {
    return ClockUtil.nanoRealtime() + time.toNanos();
  }

  private synchronized <T> CompletionStage<T> answer(Supplier<T> work) {
    return unreachable
        ? CompletableFuture.failedFuture(new IllegalStateException("The store is unreachable"))
        : CompletableFuture.completedFuture(work.get());
  }
}
