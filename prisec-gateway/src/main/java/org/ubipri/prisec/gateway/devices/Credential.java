package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.util.Locale;
import org.ubipri.prisec.cipher.Cipher;

/** What a device proves itself with, as it is stored. The device outlives it. */
public sealed interface Credential permits OscoreCredential {
  enum State {
    /** No device has it yet. */
    NOT_EXPORTED,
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

  Cipher cipher();

  /** The secret as COSE_Encrypt0, in Base64. */
  String sealed();

  State state();

  /** When the secret was made. */
  Instant since();

  /** For a copy in memory, of which the sealed secret would be half. */
  Credential withoutSecret();

  /** Whether it is the same secret, though another key may seal it. */
  default boolean isSameAs(Credential other) {
    return identity().equals(other.identity()) && since().equals(other.since());
  }
}
