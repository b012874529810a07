package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.DeviceContext;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.grant.Offers;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Offer;

/**
 * A client's base session and grants, and its half of the grant exchange. It does no network I/O.
 */
public final class GrantHolder {
  private static final int NONCE_BYTES = 8;
  private static final byte[] SERVER_ID = {};
  private static final Verdict SERVE = new Verdict.Serve(null);

  /** The current grant, and the one before it for the server's requests that are under way. */
  private static final int KEPT_GRANTS = 2;

  /**
   * Just under CoAP's shortest timeout. The replies that were lost may have been renew signals, so
   * a grant that has had none for so long is dropped, whether or not its requests still wait.
   */
  private static final long LONGEST_SILENCE = Duration.ofSeconds(60).toNanos();

  /** What an inquiry needs of a grant. */
  public record Naming(long name, ClockReading arrived) {}

  private final DeviceContext stored;
  private final @Nullable Offer offer;
  private final KeyCache keys;
  private final RandomGenerator random;
  private final Base base;
  private volatile @Nullable Grant current;
  private volatile List<OscoreSession> receiving;

  /** Without an offer the base context carries everything, as a stock client's does. */
  public GrantHolder(
      DeviceContext stored, @Nullable Offer offer, Backends backends, RandomGenerator random) {
    this.stored = stored;
    this.offer = offer;
    this.keys = new KeyCache(backends);
    this.random = random;
    this.base =
        new Base(BaseContexts.ofDevice(stored.credentials(), stored::reserve, offer != null, keys));
    this.receiving = offer == null ? List.of(base) : List.of();
  }

  public OscoreSession base() {
    return base;
  }

  /** The session for a new request, or null if a grant must be got first. */
  public @Nullable OscoreSession usable(long now) {
    if (offer == null) {
      return base;
    }
    Grant grant = current;
    return grant != null && grant.isFitAt(now) ? grant : null;
  }

  /** The sessions that a request from the server may be under. Its id is the same in all. */
  public List<OscoreSession> receiving() {
    return receiving;
  }

  public byte[] newOffer() {
    if (offer == null) {
      throw new IllegalStateException("This client uses no grants");
    }
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    return Offers.encode(nonce, offer);
  }

  /**
   * Installs the grant from the server's verified answer.
   *
   * @param askedAt when the offer was sent, which is before the server's clock for it started
   * @throws ProtectionException if the answer is malformed or picks what was not offered
   */
  public synchronized OscoreSession accept(
      byte[] encodedOffer, byte[] encodedAnswer, long askedAt) {
    ClockReading arrived = ClockReading.now();
    Answer answer;
    try {
      answer = Answer.decode(encodedAnswer);
    } catch (CborException e) {
      throw new ProtectionException(
          Reason.NO_GRANT, "The server's grant is malformed: " + e.getMessage() + ".", e);
    }
    if (offer == null || !Offers.includes(offer, answer.cipher())) {
      throw new ProtectionException(
          Reason.NO_GRANT, "The server granted " + answer.cipher() + ", which was not offered.");
    }
    SecurityContext context =
        SecurityContext.ephemeral(
            answer.masterKey(stored.credentials().masterSecret(), encodedOffer),
            answer.senderId(),
            SERVER_ID,
            keys);
    // A tenth early, so that a request sent just before the end does not arrive just after it.
    long renewAt = askedAt + answer.lifetime().toNanos() / 10 * 9;
    Long name = answer.name();
    Grant grant = new Grant(context, renewAt, name == null ? null : new Naming(name, arrived));
    List<OscoreSession> kept = new ArrayList<>(List.of(grant));
    kept.addAll(receiving);
    kept.stream().skip(KEPT_GRANTS).forEach(old -> old.context().shrink());
    receiving = kept.stream().limit(KEPT_GRANTS).toList();
    current = grant;
    return grant;
  }

  /** Stops using a grant for new requests. Returns whether it was the current one. */
  @SuppressWarnings("ReferenceEquality") // Sessions have identity, not value.
  public synchronized boolean retire(OscoreSession session) {
    boolean wasCurrent = session == current;
    if (wasCurrent) {
      current = null;
    }
    return wasCurrent;
  }

  /** Stops sending under every grant so far, retransmissions included. */
  public synchronized void abandonGrants() {
    current = null;
    for (OscoreSession session : receiving) {
      if (session instanceof Grant grant) {
        grant.abandoned = true;
      }
    }
  }

  public static boolean isAbandoned(OscoreSession session) {
    return session instanceof Grant grant && grant.abandoned;
  }

  /** Null unless the session is a client's grant whose server answers inquiries. */
  public static @Nullable Naming namingOf(OscoreSession session) {
    return session instanceof Grant grant ? grant.naming : null;
  }

  /** A request that wants a response is leaving under the session. */
  public static void expectAnswer(OscoreSession session, long now) {
    if (session instanceof Grant grant && !grant.unanswered) {
      grant.unansweredSince = now;
      grant.unanswered = true;
    }
  }

  public void wipeExpandedKeys() {
    keys.clear();
  }

  private abstract class ClientSession extends OscoreSession {
    ClientSession(SecurityContext context) {
      super(context, null);
    }

    @Override
    public @Nullable String device() {
      return null;
    }

    @Override
    public Object owner() {
      return GrantHolder.this;
    }

    /**
     * A grant is renewed at half the limit, and only the server can have a base context rotated.
     */
    @Override
    void reachForgeryLimit() {}
  }

  private final class Base extends ClientSession {
    Base(SecurityContext context) {
      super(context);
    }

    @Override
    public Verdict judge(@Nullable Environment listener, long now) {
      return SERVE;
    }
  }

  private final class Grant extends ClientSession {
    private final long renewAt;
    private final @Nullable Naming naming;
    private volatile boolean abandoned;
    private volatile boolean unanswered;
    private volatile long unansweredSince;

    Grant(SecurityContext context, long renewAt, @Nullable Naming naming) {
      super(context);
      this.renewAt = renewAt;
      this.naming = naming;
    }

    boolean isFitAt(long now) {
      boolean silent = unanswered && now - unansweredSince >= LONGEST_SILENCE;
      return now - renewAt < 0 && !nearsLimit() && !silent;
    }

    @Override
    public void confirm(InetSocketAddress source) {
      unanswered = false;
    }

    /**
     * The client does not know the floor. A successor with the same cipher shows that it is met.
     */
    @Override
    public Verdict judge(@Nullable Environment listener, long now) {
      if (isPastForgeryLimit()) {
        return new Verdict.Unusable(Reason.KEY_EXHAUSTED, "The grant saw too many failed tags.");
      }
      Grant latest = current;
      return equals(latest)
          ? SERVE
          : new Verdict.Renew(
              null, latest != null && latest.context().cipher() == context().cipher());
    }
  }
}
