package org.ubipri.prisec.gateway.diagnosis;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.TransportSuite;
import org.ubipri.prisec.coap.internal.admission.Admission;
import org.ubipri.prisec.coap.internal.admission.Ruling;
import org.ubipri.prisec.gateway.activity.Activity;
import org.ubipri.prisec.gateway.context.standing.Standing;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.listeners.dtls.DtlsSuites;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Offer;

/**
 * All that {@link Admission} needs to know of one device, apart from the policy. Devices that are
 * alike have equal ones.
 *
 * @param terms the operator's list of ciphers and profile
 * @param offer null unless the client is known to ask for grants
 * @param suite null unless it uses DTLS
 */
record Situation(
    ClientKind client,
    Standing standing,
    Offer terms,
    int acceptedKeyBits,
    @Nullable Offer offer,
    Cipher baseCipher,
    @Nullable TransportSuite suite,
    int secretBits,
    @Nullable Environment listener) {
  static Situation of(LoadedDevice device, Standing standing, Activity contact) {
    Credential credential = device.device().credential();
    Cipher cipher = credential.cipher();
    if (cipher == null) {
      TransportSuite suite = suiteOf(credential, contact);
      return new Situation(
          ClientKind.DTLS,
          standing,
          device.terms(),
          device.device().waivers().keyBits(),
          null,
          suite.cipher(),
          suite,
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
        null,
        credential.bits(),
        client == ClientKind.UNHEARD ? null : contact.listener());
  }

  /** That of its last session, under any key. One that has had none gets the strongest. */
  static TransportSuite suiteOf(Credential credential, Activity contact) {
    return DtlsSuites.namedOrStrongest(contact.cipher(), credential.bits());
  }

  /** The name of what protects its messages under a ruling, or null if that refuses it. */
  @Nullable String protectionUnder(Ruling ruling) {
    return suite != null && ruling.cipher() != null
        ? suite.name()
        : Objects.toString(ruling.cipher(), null);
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
    return suite == null
        ? admission(prisec).onCipher(baseCipher)
        : admission(prisec).onSuite(suite);
  }

  /**
   * Whether it is served only thanks to the operator's exception, or could be as a stock client.
   */
  boolean reliesOnException(Prisec prisec) {
    if (suite != null) {
      return admission(prisec).needsException(suite);
    }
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
