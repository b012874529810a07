package org.ubipri.prisec.coap.internal.channel;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.UUID;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.util.ClockUtil;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.SecureTransport;
import org.ubipri.prisec.coap.exchange.SessionContext;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.SuiteJudge;
import org.ubipri.prisec.coap.internal.session.Verdict;

/** A transport's session as the stack sees it. It is also the destination for requests in it. */
final class Channel extends AddressEndpointContext implements SessionContext {
  /** Time for a device that is Blocked from the start to send a request, and be told why. */
  private static final long REFUSED_LIFETIME = Duration.ofSeconds(10).toNanos();

  private final SecureTransport.Session session;
  private final Endpoint endpoint;
  private final SuiteJudge judge;
  private final UUID name = UUID.randomUUID();
  private final RecentRequests requests = new RecentRequests();
  private final long openedAt = ClockUtil.nanoRealtime();
  private volatile long heardAt = openedAt;
  private volatile boolean wasLetIn;
  private volatile boolean closed;

  Channel(
      InetSocketAddress alias,
      SecureTransport.Session session,
      Endpoint endpoint,
      SuiteJudge judge) {
    super(alias);
    this.session = session;
    this.endpoint = endpoint;
    this.judge = judge;
  }

  @Override
  public SecureTransport.Session transportSession() {
    return session;
  }

  @Override
  public Endpoint endpoint() {
    return endpoint;
  }

  /** Only for the thread that delivers the session's datagrams. */
  RecentRequests requests() {
    return requests;
  }

  /** The name is random, so no device can give a request another's key. Its version stays 4. */
  UUID idempotencyKeyOf(long request) {
    return new UUID(name.getMostSignificantBits(), name.getLeastSignificantBits() ^ request);
  }

  Verdict verdict() {
    Verdict verdict = judge.verdict();
    if (!wasLetIn && !verdict.isBlock()) {
      wasLetIn = true;
    }
    return verdict;
  }

  /** The same for a request, whose path may be a Blocked device's exit. */
  Verdict verdictOn(Request request) {
    Verdict verdict = verdict();
    return verdict.isBlock() && !request.getOptions().hasObserve()
        ? judge.atExit(request.getOptions().getUriPath()::equals).orElse(verdict)
        : verdict;
  }

  /** A Blocked device keeps its session only if it has an exit to call. */
  boolean mustEnd() {
    Verdict verdict = verdict();
    return verdict instanceof Verdict.Unusable
        || (verdict.isBlock()
            && (wasLetIn || ClockUtil.nanoRealtime() - openedAt > REFUSED_LIFETIME)
            && judge.atExit(path -> true).isEmpty());
  }

  void heard(long nanos) {
    heardAt = nanos;
  }

  long silence(long now) {
    return now - heardAt;
  }

  void markClosed() {
    closed = true;
  }

  boolean isClosed() {
    return closed;
  }

  void report(Reporter reporter, Reason reason, String detail) {
    reporter.refused(reason, session.device(), session.address(), detail);
  }
}
