package org.ubipri.prisec.internal.select;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Candidate;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.ProfileMatch;

/** The first of its candidates is the chosen one. */
record RankedDecision(
    AccessContext context,
    int minKeyBits,
    Policy policy,
    ProfileMatch profileMatch,
    Objective objective,
    int messageBytes,
    List<Candidate> candidates,
    List<String> notes,
    String reason)
    implements Decision {
  @Override
  public Cipher cipher() {
    return candidates.get(0).cipher();
  }

  @Override
  public Optional<Profile> profile() {
    return profileMatch.profile();
  }

  RankedDecision adding(String toReason) {
    return new RankedDecision(
        context,
        minKeyBits,
        policy,
        profileMatch,
        objective,
        messageBytes,
        candidates,
        notes,
        reason + toReason);
  }

  @Override
  public String toString() {
    return cipher() + ": " + reason;
  }
}
