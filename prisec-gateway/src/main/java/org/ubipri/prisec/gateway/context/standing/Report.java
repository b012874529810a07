package org.ubipri.prisec.gateway.context.standing;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/**
 * What UbiPri last said about a device.
 *
 * @param level null if it has not named one that still holds
 * @param expiresAt when the environment becomes unknown
 * @param trusted whether it replaces the operator's context, or can only be stricter
 * @param doubt why a move since then has no level, in which case the highest floor holds
 */
public record Report(
    @Nullable AccessLevel level,
    Environment environment,
    @Nullable Instant expiresAt,
    boolean trusted,
    @Nullable String doubt) {

  /** The doubt that an empty list of actions leaves. */
  public static final String NO_LEVEL =
      "UbiPri's reply named no level, as it does when no action applies to the device.";

  public Report(
      @Nullable AccessLevel level,
      Environment environment,
      @Nullable Instant expiresAt,
      boolean trusted) {
    this(level, environment, expiresAt, trusted, null);
  }

  public boolean blocks() {
    return level == AccessLevel.BLOCKED;
  }

  /** After a certain exit, which alone ends a block. Any other level stays, as does any doubt. */
  public static Report afterExit(@Nullable Report earlier, boolean trusted) {
    return earlier == null
        ? new Report(null, Environment.UNKNOWN, null, trusted)
        : earlier.moved(earlier.blocks() ? null : earlier.level(), trusted, earlier.doubt());
  }

  /** After a move for which UbiPri gave no level. It could have been any, so a block stays. */
  public static Report inDoubt(@Nullable Report earlier, String why, boolean trusted) {
    return earlier == null
        ? new Report(null, Environment.UNKNOWN, null, trusted, why)
        : earlier.moved(earlier.level(), trusted, earlier.blocks() ? null : why);
  }

  private Report moved(@Nullable AccessLevel kept, boolean stillTrusted, @Nullable String why) {
    return new Report(kept, Environment.UNKNOWN, null, trusted && stillTrusted, why);
  }

  /** Whether it says something of the level, if only that nobody knows it. */
  boolean bearsOnLevel() {
    return level != null || doubt != null;
  }

  Report at(Environment place, @Nullable Instant end, boolean isTrusted) {
    return new Report(level, place, end, isTrusted, doubt);
  }
}
