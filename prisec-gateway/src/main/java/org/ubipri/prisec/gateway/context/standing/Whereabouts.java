package org.ubipri.prisec.gateway.context.standing;

import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/**
 * All that has been said about where a device is. {@link Standing} weighs it.
 *
 * @param pushed from a UbiPri server, through the admin API
 * @param learnt from the reply to the device's own location report
 * @param expired whether the place's expiry is known to have passed, whatever the clock says now
 */
public record Whereabouts(
    Assignment assigned, @Nullable Report pushed, @Nullable Report learnt, boolean expired) {

  public static Whereabouts of(@Nullable AccessLevel level, Environment environment) {
    return new Whereabouts(
        new Assignment(level, false, environment, null, null), null, null, false);
  }

  /** When the place that the operator or UbiPri named last becomes unknown. */
  public @Nullable Instant expiresAt() {
    return pushed != null ? pushed.expiresAt() : assigned.expiresAt();
  }

  public Whereabouts asExpired() {
    return new Whereabouts(assigned, pushed, learnt, true);
  }

  /**
   * An operator's block covers all that was said, and any other level ends the reports. An owner's
   * goes under the block of a single device.
   */
  public Whereabouts withLevel(@Nullable AccessLevel level, boolean isOwners) {
    if (level == AccessLevel.BLOCKED) {
      return with(assigned.blocked(isOwners));
    }
    Assignment next = assigned.with(level, isOwners, null);
    if (isOwners && assigned.level() == AccessLevel.BLOCKED && !assigned.levelIsOwners()) {
      next = next.blocked(false);
    }
    Whereabouts alone = new Whereabouts(next, null, null, expired);
    // The device may have moved since the operator last named a place.
    return pushed == null && (learnt == null || !learnt.trusted())
        ? alone
        : alone.withEnvironment(Environment.UNKNOWN, null);
  }

  /** Without the operator's block, so that what it covered holds again. */
  public Whereabouts unblocked(boolean isOwners) {
    return with(assigned.unblocked(isOwners));
  }

  /** A place says nothing of the level, so a reported one stays; the device's own only tightens. */
  public Whereabouts withEnvironment(Environment environment, @Nullable Instant expiresAt) {
    Assignment next =
        new Assignment(
            assigned.level(), assigned.levelIsOwners(), environment, expiresAt, assigned.covered());
    Report tightening = null;
    if (learnt != null && learnt.bearsOnLevel()) {
      Environment named = learnt.environment();
      tightening = learnt.at(named == Environment.UNKNOWN ? environment : named, null, false);
    }
    return new Whereabouts(
        next,
        pushed != null && pushed.bearsOnLevel() ? pushed.at(environment, expiresAt, true) : null,
        tightening,
        false);
  }

  /** UbiPri's own word is newer than what a device has relayed from it. */
  public Whereabouts withPushed(Report report) {
    return new Whereabouts(assigned, report, null, false);
  }

  /** After the operator or UbiPri has said that the device left its place. */
  public Whereabouts left() {
    return moved(earlier -> Report.afterExit(earlier, true));
  }

  /** After UbiPri has said that the device moved, but not what its level is there. */
  public Whereabouts inDoubt(String why) {
    return moved(earlier -> Report.inDoubt(earlier, why, true));
  }

  private Whereabouts moved(Function<@Nullable Report, Report> next) {
    return new Whereabouts(
        assigned, next.apply(pushed), learnt == null ? null : next.apply(learnt), false);
  }

  /** With the device's own report only able to tighten, whatever held when it was made. */
  Whereabouts distrusted() {
    return learnt == null || !learnt.trusted()
        ? this
        : withLearnt(learnt.at(learnt.environment(), learnt.expiresAt(), false));
  }

  public Whereabouts withLearnt(Report report) {
    return new Whereabouts(assigned, pushed, report, expired);
  }

  private Whereabouts with(Assignment value) {
    return new Whereabouts(value, pushed, learnt, expired);
  }
}
