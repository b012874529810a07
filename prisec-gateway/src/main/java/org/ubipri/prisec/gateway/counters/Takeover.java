package org.ubipri.prisec.gateway.counters;

import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.devices.ChallengeWaivers;
import org.ubipri.prisec.gateway.devices.DeviceTable;

/**
 * Serves secrets whose high-water mark is lost, on the operator's word that no other gateway serves
 * them. The clock then lies above every number that was sent, but for counters that led it.
 */
public record Takeover(DeviceTable devices, AuditTable audit) {
  /** What to tell an operator whose devices are refused. */
  public static final String ADVICE =
      "If the old gateway is gone for good, stop this one and run 'prisec gateway recover --old-gateway-is-gone'. Otherwise make new secrets with 'prisec device export --new'.";

  /** The highest counter that the clock covers. */
  public static long limit() {
    long now = SequenceClock.now();
    if (now == 0) {
      throw new UnavailableException(
          "This machine's clock is not set, and only the clock can keep nonces from repeating. Set it first.");
    }
    return now + SequenceClock.MAX_LEAD;
  }

  /** Call it inside a write. */
  public void run(String actor, boolean markLost) {
    long limit = limit();

    devices.acceptSecretsUpTo(limit);
    if (markLost) {
      devices.refuseSecretsAbove(limit);
    }
    new ChallengeWaivers(devices, audit).endAll(actor);
    audit.admin(actor, null, "Took the secrets over from a gateway that is gone");
  }

  /** Fails if there are devices with a secret, and not one of them may use it. */
  public void requireSomeoneToServe() {
    if (devices.areAllRefused()) {
      throw new UnavailableException(
          "Every device is refused, because the database came without its high-water mark. "
              + ADVICE);
    }
  }
}
