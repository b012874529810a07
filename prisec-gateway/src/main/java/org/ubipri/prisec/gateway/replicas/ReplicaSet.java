package org.ubipri.prisec.gateway.replicas;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.common.PeriodicTasks;
import org.ubipri.prisec.gateway.config.live.Policies;
import org.ubipri.prisec.gateway.counters.Runs;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.keys.KeyAgreement;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.ubipri.SharedUbipriTokens;
import org.ubipri.prisec.gateway.ubipri.UbipriTokens;

/** Gateways that share one database, as one of them sees it. */
public final class ReplicaSet implements Deployment {
  /** Every request is claimed, since a replica's replay window misses what the others accept. */
  private record SharedRuns(Claims claims, SharedTenures tenures) implements Runs {
    @Override
    public CompletionStage<Boolean> claim(LoadedDevice device, long number, boolean hasEffect) {
      return claims.claim(device, number, false);
    }

    @Override
    public CompletionStage<Boolean> claimUnchallenged(
        LoadedDevice device, long number, boolean mustBeHighest) {
      return claims.claim(device, number, mustBeHighest);
    }

    @Override
    public void close() {
      claims.close();
      tenures.close();
    }
  }

  private final Database database;
  private final ReplicaTable replicas;
  private final Membership membership;
  private final SharedContexts contexts;
  private final TenureTable tenures;
  private final FleetRecovery recovery;

  public ReplicaSet(GatewayHome home, Database database, DeviceTable devices, AuditTable audit) {
    this.database = database;
    this.replicas = new ReplicaTable(database);
    this.membership = new Membership(database, replicas, audit, home);
    this.contexts = new SharedContexts(database, membership);
    this.tenures = new TenureTable(database, membership);
    this.recovery = new FleetRecovery(home, database, devices, audit, contexts);
  }

  public Membership membership() {
    return membership;
  }

  public TenureTable tenures() {
    return tenures;
  }

  @Override
  public SharedContexts counters() {
    return contexts;
  }

  @Override
  public Runs openRuns() {
    return new SharedRuns(new Claims(contexts), new SharedTenures(tenures));
  }

  @Override
  public KeyAgreement keyAgreement() {
    return new SharedKey(database, replicas);
  }

  @Override
  public UbipriTokens ubipriTokens(Keys keys) {
    return new SharedUbipriTokens(database, keys);
  }

  @Override
  public Policies.FileRule policyFileRule() {
    return Policies.FileRule.IS_APPLIED;
  }

  @Override
  public <T> T recover(String actor, Means means, Function<SafeCounters, T> finish) {
    return database.write(() -> finish.apply(recovery.run(actor, means)));
  }

  @Override
  public List<Replica> replicas() {
    return replicas.list();
  }

  @Override
  public String replicaId() {
    return membership.id();
  }

  @Override
  public boolean isRunning(String replicaId) {
    return replicas.isRunning(replicaId);
  }

  @Override
  public String whyNoReplicas() {
    return "No replica has run in the last day.";
  }

  @Override
  public void schedule(PeriodicTasks tasks, Supplier<Replica> self) {
    tasks.every(Duration.ofSeconds(1), "Reporting to the fleet", () -> membership.beat(self.get()));
    tasks.every(Duration.ofHours(1), "Pruning old contexts", contexts::prune);
    tasks.every(Duration.ofHours(1), "Pruning old tenures", tenures::prune);
  }

  @Override
  public boolean isExpelled() {
    return membership.isExpelled();
  }

  @Override
  public Optional<String> warning() {
    return membership.warning();
  }

  @Override
  public void leave() {
    membership.leave();
  }
}
