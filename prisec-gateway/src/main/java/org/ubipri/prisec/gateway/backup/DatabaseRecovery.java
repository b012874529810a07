package org.ubipri.prisec.gateway.backup;

import java.nio.file.Path;
import java.util.Optional;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.counters.SoleCounters;
import org.ubipri.prisec.gateway.counters.Takeover;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.replicas.FleetMark;
import org.ubipri.prisec.gateway.replicas.FleetState;
import org.ubipri.prisec.gateway.replicas.TenureTable;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.io.ProcessLock;
import org.ubipri.prisec.internal.text.Text;

/** Makes a database safe to use again after it has gone back in time, or to another machine. */
public final class DatabaseRecovery {
  /** Two of the largest blocks: what another replica can reserve before this one's mark has it. */
  private static final long MARGIN = 1 << 17;

  /** What keeps nonces from repeating. */
  public enum Means {
    /** Every counter is raised above this home's high-water mark. */
    MARK,
    /** There is no mark, and every secret is refused. */
    REFUSAL,
    /** The operator says that the old gateway is gone, so the clock will do. */
    TAKEOVER
  }

  /** {@code raisedTo} is 0 if no counter was raised. */
  public record Recovered(
      long devices, long raisedTo, boolean secretsRefused, Aftermath aftermath) {}

  private DatabaseRecovery() {}

  /**
   * Replicas that still run stop serving, since only a new start makes them challenge each device
   * again.
   */
  @SuppressWarnings("try") // The lock is only held.
  public static Recovered run(Store store, String actor, Means means) {
    if (store.isShared()) {
      return store.database().write(() -> ofFleet(store, actor, means));
    }
    if (means != Means.TAKEOVER) {
      throw new InvalidInputException(
          "This gateway keeps its data in SQLite, which recovers by itself when it starts. If it has come from another machine, add --old-gateway-is-gone.");
    }
    try (ProcessLock lock = store.home().lock()) {
      Aftermath aftermath = ofSole(store, actor, true);
      return new Recovered(store.devices().count(), 0, aftermath.refused() > 0, aftermath);
    }
  }

  /** The caller holds the home's lock. */
  static Aftermath ofSole(Store store, String actor, boolean takeOver) {
    SoleCounters counters = (SoleCounters) store.counters();
    boolean markLost =
        takeOver ? counters.recover(lost -> Takeover.run(store, actor, lost)) : counters.recover();
    return Aftermath.settle(store, actor, markLost);
  }

  private static Recovered ofFleet(Store store, String actor, Means means) {
    Database database = store.database();
    FleetState state = FleetState.read(database, "");
    Path file = FleetMark.fileOf(store.home(), state.id());
    Optional<FleetMark> mark = FleetMark.read(file);
    if (means == (mark.isEmpty() ? Means.MARK : Means.REFUSAL)) {
      throw new InvalidInputException(Text.printable(misuse(file, mark.isPresent())));
    }
    long above = Math.max(state.above(), mark.map(FleetMark::above).orElse(0L));
    // One counter that leads the clock must not carry all the others beyond it.
    long safe = means == Means.TAKEOVER && mark.isEmpty() ? SequenceClock.now() : beyond(above);
    long raisedTo = Math.max(safe, state.raisedTo() + 1);
    if (means == Means.TAKEOVER) {
      Takeover.run(store, actor, mark.isEmpty());
    }
    store.devices().raiseCounters(raisedTo);
    // Not 'above', which would add a margin for each replica that this is run on.
    database.update("UPDATE fleet SET lineage = lineage(), raised_to = ?", raisedTo);
    // Its promises may have been renewed in the commits that were lost.
    TenureTable.clear(database);
    String done =
        means == Means.REFUSAL
            ? "Refused the secrets of " + store.devices().refuseEverySecret() + " devices"
            : "Raised every counter to " + raisedTo;
    store.audit().admin(actor, null, "Recovered the database. " + done);
    Aftermath aftermath = Aftermath.settle(store, actor, mark.isEmpty());
    return new Recovered(
        store.devices().count(),
        means == Means.REFUSAL ? 0 : raisedTo,
        aftermath.refused() > 0,
        aftermath);
  }

  /** While the counters follow the clock, it covers what the mark has missed. */
  private static long beyond(long mark) {
    long now = SequenceClock.now();
    return now > 0 && mark - now <= SequenceClock.MAX_LEAD ? Math.max(mark, now) : mark + MARGIN;
  }

  private static String misuse(Path file, boolean isThere) {
    return isThere
        ? "The high-water mark is here, in "
            + file
            + ". Leave out --without-mark to keep the secrets."
        : "There is no high-water mark in "
            + file
            + ". Run this on a replica that has served. If all of those are gone for good, --old-gateway-is-gone keeps the secrets; otherwise --without-mark refuses every device until its next export.";
  }
}
