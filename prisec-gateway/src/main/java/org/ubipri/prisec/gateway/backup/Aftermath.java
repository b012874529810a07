package org.ubipri.prisec.gateway.backup;

import org.ubipri.prisec.gateway.store.Store;

/**
 * How a database stands that was put back from a copy.
 *
 * @param refused devices whose secrets may not be used, since their numbers could repeat
 * @param repeated blocks, rotations, removals and revocations that the copy lacked
 * @param recordMissing whether this home has no record of those that reaches back to the copy, so
 *     that some may be lost
 * @param cancelled commands that were open in the copy
 */
public record Aftermath(long refused, long repeated, boolean recordMissing, long cancelled) {

  /** Finishes a recovery, once the counters are safe. */
  public static Aftermath settle(Store store, String actor, boolean isNewHome) {
    boolean recordMissing = isNewHome || !store.endings().reachesBack();
    long open = store.commands().countOpen();
    long repeated = LostChanges.repeat(store, actor);
    store.database().change(() -> new LostChanges(store, actor).cancelCommandsUpTo(Long.MAX_VALUE));
    store.database().change(store.activity()::forgetNumbers);
    // A sign-out is not recorded, and signing in again costs little.
    store.database().change(() -> store.database().update("DELETE FROM sessions"));
    return new Aftermath(store.devices().countRefused(), repeated, recordMissing, open);
  }
}
