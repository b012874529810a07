package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.DeviceContext;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.grant.GrantContexts;
import org.ubipri.prisec.coap.internal.grant.Offers;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.kdf.EphemeralKey;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Offer;

/**
 * A client's base session and grants, and its half of the grant exchange. It does no network I/O.
 */
public final class GrantHolder {
  private static final int NONCE_BYTES = 8;
  private static final Verdict SERVE = new Verdict.Serve(null);

  /** The current grant, and the one before it for the server's requests that are under way. */
  private static final int KEPT_GRANTS = 2;

  /**
   * Just under CoAP's shortest timeout. The replies that were lost may have been renew signals, so
   * a grant that has had none for so long is dropped, whether or not its requests still wait.
   */
  private static final long LONGEST_SILENCE = Duration.ofSeconds(60).toNanos();

  /** CoAP's EXCHANGE_LIFETIME, for which a grant that has ended can still be owed a response. */
  static final long LINGER = Duration.ofSeconds(247).toNanos();

  /** An offer, and the private key that its answer needs. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Proposal(byte[] encoded, @Nullable EphemeralKey own) {
    /** Call it however the grant request ends. */
    public void erase() {
      if (own != null) {
        own.erase();
      }
    }

    @Override
    public String toString() {
      return "Proposal[hidden]";
    }
  }

  /** What an inquiry needs of a grant. */
  public record Naming(long name, ClockReading arrived) {}

  private final DeviceContext stored;
  private final @Nullable Offer offer;
  private final KeyCache keys;
  private final RandomGenerator random;
  private final Base base;

  /** Those whose keys are not erased, newest first. Guarded by this. */
  private final List<Grant> living = new ArrayList<>();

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

  public Proposal newOffer() {
    if (offer == null) {
      throw new IllegalStateException("This client uses no grants");
    }
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    EphemeralKey own =
        offer.forwardSecrecy() == ForwardSecrecy.NONE ? null : new EphemeralKey(random);
    return new Proposal(Offers.encode(nonce, offer, own == null ? null : own.publicKey()), own);
  }

  /**
   * Installs the grant from the server's verified answer.
   *
   * @param askedAt when the offer was sent, which is before the server's clock for it started
   * @throws ProtectionException if the answer is malformed, picks what was not offered, or has a
   *     key of low order
   */
  public synchronized OscoreSession accept(Proposal proposal, byte[] encodedAnswer, long askedAt) {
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
    if (offer.forwardSecrecy() == ForwardSecrecy.REQUIRED && answer.publicKey() == null) {
      throw new ProtectionException(
          Reason.NO_GRANT,
          "This client requires forward secrecy, and the server is too old for it.");
    }
    SecurityContext context = contextOf(proposal, answer);
    // A tenth early, so that a request sent just before the end does not arrive just after it.
    long renewAt = askedAt + answer.lifetime().toNanos() / 10 * 9;
    Long name = answer.name();
    Naming naming = name == null ? null : new Naming(name, arrived);
    Grant grant = new Grant(context, renewAt, askedAt + answer.lifetime().toNanos(), naming);
    living.add(0, grant);
    if (living.size() > KEPT_GRANTS) {
      living.get(KEPT_GRANTS).context().shrink();
    }
    List<OscoreSession> kept = new ArrayList<>(List.of(grant));
    kept.addAll(receiving);
    receiving = kept.stream().limit(KEPT_GRANTS).toList();
    current = grant;
    return grant;
  }

  /**
   * An answer without a key is an earlier release's. Its tag shows that nobody took the key out.
   */
  private SecurityContext contextOf(Proposal proposal, Answer answer) {
    EphemeralKey own = proposal.own();
    byte[] serverKey = answer.publicKey();
    if (own == null || serverKey == null) {
      return GrantContexts.ofDevice(
          stored.credentials().masterSecret(), proposal.encoded(), answer, null, keys);
    }
    byte[] exchanged = own.agree(serverKey);
    if (exchanged == null) {
      throw new ProtectionException(Reason.NO_GRANT, "The server's public key has low order.");
    }
    try {
      return GrantContexts.ofDevice(
          stored.credentials().masterSecret(), proposal.encoded(), answer, exchanged, keys);
    } finally {
      Arrays.fill(exchanged, (byte) 0);
    }
  }

  /**
   * Erases the grants that have ended. The server goes on calling under one until it has seen a
   * newer one in use.
   */
  public synchronized void tick(long now) {
    boolean replaced = false;
    for (Grant grant : List.copyOf(living)) {
      if ((replaced || !receiving.contains(grant)) && now - grant.endedAt < 0) {
        grant.endedAt = now;
      }
      replaced |= grant.confirmed;
      if (now - grant.endedAt >= LINGER) {
        erase(grant);
      }
    }
  }

  private void erase(Grant grant) {
    retire(grant);
    living.remove(grant);
    receiving = receiving.stream().filter(it -> !it.equals(grant)).toList();
    grant.context().erase();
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

  /** Erases every grant, and the expanded keys of the base context. */
  public synchronized void eraseKeys() {
    List.copyOf(living).forEach(this::erase);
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

    /** Or when it will. Guarded by the holder. */
    private long endedAt;

    private volatile boolean confirmed;
    private volatile boolean abandoned;
    private volatile boolean unanswered;
    private volatile long unansweredSince;

    Grant(SecurityContext context, long renewAt, long expiresAt, @Nullable Naming naming) {
      super(context);
      this.renewAt = renewAt;
      this.endedAt = expiresAt;
      this.naming = naming;
    }

    boolean isFitAt(long now) {
      boolean silent = unanswered && now - unansweredSince >= LONGEST_SILENCE;
      return now - renewAt < 0 && !nearsLimit() && !silent;
    }

    @Override
    public void confirm(InetSocketAddress source) {
      unanswered = false;
      confirmed = true;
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
