package org.ubipri.prisec.coap.internal.session;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.SecureTransport;
import org.ubipri.prisec.coap.exchange.TransportSuite;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.policy.Environment;

/**
 * Applies the current rules to a session whose transport has fixed its suite. It decides again only
 * when the place or the policy changes.
 */
public final class SuiteJudge {
  private record Judgement(Admission admission, Verdict verdict) {}

  private record Holder(String name, AccessResolver resolver, int secretBits)
      implements AccessChecks.Subject {}

  private final AccessChecks checks;
  private final Holder device;
  private final SecureTransport.Session session;
  private final @Nullable Environment listener;
  private volatile @Nullable Judgement last;

  public SuiteJudge(
      Authority authority, SecureTransport.Session session, @Nullable Environment listener) {
    this.checks = authority.checks();
    this.device =
        new Holder(
            session.device(), authority.resolverOf(session.device()), session.suite().secretBits());
    this.session = session;
    this.listener = listener;
  }

  public Verdict verdict() {
    if (!session.isCurrent()) {
      return AccessChecks.REVOKED;
    }
    AccessChecks.Result result = checks.place(device, listener);
    return result instanceof AccessChecks.Placed placed
        ? verdictUnder(placed.admission())
        : ((AccessChecks.Denied) result).verdict();
  }

  /** For a Blocked device. Empty unless it has an exit with such a path. */
  public Optional<Verdict> atExit(Predicate<List<String>> path) {
    return checks.atExit(device, path, listener).map(this::verdictUnder);
  }

  private Verdict verdictUnder(Admission admission) {
    Judgement known = last;
    if (known == null || !known.admission().rulesAs(admission)) {
      TransportSuite suite = session.suite();
      Verdict verdict =
          admission.onSuite(suite) instanceof Ruling.Refused refused
              ? Verdict.Refuse.of(refused, admission.floor())
              : new Verdict.Serve(
                  new Peer(
                      session.device(),
                      admission.access(),
                      suite.cipher(),
                      suite,
                      suite.forwardSecret()));
      known = new Judgement(admission, verdict);
      last = known;
    }
    return known.verdict();
  }
}
