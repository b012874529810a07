package org.ubipri.prisec.internal.select;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.Cipher.Family;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Candidate;
import org.ubipri.prisec.selection.Objective;

/** Orders a shortlist by cost, and says why the first is first. */
final class Ranking {
  /** However noisy a run was, a larger difference than this is real. */
  private static final double MAX_SPREAD = 0.05;

  private static final Set<Family> WINS_TIES =
      EnumSet.of(Family.AES, Family.CHACHA20, Family.ASCON);

  private final Question question;
  private final int bytes;
  private final Family ruleFamily;
  private final List<String> notes;
  private final List<Candidate> ranked = new ArrayList<>();
  private final boolean byEnergy;

  private Ranking(Question question, List<Cipher> allowed) {
    this.question = question;
    this.bytes = question.offer().messageBytes();
    this.ruleFamily =
        question.match().hardwareClass().acceleratesAesGcm() ? Family.AES : Family.CHACHA20;
    this.notes = new ArrayList<>(question.match().notes());
    Profile profile = question.match().profile().orElse(null);
    this.byEnergy =
        profile != null && question.objective() == Objective.ENERGY && hasEnergy(profile, allowed);
    for (Cipher cipher : allowed) {
      Optional<Cost> cost = Optional.empty();
      if (profile != null) {
        cost = byEnergy ? profile.energy(cipher, bytes) : profile.time(cipher, bytes);
      }
      ranked.add(new Candidate(cipher, cost, Optional.empty()));
    }
    // The sort is stable, so the cipher table's order settles the rest.
    ranked.sort(
        Comparator.comparingDouble(Ranking::amount)
            .thenComparing(candidate -> candidate.cipher().family() != ruleFamily));
  }

  static RankedDecision decide(Question question, Shortlist shortlist) {
    Ranking ranking = new Ranking(question, shortlist.allowed());
    ranking.settleTie();
    ranking.noteDoubts();
    List<Candidate> all = new ArrayList<>(ranking.ranked);
    all.addAll(shortlist.excluded());
    return new RankedDecision(
        question.context(),
        question.floor(),
        question.policy(),
        question.match(),
        question.objective(),
        ranking.bytes,
        List.copyOf(all),
        List.copyOf(ranking.notes),
        ranking.reason());
  }

  /** Energy and time cannot be compared, so energy ranks only if it covers all that time does. */
  private boolean hasEnergy(Profile profile, List<Cipher> allowed) {
    return allowed.stream()
        .allMatch(it -> profile.energy(it, bytes).isPresent() || profile.time(it, bytes).isEmpty());
  }

  private static double amount(Candidate candidate) {
    return candidate.cost().isPresent() ? candidate.cost().get().amount() : Double.MAX_VALUE;
  }

  private void settleTie() {
    Candidate cheapest = ranked.get(0);
    for (int i = 0; i < ranked.size(); i++) {
      Candidate rival = ranked.get(i);
      if (WINS_TIES.contains(rival.cipher().family()) && ties(cheapest, rival)) {
        if (i > 0) {
          ranked.add(0, ranked.remove(i));
          notes.add(
              cheapest.cipher()
                  + " costs no more than "
                  + rival.cipher()
                  + ", but within their spread that is a tie, which goes to the standard cipher.");
        }
        return;
      }
    }
  }

  private static boolean ties(Candidate cheapest, Candidate rival) {
    if (cheapest.cost().isEmpty() || rival.cost().isEmpty()) {
      return false;
    }
    double spread = Math.max(cheapest.cost().get().spread(), rival.cost().get().spread());
    return amount(rival) <= amount(cheapest) * (1 + Math.min(spread, MAX_SPREAD));
  }

  private void noteDoubts() {
    Optional<Cost> chosen = ranked.get(0).cost();
    if (chosen.isPresent() && question.objective() == Objective.ENERGY && !byEnergy) {
      notes.add("The profile lacks energy figures for these ciphers, so time stands in.");
    }
    if (ranked.stream().anyMatch(it -> it.cost().filter(Cost::extrapolated).isPresent())) {
      notes.add(
          "Costs are extrapolated: "
              + size()
              + " is outside the measured sizes, so the nearest size's cost per byte is used.");
    }
    if (question.policy().isLastResort(ranked.get(0).cipher())) {
      notes.add("This cipher is a last resort: the device offers nothing else that is allowed.");
    }
  }

  private String reason() {
    Candidate chosen = ranked.get(0);
    String floor = " with at least " + question.floor() + " key bits";
    if (ranked.size() == 1) {
      return "the only family left" + floor;
    }
    if (chosen.cost().isPresent()) {
      Cost cost = chosen.cost().get();
      String tied = amount(chosen) >= amount(ranked.get(1)) ? "tied for " : "";
      return tied
          + (byEnergy ? "least energy" : "fastest")
          + floor
          + " on "
          + question.match().profile().orElseThrow()
          + " at "
          + size()
          + " ("
          + cost.origin()
          + (cost.extrapolated() ? ", extrapolated)" : ")");
    }
    if (chosen.cipher().family() != ruleFamily) {
      return "first in the cipher table" + floor + "; there are no figures to rank by";
    }
    return "the built-in rule's choice"
        + floor
        + ": "
        + (ruleFamily == Family.AES
            ? "AES-GCM runs in hardware"
            : "no sign of AES-GCM in hardware");
  }

  private String size() {
    return bytes == 1 ? "1 byte" : bytes + " bytes";
  }
}
