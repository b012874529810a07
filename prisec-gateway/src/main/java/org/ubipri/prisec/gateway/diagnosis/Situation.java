package org.ubipri.prisec.gateway.diagnosis;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.gateway.activity.Activity;
import org.ubipri.prisec.gateway.context.standing.Standing;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Offer;

/**
 * All that {@link Admission} needs to know of one device, apart from the policy. Devices that are
 * alike have equal ones.
 *
 * @param terms the operator's list of ciphers and profile
 * @param offer null unless the client is known to ask for grants
 * @param baseCipher for DTLS, the strongest that a handshake can pick
 */
record Situation(
    ClientKind client,
    Standing standing,
    Offer terms,
    int acceptedKeyBits,
    @Nullable Offer offer,
    Cipher baseCipher,
    int secretBits,
    @Nullable Environment listener) {
  static Situation of(LoadedDevice device, Standing standing, Activity contact) {
    Credential credential = device.device().credential();
    Cipher cipher = credential.cipher();
    if (cipher == null) {
      return new Situation(
          ClientKind.DTLS,
          standing,
          device.terms(),
          device.device().waivers().keyBits(),
          null,
          Cipher.AES_256_GCM,
          credential.bits(),
          contact.listener());
    }
    Offer offer = contact.offerSince(credential.since());
    ClientKind client =
        offer != null
            ? ClientKind.GRANTS
            : contact.usedBaseContext(credential.since(), cipher)
                ? ClientKind.STOCK
                : ClientKind.UNHEARD;
    return new Situation(
        client,
        standing,
        device.terms(),
        device.device().waivers().keyBits(),
        offer,
        cipher,
        credential.bits(),
        client == ClientKind.UNHEARD ? null : contact.listener());
  }

  boolean isBlocked() {
    return standing.access().level() == AccessLevel.BLOCKED;
  }

  /** What the device gets. One that has not been heard is taken to ask for grants. */
  Ruling ruling(Prisec prisec) {
    return client == ClientKind.STOCK || client == ClientKind.DTLS
        ? withBaseContext(prisec)
        : withGrants(prisec);
  }

  /** A device without an offer is taken to have every cipher that the operator allows it. */
  Ruling withGrants(Prisec prisec) {
    return admission(prisec).onOffer(offer == null ? Offer.any() : offer);
  }

  Ruling withBaseContext(Prisec prisec) {
    return admission(prisec).onCipher(baseCipher);
  }

  /**
   * Whether it is served only thanks to the operator's exception, or could be as a stock client.
   */
  boolean reliesOnException(Prisec prisec) {
    Cipher cipher = ruling(prisec).cipher();
    Admission admission = admission(prisec);
    return (cipher != null && admission.needsException(cipher))
        || (client == ClientKind.UNHEARD && admission.needsException(baseCipher));
  }

  private Admission admission(Prisec prisec) {
    return Admission.of(
            prisec, standing.access(), listener, standing.tighten(terms, prisec.policy()))
        .accepting(acceptedKeyBits)
        .withSecretBits(secretBits);
  }
}
