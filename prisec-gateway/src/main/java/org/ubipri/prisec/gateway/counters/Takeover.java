package org.ubipri.prisec.gateway.counters;

import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.store.Store;

/**
 * Serves secrets whose high-water mark is lost, on the operator's word that no other gateway serves
 * them. The clock then lies above every number that was sent, but for counters that led it.
 */
public final class Takeover {
  /** What to tell an operator whose devices are refused. */
  public static final String ADVICE =
      "If the old gateway is gone for good, stop this one and run 'prisec gateway recover --old-gateway-is-gone'. Otherwise make new secrets with 'prisec device export --new'.";

  private Takeover() {}

  /** The highest counter that the clock covers. */
  private static long limit() {
    long now = SequenceClock.now();
    if (now == 0) {
      throw new UnavailableException(
          "This machine's clock is not set, and only the clock can keep nonces from repeating. Set it first.");
    }
    return now + SequenceClock.MAX_LEAD;
  }

  /** Call it inside a write. */
  public static void run(Store store, String actor, boolean markLost) {
    long limit = limit();
    store.sharedContexts().ifPresent(it -> it.noteCountersAbove(limit));
    store.devices().acceptSecretsUpTo(limit);
    if (markLost) {
      store.devices().refuseSecretsAbove(limit);
    }
    store.audit().admin(actor, null, "Took the secrets over from a gateway that is gone");
  }

  /** Fails if there are devices with a secret, and not one of them may use it. */
  public static void requireSomeoneToServe(Store store) {
    if (store.devices().areAllRefused()) {
      throw new UnavailableException(
          "Every device is refused, because the database came without its high-water mark. "
              + ADVICE);
    }
  }
}
