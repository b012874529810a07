package org.ubipri.prisec.gateway.config.live;

import java.time.Instant;
import java.util.Optional;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.LastStart;
import org.ubipri.prisec.gateway.config.DefinedPolicy;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.policy.Policy;

/** Changes the policy of every gateway that uses a store. */
public record Policies(
    Database database, PolicyTable table, AuditTable audit, LastStart lastStart, FileRule rule) {
  /** How the policy in a settings file stands to one that was applied. */
  public enum FileRule {
    /** An edit of the file ends the applied policy. */
    OVERRIDES,
    /** An edit is applied, so that it reaches the replicas that have other files. */
    IS_APPLIED
  }

  public Optional<PolicyTable.Applied> applied() {
    return table.get();
  }

  /** Reads a built-in policy's name, or the text of a policy file. */
  public static Policy parse(String definition) {
    return DefinedPolicy.parse(definition).policy();
  }

  public void apply(String actor, DefinedPolicy defined) {
    database.change(
        () -> {
          table.put(new PolicyTable.Applied(defined.definition(), actor, Instant.now()));
          audit.admin(actor, null, "Applied the policy " + defined.policy());
        });
  }

  /** The settings, with the policy that was applied in place of their own. */
  public GatewayConfig inForce(GatewayConfig settings) {
    return table
        .get()
        .map(applied -> settings.with(DefinedPolicy.parse(applied.definition())))
        .orElse(settings);
  }

  /**
   * Puts the policy of a settings file in force if it has been edited, so that the last change
   * wins. A new replica's file is no edit, or its default could weaken the whole fleet.
   */
  void followFile(String actor, DefinedPolicy inFile) {
    Optional<String> before = lastStart.policy();
    boolean edited = before.filter(it -> !it.equals(inFile.definition())).isPresent();
    if (edited || (rule == FileRule.IS_APPLIED && table.get().isEmpty())) {
      database.change(
          () -> {
            Optional<String> applied = table.get().map(PolicyTable.Applied::definition);
            if (rule == FileRule.OVERRIDES) {
              table.clear();
            } else if (applied.filter(it -> !edited || it.equals(inFile.definition())).isEmpty()) {
              apply(actor, inFile);
            }
          });
    }
    if (edited || before.isEmpty()) {
      lastStart.sawPolicy(inFile.definition());
    }
  }
}
