package org.ubipri.prisec.internal.select;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Candidate;

/** Sorts the ciphers into those that may be used and those that may not. Cost plays no part. */
final class Shortlist {
  private static final int MAX_EXPLAINED = 4;

  private final Question question;
  private final Policy policy;
  private final int floor;
  private final Predicate<Cipher> runnable;
  private final List<Cipher> allowed = new ArrayList<>();
  private final Map<Cipher, String> excluded = new EnumMap<>(Cipher.class);

  /** Throws a refusal if no cipher is left. */
  Shortlist(Question question, Predicate<Cipher> runnable) {
    this.question = question;
    this.policy = question.policy();
    this.floor = question.floor();
    this.runnable = runnable;
    List<Cipher> usable = new ArrayList<>();
    for (Cipher cipher : Cipher.values()) {
      Optional<String> objection =
          question.offer().ciphers().contains(cipher)
              ? objection(cipher)
              : Optional.of("not offered");
      if (objection.isPresent()) {
        excluded.put(cipher, objection.get());
      } else {
        usable.add(cipher);
      }
    }
    if (usable.isEmpty()) {
      throw refusal();
    }
    narrow(usable);
  }

  /** One cipher for each family that is left, in the order of the cipher table. */
  List<Cipher> allowed() {
    return allowed;
  }

  List<Candidate> excluded() {
    List<Candidate> candidates = new ArrayList<>();
    for (Map.Entry<Cipher, String> entry : excluded.entrySet()) {
      candidates.add(
          new Candidate(entry.getKey(), Optional.empty(), Optional.of(entry.getValue())));
    }
    return candidates;
  }

  private Optional<String> objection(Cipher cipher) {
    if (!policy.lists(cipher)) {
      return Optional.of("not in the policy");
    } else if (cipher.keyBits() < floor) {
      return Optional.of("key under " + floor + " bits");
    } else if (cipher.tagBytes() < policy.minTagBytes()) {
      return Optional.of("tag under " + policy.minTagBytes() + " bytes");
    } else if (question.offer().messageBytes() > cipher.maxMessageBytes()) {
      return Optional.of("takes at most " + cipher.maxMessageBytes() + " bytes");
    } else if (!runnable.test(cipher)) {
      return Optional.of(
          policy.requiresConstantTime() ? "no constant-time backend here" : "no backend here");
    }
    return Optional.empty();
  }

  /** Relies on the cipher table, which lists each family from its smallest key up. */
  private void narrow(List<Cipher> usable) {
    boolean lastResortOnly = usable.stream().allMatch(policy::isLastResort);
    Map<Cipher.Family, Cipher> entered = new EnumMap<>(Cipher.Family.class);
    for (Cipher cipher : usable) {
      if (policy.isLastResort(cipher) && !lastResortOnly) {
        excluded.put(cipher, "last resort only");
      } else if (entered.putIfAbsent(cipher.family(), cipher) != null) {
        excluded.put(cipher, "a smaller key meets the floor");
      } else {
        allowed.add(cipher);
      }
    }
  }

  private RefusedException refusal() {
    String whose = floor > question.givenFloor() ? "the device's own floor; " : "";
    return new RefusedException(
        "No allowed cipher meets "
            + floor
            + " bits ("
            + whose
            + question.context()
            + "; policy "
            + policy
            + "): "
            + whatWasOffered()
            + ". "
            + remedy());
  }

  private String whatWasOffered() {
    List<String> offered = new ArrayList<>();
    for (Cipher cipher : question.offer().ciphers()) {
      offered.add(cipher + " (" + excluded.get(cipher) + ")");
    }
    if (offered.isEmpty()) {
      return "the device offers no cipher";
    }
    if (offered.size() <= MAX_EXPLAINED) {
      return "the device offers only " + Names.join(offered);
    }
    List<String> causes =
        question.offer().ciphers().stream().map(excluded::get).distinct().toList();
    return "all " + offered.size() + " offered ciphers are excluded (" + Names.join(causes) + ")";
  }

  private String remedy() {
    List<Cipher> suggestions = new ArrayList<>(List.of(Cipher.values()));
    suggestions.add(0, Cipher.CHACHA20_POLY1305);
    for (Cipher cipher : suggestions) {
      if (objection(cipher).isEmpty()) {
        return "Add " + cipher + " to it, or change the policy.";
      }
    }
    if (floor > question.givenFloor()) {
      return "Lower the device's own floor.";
    }
    return excluded.values().stream().anyMatch(cause -> cause.endsWith("backend here"))
        ? "Install the native backend, or change the policy."
        : "Change the policy.";
  }
}
