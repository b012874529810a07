package org.ubipri.prisec.internal.select;

import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.selection.ProfileMatch;

/**
 * All that a decision depends on, besides which ciphers this process can run.
 *
 * @param givenFloor the policy's, unless an operator has made an exception
 */
record Question(
    Policy policy,
    AccessContext context,
    int givenFloor,
    Offer offer,
    ProfileMatch match,
    Objective objective) {

  int floor() {
    return Math.max(givenFloor, offer.minKeyBits());
  }
}
