package org.ubipri.prisec.gateway.config.live;

import java.time.Instant;
import java.util.Optional;
import org.ubipri.prisec.gateway.config.DefinedPolicy;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.policy.Policy;

/** Changes the policy of every gateway that uses a store. */
public record Policies(Store store) {
  /** Reads a built-in policy's name, or the text of a policy file. */
  public static Policy parse(String definition) {
    return DefinedPolicy.parse(definition).policy();
  }

  public void apply(String actor, DefinedPolicy defined) {
    store
        .database()
        .change(
            () -> {
              store
                  .policy()
                  .put(new PolicyTable.Applied(defined.definition(), actor, Instant.now()));
              store.audit().admin(actor, null, "Applied the policy " + defined.policy());
            });
  }

  /** The settings, with the policy that was applied in place of their own. */
  public GatewayConfig inForce(GatewayConfig settings) {
    return store
        .policy()
        .get()
        .map(applied -> settings.with(DefinedPolicy.parse(applied.definition())))
        .orElse(settings);
  }

  /**
   * Puts the policy of a settings file in force if it has been edited, so that the last change
   * wins. A new replica's file is no edit, or its default could weaken the whole fleet.
   */
  public void followFile(String actor, DefinedPolicy inFile) {
    Optional<String> before = store.lastStart().policy();
    boolean edited = before.filter(it -> !it.equals(inFile.definition())).isPresent();
    if (edited || (store.isShared() && store.policy().get().isEmpty())) {
      store
          .database()
          .change(
              () -> {
                Optional<String> applied =
                    store.policy().get().map(PolicyTable.Applied::definition);
                if (!store.isShared()) {
                  store.policy().clear();
                } else if (applied
                    .filter(it -> !edited || it.equals(inFile.definition()))
                    .isEmpty()) {
                  apply(actor, inFile);
                }
              });
    }
    if (edited || before.isEmpty()) {
      store.lastStart().sawPolicy(inFile.definition());
    }
  }
}
