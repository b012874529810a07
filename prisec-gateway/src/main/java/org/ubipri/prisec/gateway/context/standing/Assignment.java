package org.ubipri.prisec.gateway.context.standing;

import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/**
 * The context that the operator gave a device.
 *
 * @param level null if the rule engine decides it
 * @param levelIsOwners whether the level was set for all of the owner's devices at once
 * @param expiresAt when the environment becomes unknown
 * @param covered what lies under its block; null unless the level is Blocked
 */
public record Assignment(
    @Nullable AccessLevel level,
    boolean levelIsOwners,
    Environment environment,
    @Nullable Instant expiresAt,
    @Nullable Covered covered) {

  /**
   * What unblocking brings back.
   *
   * @param level null for the rule engine's, and Blocked if no earlier one is known
   * @param ownersBlock whether the owner's block lies under one by the device's id
   */
  public record Covered(@Nullable AccessLevel level, boolean ownersBlock) {}

  public Assignment {
    if (level != AccessLevel.BLOCKED) {
      covered = null;
    } else if (covered == null) {
      covered = new Covered(AccessLevel.BLOCKED, false);
    }
  }

  /** The word for a level that is left to the rule engine. */
  public static final String BY_RULES = "rules";

  /** Reads a level, or gives null for {@link #BY_RULES}. */
  public static @Nullable AccessLevel parseLevel(String text) {
    return text.strip().equalsIgnoreCase(BY_RULES) ? null : AccessLevel.parse(text);
  }

  public String levelName() {
    return Objects.toString(level, BY_RULES);
  }

  /** The level under its block, or null if it has no block or nobody knows that level. */
  public @Nullable String levelUnderBlock() {
    return covered == null || covered.level() == AccessLevel.BLOCKED
        ? null
        : Objects.toString(covered.level(), BY_RULES);
  }

  public boolean hasOwnersBlock() {
    return covered != null && (levelIsOwners || covered.ownersBlock());
  }

  /** A block by the id and one for the owner are kept apart, since each is lifted by itself. */
  Assignment blocked(boolean isOwners) {
    if (covered == null) {
      return with(AccessLevel.BLOCKED, isOwners, new Covered(level, false));
    }
    return isOwners == levelIsOwners
        ? this
        : with(AccessLevel.BLOCKED, false, new Covered(covered.level(), true));
  }

  /** By the id it lifts the uppermost block, and for the owner only the owner's. */
  Assignment unblocked(boolean isOwners) {
    if (covered == null) {
      return this;
    }
    boolean staysById = isOwners && !levelIsOwners;
    return staysById || covered.ownersBlock()
        ? with(AccessLevel.BLOCKED, !staysById, new Covered(covered.level(), false))
        : with(covered.level(), levelIsOwners, null);
  }

  Assignment with(@Nullable AccessLevel value, boolean isOwners, @Nullable Covered under) {
    return new Assignment(value, isOwners, environment, expiresAt, under);
  }
}
