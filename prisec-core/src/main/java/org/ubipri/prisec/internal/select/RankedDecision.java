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

/** A question with its ranked candidates, of which the first is the chosen one. */
record RankedDecision(
    Question question, List<Candidate> candidates, List<String> notes, String reason)
    implements Decision {

  @Override
  public Cipher cipher() {
    return candidates.get(0).cipher();
  }

  @Override
  public AccessContext context() {
    return question.context();
  }

  @Override
  public int minKeyBits() {
    return question.floor();
  }

  @Override
  public Policy policy() {
    return question.policy();
  }

  @Override
  public Optional<Profile> profile() {
    return question.match().profile();
  }

  @Override
  public ProfileMatch profileMatch() {
    return question.match();
  }

  @Override
  public Objective objective() {
    return question.objective();
  }

  @Override
  public int messageBytes() {
    return question.offer().messageBytes();
  }

  @Override
  public String toString() {
    return cipher() + ": " + reason;
  }
}
