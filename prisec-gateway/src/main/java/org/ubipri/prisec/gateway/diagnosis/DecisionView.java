package org.ubipri.prisec.gateway.diagnosis;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Decision;

/**
 * A decision as it is shown.
 *
 * @param profile null if the built-in rule ranked
 * @param candidates the chosen cipher, the others that were ranked, then the excluded
 */
public record DecisionView(
    String cipher,
    String reason,
    String level,
    String environment,
    int minKeyBits,
    String policy,
    @Nullable String profile,
    String profileReason,
    String objective,
    int messageBytes,
    List<String> notes,
    List<CandidateView> candidates) {

  public record CandidateView(String cipher, @Nullable CostView cost, @Nullable String exclusion) {}

  /** To encrypt and decrypt one message. {@code text} is the amount in a fitting unit. */
  public record CostView(
      double amount,
      String unit,
      String text,
      String origin,
      String backend,
      boolean extrapolated) {
    static CostView of(Cost it) {
      return new CostView(
          it.amount(),
          it.unit().toString(),
          it.toString(),
          it.origin().toString(),
          it.backend(),
          it.extrapolated());
    }
  }

  static @Nullable DecisionView of(@Nullable Decision decision) {
    if (decision == null) {
      return null;
    }
    return new DecisionView(
        decision.cipher().toString(),
        decision.reason(),
        decision.context().level().toString(),
        decision.context().environment().toString(),
        decision.minKeyBits(),
        decision.policy().name(),
        decision.profile().map(Profile::id).orElse(null),
        decision.profileMatch().reason(),
        decision.objective().toString(),
        decision.messageBytes(),
        decision.notes(),
        decision.candidates().stream()
            .map(
                it ->
                    new CandidateView(
                        it.cipher().toString(),
                        it.cost().map(CostView::of).orElse(null),
                        it.exclusion().orElse(null)))
            .toList());
  }
}
