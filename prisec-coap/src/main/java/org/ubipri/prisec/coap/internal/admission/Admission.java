package org.ubipri.prisec.coap.internal.admission;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.TransportSuite;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Offer;

/**
 * The one rule for what a device may do in a place. It does no I/O and keeps no state, so a
 * listener, a queue and a preview all get the same ruling.
 *
 * @param prisec brings the policy, the profiles and the backends
 * @param access the stricter of the device's own context and its listener's
 * @param terms the server's own for the device, as {@code AccessResolver.termsFor} gives them
 * @param acceptedKeyBits the operator's exception to the floor, or 0
 * @param secretBits the length of the secret that the device's keys derive from. No cipher counts
 *     for more.
 */
public record Admission(
    Prisec prisec, AccessContext access, Offer terms, int acceptedKeyBits, int secretBits) {
  /** No exception goes lower. */
  public static final int LEAST_KEY_BITS = 128;

  /** Keys have 128, 192 or 256 bits. */
  private static final int KEY_BITS_STEP = 64;

  private static final String WAY_OUT = ", or make an exception with --accept-key-bits";

  public static final Ruling.Refused BLOCKED =
      new Ruling.Refused(Reason.BLOCKED, "The user is Blocked here.");

  /** {@code listener} is the environment that the device's listener is tied to, if any. */
  public static Admission of(
      Prisec prisec, AccessContext own, @Nullable Environment listener, Offer terms) {
    if (listener == null || own.level() == AccessLevel.BLOCKED) {
      return new Admission(prisec, own, terms, 0, Integer.MAX_VALUE);
    }
    Policy policy = prisec.policy();
    AccessContext other = AccessContext.of(own.level(), listener);
    AccessContext access = stricter(policy, own, other);
    // The context with the lower floor may be the one that demands it.
    boolean isLost =
        !policy.requiresForwardSecrecy(access)
            && (policy.requiresForwardSecrecy(own) || policy.requiresForwardSecrecy(other));
    Offer both = isLost ? terms.withForwardSecrecy(ForwardSecrecy.REQUIRED) : terms;
    return new Admission(prisec, access, both, 0, Integer.MAX_VALUE);
  }

  /** With the exception that {@code AccessResolver.acceptedKeyBitsOf} gives. */
  public Admission accepting(int keyBits) {
    return keyBits == acceptedKeyBits
        ? this
        : new Admission(prisec, access, terms, keyBits, secretBits);
  }

  public Admission withSecretBits(int bits) {
    return new Admission(prisec, access, terms, acceptedKeyBits, bits);
  }

  /** Picks the cipher of a grant. */
  public Ruling onOffer(Offer offer) {
    if (isBlocked()) {
      return BLOCKED;
    } else if (needsForwardSecrecy() && offer.forwardSecrecy() == ForwardSecrecy.NONE) {
      return lacking(
          "Its offer has no key exchange",
          "Update its client, and on a board give that an X25519 function");
    }
    int needed = Math.max(floor(), offer.minKeyBits());
    if (secretBits < needed) {
      return new Ruling.Refused(Reason.NO_COMMON_CIPHER, shortSecret(needed));
    }
    try {
      Decision decision = select(offer);
      return new Ruling.Admitted(decision.cipher(), decision.reason(), decision);
    } catch (RefusedException e) {
      return new Ruling.Refused(Reason.NO_COMMON_CIPHER, String.valueOf(e.getMessage()));
    }
  }

  /** An exception is for what would be refused, so it gives up no more bits than it must. */
  private Decision select(Offer offer) {
    int most = Math.min(usualFloor(), secretBits - secretBits % KEY_BITS_STEP);
    for (int bits = most; bits > floor(); bits -= KEY_BITS_STEP) {
      try {
        return selectAt(bits, offer);
      } catch (RefusedException tooHigh) {
        // The lowest floor's refusal is the one to report.
      }
    }
    return selectAt(floor(), offer);
  }

  private Decision selectAt(int bits, Offer offer) {
    Offer narrow = terms.equals(Offer.any()) ? offer : narrowed(offer, bits);
    return bits < usualFloor()
        ? Wiring.selectByException(prisec, access, bits, usualFloor(), narrow)
        : prisec.selectFor(access, narrow);
  }

  /** Judges a base context's cipher. */
  public Ruling onCipher(Cipher cipher) {
    if (isBlocked()) {
      return BLOCKED;
    } else if (needsForwardSecrecy()) {
      return lacking(
          "Its base context has no key exchange", "It needs a client that asks for grants");
    } else if (secretBits < floor()) {
      return new Ruling.Refused(Reason.BELOW_FLOOR, shortSecret(floor()));
    }
    String objection = objectionTo(cipher);
    return objection == null
        ? new Ruling.Admitted(cipher, "its base cipher, which " + howItMeetsTheFloor(cipher), null)
        : new Ruling.Refused(
            Reason.BELOW_FLOOR,
            "Its base cipher, %s, %s (%s; policy %s). Enrol it again with another; at a gateway, rotate it to one and export it%s."
                .formatted(cipher, objection, access, prisec.policy(), wayOut(cipher)));
  }

  /** Judges a session whose suite a handshake has fixed. */
  public Ruling onSuite(TransportSuite suite) {
    if (isBlocked()) {
      return BLOCKED;
    } else if (needsForwardSecrecy() && !suite.forwardSecret()) {
      return lacking(
          "Its suite, " + suite.name() + ", has no key exchange",
          "Have it offer only suites with ECDHE");
    }
    String objection = objectionTo(suite);
    if (objection != null) {
      return new Ruling.Refused(
          Reason.BELOW_FLOOR,
          "Its suite, %s, %s (%s; policy %s)."
              .formatted(suite.name(), objection, access, prisec.policy()));
    }
    String how = needsException(suite) ? "is accepted by an exception to" : "meets";
    return new Ruling.Admitted(
        suite.cipher(),
        "its suite, %s, which %s the floor of %d key bits"
            .formatted(suite.name(), how, usualFloor()),
        null);
  }

  public boolean needsException(TransportSuite suite) {
    return !isBlocked()
        && (suite.forwardSecret() || !needsForwardSecrecy())
        && objectionTo(suite) == null
        && suite.keyBits() < usualFloor();
  }

  private @Nullable String objectionTo(TransportSuite suite) {
    Policy policy = prisec.policy();
    if (!policy.lists(suite.cipher())) {
      return "counts as " + suite.cipher() + ", which is not in the policy";
    } else if (suite.tagBytes() < policy.minTagBytes()) {
      return "has a tag under " + policy.minTagBytes() + " bytes";
    } else if (policy.requiresConstantTime()) {
      return "runs on the JDK's AES, which is not constant-time";
    } else if (suite.keyBits() >= floor()) {
      return null;
    }
    return suite.secretBits() < floor()
        ? "counts for only the %d bits of its key, under the floor of %d. Give it a longer key, or make an exception with --accept-key-bits"
            .formatted(suite.secretBits(), floor())
        : "has a key under %d bits. Have it offer AES-256, or make an exception with --accept-key-bits"
            .formatted(floor());
  }

  private String wayOut(Cipher cipher) {
    return !permits(cipher) && accepting(LEAST_KEY_BITS).permits(cipher) ? WAY_OUT : "";
  }

  private String howItMeetsTheFloor(Cipher cipher) {
    String how = needsException(cipher) ? "is accepted by an exception to" : "meets";
    return how + " the floor of " + usualFloor() + " key bits";
  }

  /** Whether a cipher that is permitted would be refused without the operator's exception. */
  public boolean needsException(Cipher cipher) {
    return permits(cipher) && !accepting(0).permits(cipher);
  }

  /** Whether what is already under way in a cipher may finish. */
  public boolean permits(Cipher cipher) {
    Policy policy = prisec.policy();
    return !isBlocked()
        && policy.lists(cipher)
        && cipher.tagBytes() >= policy.minTagBytes()
        && Math.min(cipher.keyBits(), secretBits) >= floor();
  }

  /** No exception lifts it. */
  public boolean needsForwardSecrecy() {
    return terms.forwardSecrecy() == ForwardSecrecy.REQUIRED
        || prisec.policy().requiresForwardSecrecy(access);
  }

  private Ruling lacking(String what, String remedy) {
    return new Ruling.Refused(
        Reason.NO_FORWARD_SECRECY,
        "%s, and forward secrecy is demanded here (%s; policy %s). %s."
            .formatted(what, access, prisec.policy(), remedy));
  }

  public boolean isBlocked() {
    return access.level() == AccessLevel.BLOCKED;
  }

  /** The fewest key bits that are allowed, or 0 if the device is Blocked. */
  public int floor() {
    int usual = usualFloor();
    return acceptedKeyBits == 0
        ? usual
        : Math.min(usual, Math.max(acceptedKeyBits, LEAST_KEY_BITS));
  }

  /** The floor without the operator's exception. */
  public int usualFloor() {
    return floor(prisec.policy(), access, terms);
  }

  /** The same for a list of devices, which needs no profiles or backends. */
  public static int floor(Policy policy, AccessContext access, Offer terms) {
    return access.level() == AccessLevel.BLOCKED
        ? 0
        : Math.max(policy.minKeyBits(access), terms.minKeyBits());
  }

  public Duration grantLifetime() {
    return prisec.policy().grantLifetime(access.environment());
  }

  /** The same test as {@code equals}, whose generated form is slow for a test of each message. */
  public boolean rulesAs(Admission other) {
    return prisec.equals(other.prisec)
        && access.equals(other.access)
        && terms.equals(other.terms)
        && acceptedKeyBits == other.acceptedKeyBits
        && secretBits == other.secretBits;
  }

  private String shortSecret(int needed) {
    return "Its secret has %d bits, so no cipher counts for the %d that it needs (%s; policy %s). Give it a longer secret%s."
        .formatted(secretBits, needed, access, prisec.policy(), needed == floor() ? WAY_OUT : "");
  }

  private @Nullable String objectionTo(Cipher cipher) {
    Policy policy = prisec.policy();
    if (permits(cipher)) {
      return Wiring.backendsOf(prisec).available(cipher).isEmpty()
          ? "has no constant-time backend here"
          : null;
    } else if (!policy.lists(cipher)) {
      return "is not in the policy";
    }
    return cipher.keyBits() < floor()
        ? "has a key under " + floor() + " bits"
        : "has a tag under " + policy.minTagBytes() + " bytes";
  }

  private Offer narrowed(Offer offer, int floor) {
    Offer narrow =
        offer
            .withCiphers(offer.ciphers().stream().filter(terms.ciphers()::contains).toList())
            .withMinKeyBits(Math.max(offer.minKeyBits(), Math.min(floor, terms.minKeyBits())));
    return terms.profileId().map(narrow::withProfileId).orElse(narrow);
  }

  /** The higher floor wins, then the shorter grant, then the less private place. */
  private static AccessContext stricter(Policy policy, AccessContext own, AccessContext other) {
    Environment listener = other.environment();
    int order = Integer.compare(policy.minKeyBits(other), policy.minKeyBits(own));
    if (order == 0) {
      order = policy.grantLifetime(own.environment()).compareTo(policy.grantLifetime(listener));
    }
    if (order == 0) {
      order = listener.compareTo(own.environment());
    }
    return order > 0 ? other : own;
  }
}
