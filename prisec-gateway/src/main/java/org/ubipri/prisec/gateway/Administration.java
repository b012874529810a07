package org.ubipri.prisec.gateway;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.backup.DatabaseMove;
import org.ubipri.prisec.gateway.backup.DatabaseRecovery;
import org.ubipri.prisec.gateway.commands.Commands;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.live.Policies;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.gateway.devices.DeviceViews;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.devices.KeyLedger;
import org.ubipri.prisec.gateway.devices.sheet.DeviceImports;
import org.ubipri.prisec.gateway.devices.sheet.RefusalCount;
import org.ubipri.prisec.gateway.diagnosis.Diagnoses;
import org.ubipri.prisec.gateway.diagnosis.Diagnosis;
import org.ubipri.prisec.gateway.keys.KeyRotation;
import org.ubipri.prisec.gateway.operators.Tokens;
import org.ubipri.prisec.gateway.queue.Backlog;
import org.ubipri.prisec.gateway.replicas.Deployment;
import org.ubipri.prisec.gateway.replicas.Replica;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.internal.wiring.Wiring;

/**
 * Everything that an operator can do to a gateway, whether or not it runs. The command line knows
 * only this door, and the admin API gets its operations here.
 */
public final class Administration implements AutoCloseable {
  private final Store store;
  private final Supplier<GatewayConfig> config;
  private final Lazy<Prisec> prisec;
  private final Commands commands;

  /** {@code config} gives the settings in force. */
  public Administration(Store store, Supplier<GatewayConfig> config) {
    this.store = store;
    this.config = config;
    this.commands =
        new Commands(
            store.commands(),
            store.devices(),
            store.audit(),
            () -> config.get().startup().maxBodyBytes());
    this.prisec =
        new Lazy<>(
            () ->
                Prisec.builder()
                    .home(store.home().root())
                    .knownProfiles(config.get().startup().knownProfiles())
                    .build());
  }

  /** For a command, with the settings that the gateway was last started with. */
  public static Administration open(GatewayHome home) {
    Store store = Store.open(home);
    return new Administration(store, new Lazy<>(() -> store.policies().inForce(settingsOf(store))));
  }

  /** A bad file must not keep an operator from blocking a device, so the defaults stand in. */
  private static GatewayConfig settingsOf(Store store) {
    Path file = store.lastStart().configFile();
    if (Files.exists(file)) {
      try {
        return ConfigFile.readWithoutSecrets(file);
      } catch (InvalidInputException e) {
        LoggerFactory.getLogger(Administration.class)
            .warn("Floors, rules and routes are shown as by default. {}", e.getMessage());
      }
    }
    return ConfigFile.parse(file, ConfigFile.template(), name -> null);
  }

  /** Checks a settings file and those that it names, without the secrets that it refers to. */
  public static GatewayConfig check(Path file) {
    return ConfigFile.readWithoutSecrets(file);
  }

  public static void backUp(GatewayHome home, Path file, String actor) {
    Backups.write(home, file, actor);
  }

  /** {@code takeOver} is the operator's word that no other gateway serves its secrets. */
  public static Backups.Restored restore(
      GatewayHome home, Path backup, String actor, boolean takeOver) {
    return Backups.restore(home, backup, actor, takeOver);
  }

  public static DatabaseMove.Moved moveToPostgres(GatewayHome home, String actor) {
    return DatabaseMove.toPostgres(home, actor);
  }

  public DatabaseRecovery.Recovered recover(String actor, Deployment.Means means) {
    return DatabaseRecovery.run(store, actor, means);
  }

  public GatewayHome home() {
    return store.home();
  }

  /** A command reads them once, when it first needs them. */
  public GatewayConfig config() {
    return config.get();
  }

  public Devices devices() {
    return new Devices(
        store.database(),
        store.devices(),
        store.audit(),
        store.keys(),
        deviceRules(),
        ledger(),
        store.counters()::ensureMark);
  }

  public DeviceImports imports() {
    return new DeviceImports(
        store.database(),
        store.devices(),
        store.audit(),
        store.keys(),
        deviceRules(),
        ledger(),
        store.counters()::ensureMark,
        () -> new RefusalCount(prisec(), config(), store.roles()));
  }

  public DeviceViews views() {
    return new DeviceViews(store.database(), store.roles(), config);
  }

  public Diagnosis diagnose(String id) {
    return new Diagnoses(store, views(), this::prisec).of(id);
  }

  public Contexts contexts() {
    return new Contexts(store.database(), store.devices(), store.roles(), store.audit());
  }

  public Commands commands() {
    return commands;
  }

  public Policies policies() {
    return store.policies();
  }

  public Tokens tokens() {
    return new Tokens(store.database(), store.tokens(), store.audit());
  }

  public Backlog backlog() {
    return new Backlog(store.database(), store.audit(), config);
  }

  public KeyRotation keyRotation() {
    return store.keyRotation();
  }

  /** Newest first. */
  public List<AuditEvent> events(
      @Nullable String device, AuditEvent.@Nullable Kind kind, int limit) {
    return store
        .audit()
        .page(device == null ? null : Labels.normalise(device), kind, Long.MAX_VALUE, limit);
  }

  public List<Replica> replicas() {
    return store.deployment().replicas();
  }

  public String whyNoReplicas() {
    return store.deployment().whyNoReplicas();
  }

  private KeyLedger ledger() {
    return new KeyLedger(store.database(), store.devices(), store.counters()::highWater);
  }

  private DeviceRules deviceRules() {
    return new DeviceRules(() -> Wiring.profilesOf(prisec.get()));
  }

  /** With the gateway's profiles, and the policy that is in force now. */
  Prisec prisec() {
    return prisec.get().withPolicy(config().policy());
  }

  @Override
  public void close() {
    store.close();
  }
}
