package org.ubipri.prisec.internal.select;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.selection.ProfileMatch;

/** Decides under one policy, and remembers its decisions. Safe for concurrent use. */
public final class Selector {
  /** Remote devices write the offers, so what is remembered of them has to be bounded. */
  static final int MAX_OFFERS = 256;

  private final Policy policy;
  private final Predicate<Cipher> runnable;
  private final Function<Offer, ProfileMatch> profiles;
  private final Objective defaultObjective;
  private final Map<Offer, Map<AccessContext, Decision>> decisions = new ConcurrentHashMap<>();

  /** Both functions must always give the same answer to the same question. */
  public Selector(
      Policy policy,
      Predicate<Cipher> runnable,
      Function<Offer, ProfileMatch> profiles,
      Objective defaultObjective) {
    this.policy = policy;
    this.runnable = runnable;
    this.profiles = profiles;
    this.defaultObjective = defaultObjective;
  }

  /**
   * Picks the cheapest allowed cipher. Asking again allocates nothing.
   *
   * @throws RefusedException if there is none
   */
  public Decision select(AccessContext context, Offer offer) {
    Map<AccessContext, Decision> ofOffer = decisions.get(offer);
    Decision known = ofOffer == null ? null : ofOffer.get(context);
    return known != null
        ? known
        : remember(offer, decide(context, policy.minKeyBits(context), offer));
  }

  /**
   * Picks with an operator's floor in place of the usual one, for a user who is not Blocked.
   *
   * @throws RefusedException if there is no cipher
   */
  public Decision selectByException(AccessContext context, int floor, int usual, Offer offer) {
    RankedDecision decision = decide(context, floor, offer);
    return decision.minKeyBits() < usual
        ? decision.adding(", by an exception to the floor of " + usual)
        : decision;
  }

  int rememberedOffers() {
    return decisions.size();
  }

  private RankedDecision decide(AccessContext context, int floor, Offer offer) {
    Objective objective = offer.objective().orElse(defaultObjective);
    Question question =
        new Question(policy, context, floor, offer, profiles.apply(offer), objective);
    return Ranking.decide(question, new Shortlist(question, runnable));
  }

  /** Deciding again is cheap, so a full memory is simply emptied. */
  private synchronized Decision remember(Offer offer, Decision decision) {
    if (decisions.size() >= MAX_OFFERS && !decisions.containsKey(offer)) {
      decisions.clear();
    }
    return decisions
        .computeIfAbsent(offer, unused -> new ConcurrentHashMap<>())
        .computeIfAbsent(decision.context(), unused -> decision);
  }
}
