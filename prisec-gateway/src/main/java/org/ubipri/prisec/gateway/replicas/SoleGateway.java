package org.ubipri.prisec.gateway.replicas;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.ubipri.prisec.coap.context.RunRecords;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.live.Policies;
import org.ubipri.prisec.gateway.counters.Runs;
import org.ubipri.prisec.gateway.counters.SoleCounters;
import org.ubipri.prisec.gateway.counters.Takeover;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.keys.KeyAgreement;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.ubipri.UbipriTokens;
import org.ubipri.prisec.internal.io.ProcessLock;

/** A gateway that has its database to itself. */
public record SoleGateway(GatewayHome home, SoleCounters counters, Takeover takeover)
    implements Deployment {
  /** In files outside the database, so that no restore takes them back. */
  private record FileRuns(RunRecords records) implements Runs {
    @Override
    public TenureStore tenures() {
      return records.tenures();
    }

    @Override
    public CompletionStage<Boolean> claim(LoadedDevice device, long number, boolean hasEffect) {
      return hasEffect
          ? records.claim(Objects.requireNonNull(device.enrolment()), number)
          : CompletableFuture.completedFuture(true);
    }

    @Override
    public CompletionStage<Boolean> claimUnchallenged(
        LoadedDevice device, long number, boolean mustBeHighest) {
      return records.claimUnchallenged(
          Objects.requireNonNull(device.enrolment()), number, mustBeHighest);
    }

    @Override
    public void close() {
      records.close();
    }
  }

  public SoleGateway(GatewayHome home, Database database, DeviceTable devices, AuditTable audit) {
    this(
        home,
        new SoleCounters(database, devices, audit, home.marks()),
        new Takeover(devices, audit));
  }

  @Override
  public Runs openRuns() {
    return new FileRuns(RunRecords.open(home.runs()));
  }

  @Override
  public KeyAgreement keyAgreement() {
    return new KeyAgreement() {};
  }

  @Override
  public UbipriTokens ubipriTokens(Keys keys) {
    return UbipriTokens.UNSHARED;
  }

  @Override
  public Policies.FileRule policyFileRule() {
    return Policies.FileRule.OVERRIDES;
  }

  @Override
  @SuppressWarnings("try") // The lock is only held.
  public <T> T recover(String actor, Means means, Function<SafeCounters, T> finish) {
    if (means != Means.TAKEOVER) {
      throw new InvalidInputException(
          "This gateway keeps its data in SQLite, which recovers by itself when it starts. If it has come from another machine, add --old-gateway-is-gone.");
    }
    try (ProcessLock lock = home.lock()) {
      return finish.apply(new SafeCounters(recoverCounters(actor, true), 0));
    }
  }

  /** For the holder of the home's lock. Returns whether the mark was lost. */
  public boolean recoverCounters(String actor, boolean oldOneIsGone) {
    return oldOneIsGone ? counters.recover(lost -> takeover.run(actor, lost)) : counters.recover();
  }

  @Override
  public List<Replica> replicas() {
    return List.of();
  }

  @Override
  public String whyNoReplicas() {
    return "This gateway keeps its data in SQLite, and so has no replicas.";
  }
}
