package org.ubipri.prisec.coap.internal.session;

import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.kdf.Hkdf;

/**
 * Decides when a request must prove itself by an Echo (RFC 9175): when the replay window is unknown
 * (RFC 8613, appendix B.1.2), and when it would start notifications to an address that has never
 * answered. One Echo settles both, because stock clients give up at a second challenge.
 */
public final class EchoGuard {
  private static final int SECRET_BYTES = 16;
  private static final int ECHO_BYTES = 8;

  private final SecurityContext context;
  private volatile boolean windowKnown;

  /** The window refuses all that a server of this store has accepted, though no Echo has come. */
  private volatile boolean anchored;

  private @Nullable InetSocketAddress verifiedAddress;

  /** Drawn anew with every guard, and so whenever the window is lost. */
  private byte @Nullable [] secret;

  EchoGuard(SecurityContext context, @Nullable InetSocketAddress verifiedAddress) {
    this.context = context;
    this.windowKnown = context.isEphemeral();
    this.verifiedAddress = verifiedAddress;
  }

  /** What the replay window made of a verified request. */
  public enum Freshness {
    FRESH,
    /** Recorded, but by a window that did not know the past. Only its own Echo can prove it new. */
    UNPROVEN,
    /** No server of this store has accepted it, and the device is not asked to prove more. */
    CLAIMED,
    REPLAY
  }

  /**
   * Records a verified request in the window, even while that is unknown. A challenged request that
   * overtook the first answer could otherwise be replayed after its own repeat had run.
   */
  public Freshness accept(Binding request) {
    // Read first: another thread may set the window just after it has let an old request through.
    boolean known = windowKnown;
    if (!context.accept(request)) {
      return Freshness.REPLAY;
    }
    return known ? Freshness.FRESH : Freshness.UNPROVEN;
  }

  /** Whether the window covers all earlier claims. Read it before {@link #accept}. */
  public boolean isAnchored() {
    return anchored || windowKnown;
  }

  /** The store has found this number to be above all that were ever claimed. */
  void anchorAt(long sequenceNumber) {
    context.window().refuseUpTo(sequenceNumber);
    anchored = true;
  }

  public synchronized boolean hasVerified(InetSocketAddress address) {
    return address.equals(verifiedAddress);
  }

  /** Returns null if an accepted request may run, or else the Echo to challenge it with. */
  public byte @Nullable [] challenge(
      long sequenceNumber,
      Freshness freshness,
      InetSocketAddress source,
      byte @Nullable [] echo,
      boolean needsVerifiedAddress,
      RandomGenerator random) {
    boolean fresh = freshness == Freshness.FRESH;
    boolean nothingToProve = fresh && !needsVerifiedAddress && echo == null;
    return nothingToProve
        ? null
        : examine(sequenceNumber, fresh, source, echo, needsVerifiedAddress, random);
  }

  private synchronized byte @Nullable [] examine(
      long sequenceNumber,
      boolean fresh,
      InetSocketAddress source,
      byte @Nullable [] echo,
      boolean needsVerifiedAddress,
      RandomGenerator random) {
    if (echo != null && secret != null && MessageDigest.isEqual(echo, echoFor(source, secret))) {
      if (!windowKnown) {
        context.window().refuseUpTo(sequenceNumber);
        windowKnown = true;
      }
      verifiedAddress = source;
      return null;
    }
    if (fresh && (!needsVerifiedAddress || source.equals(verifiedAddress))) {
      return null;
    }
    if (secret == null) {
      secret = new byte[SECRET_BYTES];
      random.nextBytes(secret);
    }
    return echoFor(source, secret);
  }

  /** The answer to a challenge that is still out would be challenged again. */
  synchronized void forgetChallenges() {
    secret = null;
  }

  private static byte[] echoFor(InetSocketAddress source, byte[] secret) {
    CborWriter address = new CborWriter().array(2).bytes(source.getAddress().getAddress());
    return Hkdf.derive(
        secret, new byte[0], address.integer(source.getPort()).toBytes(), ECHO_BYTES);
  }
}
