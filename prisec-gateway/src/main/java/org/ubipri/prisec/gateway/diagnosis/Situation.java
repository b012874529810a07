package org.ubipri.prisec.gateway.diagnosis;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.gateway.activity.LastContact;
import org.ubipri.prisec.gateway.context.standing.Standing;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Offer;

/**
 * All that decides one device's cipher, apart from the policy. Devices that are alike have equal
 * ones. It follows the CoAP layer's own rules, and the tests hold it to what real clients get.
 *
 * @param terms the operator's list of ciphers and profile
 * @param offer null unless the client is known to ask for grants
 */
record Situation(
    ClientKind client,
    Standing standing,
    Offer terms,
    @Nullable Offer offer,
    Cipher baseCipher,
    @Nullable Environment listener) {

  static Situation of(LoadedDevice member, Standing standing, LastContact approach) {
    Credential secret = member.device().credential();
    Offer offer = approach.offerUnder(secret);
    ClientKind client =
        offer != null
            ? ClientKind.GRANTS
            : approach.usedBaseContext(secret) ? ClientKind.STOCK : ClientKind.UNHEARD;
    return new Situation(
        client,
        standing,
        member.terms(),
        offer,
        secret.cipher(),
        client == ClientKind.UNHEARD ? null : approach.listener());
  }

  boolean isBlocked() {
    return standing.access().level() == AccessLevel.BLOCKED;
  }

  /** What the device gets. One that has not been heard is taken to ask for grants. */
  Outcome outcome(Prisec prisec) {
    return client == ClientKind.STOCK ? withBaseContext(prisec) : withGrants(prisec);
  }

  /** A device without an offer is taken to have every cipher that the operator allows it. */
  Outcome withGrants(Prisec prisec) {
    return Outcome.of(prisec, access(prisec.policy()), narrowed(prisec.policy()));
  }

  Outcome withBaseContext(Prisec prisec) {
    Policy policy = prisec.policy();
    AccessContext access = access(policy);
    if (isBlocked()) {
      return withGrants(prisec);
    }
    int floor = Math.max(policy.minKeyBits(access), standing.tighten(terms, policy).minKeyBits());
    String objection = objectionToBase(prisec, floor);
    return objection == null
        ? new Outcome(
            baseCipher, "its base cipher, which meets the floor of " + floor + " key bits", null)
        : Outcome.refused(
            "Its base cipher, %s, %s (%s; policy %s). Rotate it to another, and export it again."
                .formatted(baseCipher, objection, access, policy));
  }

  private @Nullable String objectionToBase(Prisec prisec, int floor) {
    Policy policy = prisec.policy();
    if (!policy.lists(baseCipher)) {
      return "is not in the policy";
    } else if (baseCipher.keyBits() < floor) {
      return "has a key under " + floor + " bits";
    } else if (baseCipher.tagBytes() < policy.minTagBytes()) {
      return "has a tag under " + policy.minTagBytes() + " bytes";
    }
    return Wiring.backendsOf(prisec).available(baseCipher).isEmpty()
        ? "has no constant-time backend here"
        : null;
  }

  private Offer narrowed(Policy policy) {
    Offer own = offer == null ? Offer.any() : offer;
    Offer limits = standing.tighten(terms, policy);
    Offer narrow =
        own.withCiphers(own.ciphers().stream().filter(limits.ciphers()::contains).toList())
            .withMinKeyBits(Math.max(own.minKeyBits(), limits.minKeyBits()));
    return limits.profileId().map(narrow::withProfileId).orElse(narrow);
  }

  /** A listener's environment changes the cipher only where its floor is the higher. */
  private AccessContext access(Policy policy) {
    AccessContext own = standing.access();
    if (listener == null || isBlocked()) {
      return own;
    }
    AccessContext tied = AccessContext.of(own.level(), listener);
    return policy.minKeyBits(tied) > policy.minKeyBits(own) ? tied : own;
  }
}
