package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.policy.Environment;

/**
 * A security context in use, with the rules for it. Each end has one kind for its base context and
 * one for grants. Times are in nanoseconds on a clock that never jumps, and are passed in.
 */
public abstract class OscoreSession {
  /** The share of a grant's messages kept back for renew signals and answers that are under way. */
  private static final int RESERVE_DIVISOR = 64;

  // Fields rather than AtomicLongs, of which a server would hold four for each device.
  private static final AtomicLongFieldUpdater<OscoreSession> REQUESTS =
      AtomicLongFieldUpdater.newUpdater(OscoreSession.class, "requests");
  private static final AtomicLongFieldUpdater<OscoreSession> FORGERIES =
      AtomicLongFieldUpdater.newUpdater(OscoreSession.class, "forgeries");

  private final SecurityContext context;
  private final EchoGuard echo;
  private volatile long requests;
  private volatile long forgeries;

  OscoreSession(SecurityContext context, @Nullable InetSocketAddress verifiedAddress) {
    this.context = context;
    this.echo = new EchoGuard(context, verifiedAddress);
  }

  public final SecurityContext context() {
    return context;
  }

  public final EchoGuard echo() {
    return echo;
  }

  /** The enrolled device's name, which only the server knows. */
  public abstract @Nullable String device();

  /** The same object for all sessions under one secret. Only they may see each other's state. */
  public abstract Object owner();

  /** Blocks belong to one transfer only while this stays the same object. */
  public Object transferScope() {
    return owner();
  }

  /** Applies the current level, environment and policy. */
  public abstract Verdict judge(@Nullable Environment listener, long now);

  /**
   * Whether no other server process has accepted a request, or null if no other has this session's
   * keys. A failure is a {@code ProtectionException}.
   */
  public @Nullable CompletableFuture<Boolean> claim(long sequenceNumber, boolean hasEffect) {
    return null;
  }

  /** Whether durable claims stand in for Echo. */
  public boolean skipsChallenge() {
    return false;
  }

  /** Like {@link #claim}, for such a session. See {@code ContextStore.claimUnchallenged}. */
  public CompletableFuture<Boolean> claimUnchallenged(long sequenceNumber, boolean mustBeHighest) {
    return CompletableFuture.completedFuture(false);
  }

  /**
   * Whether an unsafe request that runs now could be taken by another server for one that did not.
   */
  public boolean isUnaccounted() {
    return false;
  }

  /** The peer asks for a grant. Call it before {@link #confirm} lets anyone call the peer. */
  public void noteOffer() {}

  /** A message under this session verified, and is known to be no replay. */
  public void confirm(InetSocketAddress source) {}

  public final void countRequest() {
    REQUESTS.incrementAndGet(this);
  }

  final long requests() {
    return requests;
  }

  public final void countForgery() {
    if (FORGERIES.incrementAndGet(this) == context.cipher().forgeryLimit()) {
      reachForgeryLimit();
    }
  }

  abstract void reachForgeryLimit();

  final boolean isPastForgeryLimit() {
    return forgeries >= context.cipher().forgeryLimit();
  }

  /** True early enough for a renewal to finish, and lose nothing, before a limit is reached. */
  final boolean nearsLimit() {
    int messages = context.cipher().messageLimit();
    return Math.max(requests, context.sealed()) >= messages - messages / RESERVE_DIVISOR
        || forgeries >= context.cipher().forgeryLimit() / 2;
  }
}
