package org.ubipri.prisec.gateway.store;

import java.nio.file.Path;
import java.util.Optional;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Text;

/** Makes a fleet's database safe to use again after it has gone back in time. */
public final class FleetRecovery {
  /** Two of the largest blocks: what another replica can reserve before this one's mark has it. */
  private static final long MARGIN = 1 << 17;

  /** {@code raisedTo} is 0 if the secrets were refused instead. */
  public record Recovered(long devices, long raisedTo, boolean secretsRefused) {}

  private FleetRecovery() {}

  /**
   * Raises every counter above this replica's mark. Replicas that still run stop serving, since
   * only a new start makes them challenge each device again.
   *
   * @param withoutMark refuses every secret instead, for when no mark is left
   */
  public static Recovered run(Store store, String actor, boolean withoutMark) {
    if (!store.isShared()) {
      throw new InvalidInputException(
          "This gateway keeps its data in SQLite, which recovers by itself when it starts.");
    }
    Database database = store.database();
    return database.write(
        () -> {
          FleetState state = FleetState.read(database, "");
          Path file = FleetMark.fileOf(store.home(), state.id());
          Optional<FleetMark> mark = FleetMark.read(file);
          if (mark.isEmpty() != withoutMark) {
            throw new InvalidInputException(Text.printable(misuse(file, withoutMark)));
          }
          long above = Math.max(state.above(), mark.map(FleetMark::above).orElse(0L));
          long raisedTo = Math.max(beyond(above), state.raisedTo() + 1);
          store.devices().raiseCounters(raisedTo);
          // Not 'above', which would add a margin for each replica that this is run on.
          database.update("UPDATE fleet SET lineage = lineage(), raised_to = ?", raisedTo);
          // Its promises may have been renewed in the commits that were lost.
          TenureTable.clear(database);
          String done =
              withoutMark
                  ? "Refused the secrets of " + store.devices().refuseEverySecret() + " devices"
                  : "Raised every counter to " + raisedTo;
          store.audit().admin(actor, null, "Recovered the database. " + done);
          return new Recovered(store.devices().count(), withoutMark ? 0 : raisedTo, withoutMark);
        });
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
            + ". Run this on a replica that has served. If none is left, --without-mark refuses every device until its next export.";
  }
}
