package org.ubipri.prisec.gateway.config.live;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.SettingsFiles;

/** The settings in force, which follow their files for as long as those are good. */
public final class LiveConfig {
  private static final Logger LOG = LoggerFactory.getLogger(LiveConfig.class);

  private final SettingsFiles files;

  private final Policies policies;
  private final GatewayConfig.Startup started;
  private final List<Consumer<GatewayConfig>> listeners = new CopyOnWriteArrayList<>();

  private GatewayConfig inFiles;
  private volatile GatewayConfig current;
  private volatile @Nullable String problem;

  public LiveConfig(SettingsFiles files, Policies policies) {
    this.files = files;

    this.policies = policies;
    this.inFiles = files.first();
    this.started = inFiles.startup();
    policies.followFile(AuditEvent.GATEWAY, inFiles.definedPolicy());
    this.current = policies.inForce(inFiles);
    if (!current.definedPolicy().definition().equals(inFiles.definedPolicy().definition())) {
      LOG.info(
          "The policy {} was applied, and holds in place of the settings' {}.",
          current.policy(),
          inFiles.policy());
    }
  }

  public GatewayConfig get() {
    return current;
  }

  /** Why the files and the settings in force differ, if they do. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /** Calls the listener now, and after each reload. */
  public synchronized void follow(Consumer<GatewayConfig> listener) {
    listeners.add(listener);
    listener.accept(current);
  }

  /** Reloads if the files have changed. */
  public synchronized void poll() {
    if (files.haveChanged()) {
      try {
        reload(AuditEvent.GATEWAY);
      } catch (InvalidInputException e) {
        LOG.error("The earlier settings stay in force. {}", e.getMessage());
      }
    }
  }

  /**
   * Reads the files again.
   *
   * @throws InvalidInputException if one is bad; nothing changes then
   */
  public synchronized void reload(String actor) {
    GatewayConfig next;
    try {
      next = files.read();
    } catch (InvalidInputException e) {
      problem = e.getMessage();
      audit(actor, "Kept the earlier settings: " + e.getMessage());
      throw e;
    }
    try {
      policies.followFile(actor, next.definedPolicy());
      use(next);
    } catch (UnavailableException e) {
      files.forgetRead();
      throw e;
    }
    problem =
        next.startup().equals(started)
            ? null
            : "The changes to name, database, listeners, admin, profiles or body-bytes need a restart.";
    String outcome =
        "Reloaded the settings: policy %s, %d routes. %s"
            .formatted(current.policy(), next.routes().size(), problem().orElse(""))
            .strip();
    LOG.info("{}", outcome);
    audit(actor, outcome);
  }

  /** Call it when another policy has been applied. */
  public synchronized void followPolicy() {
    use(inFiles);
  }

  private void use(GatewayConfig settings) {
    GatewayConfig next = policies.inForce(settings);
    inFiles = settings;
    current = next;
    listeners.forEach(listener -> listener.accept(next));
  }

  private void audit(String actor, String detail) {
    policies.database().change(() -> policies.audit().admin(actor, null, detail));
  }
}
