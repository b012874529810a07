package org.ubipri.prisec.gateway.diagnosis;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

/**
 * A cipher or a refusal, and why.
 *
 * @param decision null if nothing was ranked
 */
record Outcome(@Nullable Cipher cipher, String reason, @Nullable Decision decision) {
  static Outcome of(Prisec prisec, AccessContext access, Offer offer) {
    try {
      Decision decision = prisec.selectFor(access, offer);
      return new Outcome(decision.cipher(), decision.reason(), decision);
    } catch (RefusedException e) {
      return refused(String.valueOf(e.getMessage()));
    }
  }

  static Outcome refused(String reason) {
    return new Outcome(null, reason, null);
  }

  @Nullable String cipherName() {
    return cipher == null ? null : cipher.toString();
  }
}
