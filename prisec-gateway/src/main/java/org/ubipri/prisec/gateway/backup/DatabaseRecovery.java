package org.ubipri.prisec.gateway.backup;

import org.ubipri.prisec.gateway.replicas.Deployment;
import org.ubipri.prisec.gateway.store.Store;

/** Makes a database safe to use again after it has gone back in time, or to another machine. */
public final class DatabaseRecovery {
  /** {@code raisedTo} is 0 if no counter was raised. */
  public record Recovered(
      long devices, long raisedTo, boolean secretsRefused, Aftermath aftermath) {}

  private DatabaseRecovery() {}

  /** For a gateway that starts and holds the home's lock. It cannot know what went before. */
  public static void atStart(Store store) {
    store.requireKeys();
    store.counters().begin();
    LostChanges.repeatAtStart(store);
    store.keyRotation().finish();
    Drafts.sweep(store.home().folder());
  }

  public static Recovered run(Store store, String actor, Deployment.Means means) {
    return store
        .deployment()
        .recover(
            actor,
            means,
            counters -> {
              Aftermath aftermath = Aftermath.settle(store, actor, counters.markLost());
              return new Recovered(
                  store.devices().count(), counters.raisedTo(), aftermath.refused() > 0, aftermath);
            });
  }
}
