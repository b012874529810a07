package org.ubipri.prisec.selection;

import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;

/** The cipher to use, and everything that led to it. Immutable; only PRISEC implements it. */
public interface Decision {
  Cipher cipher();

  AccessContext context();

  /**
   * The floor in key bits: the policy's or an exception's, or the device's own if that is higher.
   */
  int minKeyBits();

  Policy policy();

  /** The profile that ranked the ciphers; empty if the built-in rule did. */
  Optional<Profile> profile();

  ProfileMatch profileMatch();

  Objective objective();

  int messageBytes();

  /** Every cipher: the chosen one, the others that were ranked, best first, then the excluded. */
  List<Candidate> candidates();

  /** What weakens the ranking, such as a cost that was extrapolated. One sentence each. */
  List<String> notes();

  /** Why this cipher, in one line that is safe to log. */
  String reason();
}
