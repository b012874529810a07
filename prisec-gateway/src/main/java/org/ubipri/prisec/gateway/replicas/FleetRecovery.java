package org.ubipri.prisec.gateway.replicas;

import java.nio.file.Path;
import java.util.Optional;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.counters.Takeover;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.ChallengeWaivers;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.replicas.Deployment.Means;
import org.ubipri.prisec.internal.text.Text;

/**
 * Makes a shared database's counters safe after it has gone back in time. Replicas that still run
 * stop serving, since only a new start makes them challenge each device again.
 */
record FleetRecovery(
    GatewayHome home,
    Database database,
    DeviceTable devices,
    AuditTable audit,
    SharedContexts contexts) {
  /** Two of the largest blocks: what another replica can reserve before this one's mark has it. */
  private static final long MARGIN = 1 << 17;

  /** Call it inside a write. */
  Deployment.SafeCounters run(String actor, Means means) {
    FleetState state = FleetState.read(database, "");
    Path file = FleetMark.fileOf(home, state.id());
    Optional<FleetMark> mark = FleetMark.read(file);
    if (means == (mark.isEmpty() ? Means.MARK : Means.REFUSAL)) {
      throw new InvalidInputException(Text.printable(misuse(file, mark.isPresent())));
    }
    long above = Math.max(state.above(), mark.map(FleetMark::above).orElse(0L));
    // One counter that leads the clock must not carry all the others beyond it.
    long safe = means == Means.TAKEOVER && mark.isEmpty() ? SequenceClock.now() : beyond(above);
    long raisedTo = Math.max(safe, state.raisedTo() + 1);
    if (means == Means.TAKEOVER) {
      contexts.noteCountersAbove(Takeover.limit());
      new Takeover(devices, audit).run(actor, mark.isEmpty());
    }
    devices.raiseCounters(raisedTo);
    new ChallengeWaivers(devices, audit).endAll(actor);
    // Not 'above', which would add a margin for each replica that this is run on.
    database.update("UPDATE fleet SET lineage = lineage(), raised_to = ?", raisedTo);
    // Its promises may have been renewed in the commits that were lost.
    TenureTable.clear(database);
    String done =
        means == Means.REFUSAL
            ? "Refused the secrets of " + devices.refuseEverySecret() + " devices"
            : "Raised every counter to " + raisedTo;
    audit.admin(actor, null, "Recovered the database. " + done);
    return new Deployment.SafeCounters(mark.isEmpty(), means == Means.REFUSAL ? 0 : raisedTo);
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
