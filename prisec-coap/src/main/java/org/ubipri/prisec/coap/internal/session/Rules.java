package org.ubipri.prisec.coap.internal.session;

import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

/** Asks, for every message, whether a device is still enrolled and what applies to it now. */
final class Rules {

  sealed interface Standing {}

  record Denied(Verdict verdict) implements Standing {}

  /** A device that is enrolled and not Blocked. */
  record Admitted(Prisec prisec, AccessContext access, Offer terms) implements Standing {
    /** The same test as {@code equals}, whose generated form is slow for a test of each message. */
    boolean decidesAs(Admitted other) {
      return prisec.equals(other.prisec)
          && access.equals(other.access)
          && terms.equals(other.terms);
    }

    Decision select(Offer offer) {
      return prisec.selectFor(access, terms.equals(Offer.any()) ? offer : narrowed(offer));
    }

    private Offer narrowed(Offer offer) {
      Set<Cipher> common = EnumSet.noneOf(Cipher.class);
      common.addAll(offer.ciphers());
      common.retainAll(terms.ciphers());
      Offer narrow =
          offer
              .withCiphers(common)
              .withMinKeyBits(Math.max(offer.minKeyBits(), terms.minKeyBits()));
      return terms.profileId().map(narrow::withProfileId).orElse(narrow);
    }

    boolean permits(Cipher cipher) {
      return prisec.policy().permits(access, cipher) && cipher.keyBits() >= terms.minKeyBits();
    }

    Duration lifetime() {
      return prisec.policy().grantLifetime(access.environment());
    }

    int floor() {
      return Math.max(prisec.policy().minKeyBits(access), terms.minKeyBits());
    }

    Verdict refuse(Reason reason, @Nullable String detail) {
      return new Verdict.Refuse(reason, String.valueOf(detail), floor());
    }
  }

  private static final Verdict REVOKED =
      new Verdict.Unusable(Reason.REVOKED, "The device was removed or its key was rotated.");
  private static final Verdict EVICTED =
      new Verdict.Unusable(Reason.NO_ROOM, "The device had to make way in the server's memory.");
  private static final Denied BLOCKED =
      new Denied(new Verdict.Refuse(Reason.BLOCKED, "The user is Blocked here.", 0));

  private final ContextStore store;
  private final AccessResolver resolver;
  private volatile Prisec prisec;

  Rules(Prisec prisec, ContextStore store, AccessResolver resolver) {
    this.prisec = prisec;
    this.store = store;
    this.resolver = resolver;
  }

  Prisec prisec() {
    return prisec;
  }

  void use(Prisec replacement) {
    prisec = replacement;
  }

  Standing standingOf(DeviceState device, @Nullable Environment listener) {
    Verdict unusable = checkEnrolment(device);
    if (unusable != null) {
      return new Denied(unusable);
    }
    try {
      AccessContext access =
          Objects.requireNonNull(resolver.accessOf(device.name()), "it returned null");
      if (access.level() == AccessLevel.BLOCKED) {
        device.endTransfers();
        return BLOCKED;
      }
      return admit(device, access, listener);
    } catch (RuntimeException e) {
      String detail = "The access resolver failed: " + e.getMessage();
      return new Denied(new Verdict.Refuse(Reason.ACCESS_UNKNOWN, detail, 0));
    }
  }

  /** For a grant request, which a Blocked device needs on the way to its exit. */
  Standing standingForGrant(DeviceState device, @Nullable Environment listener) {
    Standing standing = standingOf(device, listener);
    return standing.equals(BLOCKED)
        ? atExit(device, path -> true, listener).map(Standing.class::cast).orElse(standing)
        : standing;
  }

  /** What applies to a Blocked device at its exit, if it has one with such a path. */
  Optional<Admitted> atExit(
      DeviceState device, Predicate<List<String>> path, @Nullable Environment listener) {
    try {
      return resolver
          .exitFor(device.name())
          .filter(exit -> exit.access().level() != AccessLevel.BLOCKED && path.test(exit.path()))
          .map(exit -> admit(device, exit.access(), listener));
    } catch (RuntimeException e) {
      return Optional.empty();
    }
  }

  private Admitted admit(DeviceState device, AccessContext access, @Nullable Environment listener) {
    Prisec current = prisec;
    return new Admitted(
        current,
        listener == null ? access : stricter(current.policy(), access, listener),
        Objects.requireNonNull(resolver.termsFor(device.name()), "it returned null"));
  }

  /** Returns null while the store still holds the enrolment that the device's keys came from. */
  @Nullable Verdict checkEnrolment(DeviceState device) {
    try {
      if (!device.isRevoked()
          && device.enrolment().equals(store.find(device.name()).orElse(null))) {
        return null;
      }
    } catch (RuntimeException e) {
      ProtectionException failure = BaseContexts.storeFailure(e);
      return new Verdict.Unusable(failure.reason(), String.valueOf(failure.getMessage()));
    }
    device.revoke();
    return device.isEvicted() ? EVICTED : REVOKED;
  }

  /** The higher floor wins, then the shorter grant, then the less private place. */
  private static AccessContext stricter(Policy policy, AccessContext own, Environment listener) {
    AccessContext other = AccessContext.of(own.level(), listener);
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
