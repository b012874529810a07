package org.ubipri.prisec.comparison.profile;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;

/** What several runs' profiles decide, for each level, environment and size. */
record Decisions(List<Prisec> runs, List<Integer> sizes) {
  private static final double MAX_REGRET = 0.10;

  private static final List<AccessContext> CONTEXTS =
      Stream.of(AccessLevel.values())
          .filter(level -> level != AccessLevel.BLOCKED)
          .flatMap(level -> Stream.of(Environment.values()).map(it -> AccessContext.of(level, it)))
          .toList();

  /** The ciphers that selection may choose for a device that offers all. */
  static List<Cipher> selectable(Policy policy) {
    return Stream.of(Cipher.values())
        .filter(it -> policy.lists(it) && !policy.isLastResort(it))
        .toList();
  }

  /** What the chosen cipher costs on the backend that it is routed to, over the best allowed. */
  Finding regret(Map<Entry, Double> nanos) {
    Finding finding = new Finding("Regret of at most 10%");
    for (int run = 0; run < runs.size(); run++) {
      Prisec prisec = runs.get(run);
      for (int bytes : sizes) {
        for (AccessContext context : CONTEXTS) {
          Cipher cipher = decide(prisec, context, bytes).cipher();
          Entry chosen = new Entry(cipher, prisec.backendFor(cipher, bytes), bytes);
          Map.Entry<Entry, Double> best =
              nanos.entrySet().stream()
                  .filter(it -> it.getKey().bytes() == bytes)
                  .filter(it -> prisec.policy().permits(context, it.getKey().cipher()))
                  .min(Map.Entry.comparingByValue())
                  .orElseThrow();
          finding.add(
              "run " + (run + 1) + ": " + chosen + ", for " + best.getKey(),
              requireNonNull(nanos.get(chosen)) / best.getValue() - 1,
              MAX_REGRET);
        }
      }
    }
    return finding;
  }

  /**
   * For each case and run: how much dearer another run's choice is, against their spread. That
   * counts only up to the limit on regret, or a noisy machine would excuse any choice.
   */
  Finding stability() {
    Finding finding = new Finding("The same decisions, except within the spread");
    for (int bytes : sizes) {
      for (AccessContext context : CONTEXTS) {
        List<Decision> all = runs.stream().map(run -> decide(run, context, bytes)).toList();
        List<Cipher> chosen = all.stream().map(Decision::cipher).distinct().toList();
        for (Decision decision : all) {
          Cost own = costOf(decision, decision.cipher());
          Cost dearest =
              chosen.stream()
                  .map(cipher -> costOf(decision, cipher))
                  .max(Comparator.comparingDouble(Cost::amount))
                  .orElseThrow();
          finding.add(
              chosen + " at " + bytes + " B",
              dearest.amount() / own.amount() - 1,
              Math.min(MAX_REGRET, Math.max(own.spread(), dearest.spread())));
        }
      }
    }
    return finding;
  }

  private static Cost costOf(Decision decision, Cipher cipher) {
    return decision.profile().orElseThrow().time(cipher, decision.messageBytes()).orElseThrow();
  }

  private static Decision decide(Prisec prisec, AccessContext context, int bytes) {
    return prisec.select(
        context, Offer.any().withMessageBytes(bytes).withObjective(Objective.SPEED));
  }
}
