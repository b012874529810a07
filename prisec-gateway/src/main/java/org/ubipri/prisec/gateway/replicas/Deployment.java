package org.ubipri.prisec.gateway.replicas;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ubipri.prisec.gateway.common.PeriodicTasks;
import org.ubipri.prisec.gateway.config.live.Policies;
import org.ubipri.prisec.gateway.counters.Counters;
import org.ubipri.prisec.gateway.counters.Runs;
import org.ubipri.prisec.gateway.keys.KeyAgreement;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.ubipri.UbipriTokens;

/** All that differs between one gateway and replicas that share a database. */
public sealed interface Deployment permits SoleGateway, ReplicaSet {
  /** What keeps nonces from repeating in a database that was put back. */
  enum Means {
    /** Every counter is raised above this home's high-water mark. */
    MARK,
    /** There is no mark, and every secret is refused. */
    REFUSAL,
    /** The operator says that the old gateway is gone, so the clock will do. */
    TAKEOVER
  }

  /** {@code raisedTo} is 0 if no counter was raised. */
  record SafeCounters(boolean markLost, long raisedTo) {}

  Counters counters();

  /** Only the holder of the home's lock may open them. */
  Runs openRuns();

  KeyAgreement keyAgreement();

  UbipriTokens ubipriTokens(Keys keys);

  Policies.FileRule policyFileRule();

  /**
   * Makes the counters safe, and then lets {@code finish} do the rest before any gateway serves.
   */
  <T> T recover(String actor, Means means, Function<SafeCounters, T> finish);

  /** Those of the last day. */
  List<Replica> replicas();

  /** Of this gateway, while it serves. */
  default String replicaId() {
    return "";
  }

  /** Whether another replica, by its id, has reported in the last seconds. */
  default boolean isRunning(String replicaId) {
    return false;
  }

  /** What to tell an operator who finds that list empty. */
  String whyNoReplicas();

  /** Adds its own periodic work to a gateway that serves, and that {@code self} describes. */
  default void schedule(PeriodicTasks tasks, Supplier<Replica> self) {}

  /** Whether the database has gone back in time under this gateway. */
  default boolean isExpelled() {
    return false;
  }

  default Optional<String> warning() {
    return Optional.empty();
  }

  /** For a gateway that has served, and stops. */
  default void leave() {}
}
