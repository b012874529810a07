package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.gateway.devices.own.OwnKeys;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.internal.text.Text;

/** What a device proves itself with, as it is stored. The device outlives it. */
public sealed interface Credential permits OscoreCredential, PskCredential {
  enum State {
    /** No device has it yet. */
    NOT_EXPORTED,
    /** The device has it, from an export or as its own. */
    EXPORTED,
    /** Nobody knows which sequence numbers it has used, so it may never be used again. */
    UNSAFE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** What the device calls itself on the wire. It outlives rotation, so an old holder is named. */
  String identity();

  /** What it is looked up by. No two devices have the same. */
  String handle();

  /** That of its base context. Null for DTLS, whose handshake picks one. */
  @Nullable Cipher cipher();

  /** The length of the secret. No cipher counts for more. */
  int bits();

  /** Whether the device brought its keys, so that no export can give it others unasked. */
  boolean isOwn();

  /** The secret as COSE_Encrypt0, in Base64. */
  String sealed();

  State state();

  /** When the secret was made or taken in. It rises with each new one, and so is its generation. */
  Instant since();

  /** For a copy in memory, of which the sealed secret would be half. */
  default Credential withoutSecret() {
    return withSealed("");
  }

  Credential withSealed(String value);

  /** What was sealed, for a change of keyring. Throws {@code UnavailableException}. */
  default byte[] unseal(Vault vault, String device) {
    return vault.open(
        () -> Base64.getDecoder().decode(sealed()),
        place(device),
        () -> "The secret of " + Text.quote(device));
  }

  default Credential sealing(byte[] secret, Vault vault, String device) {
    return withSealed(Base64.getEncoder().encodeToString(vault.seal(secret, place(device))));
  }

  /** What the seal binds the secret to. */
  String place(String device);

  /** The same identity with a secret that nobody has, so that an old holder is still named. */
  Credential revoked(Vault vault, String device, Instant time);

  /** {@code time} is its generation. */
  static Credential sealOwn(OwnKeys keys, Vault vault, String device, Instant time) {
    return keys instanceof OwnKeys.Oscore oscore
        ? OscoreCredential.sealOwn(vault, device, oscore, State.EXPORTED, time)
        : PskCredential.seal(vault, device, (OwnKeys.Psk) keys, State.EXPORTED, time);
  }

  /** Whether it is the same secret, though another key may seal it. */
  default boolean isSameAs(Credential other) {
    return handle().equals(other.handle()) && since().equals(other.since());
  }
}
