package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.util.Locale;
import org.ubipri.prisec.cipher.Cipher;

/**
 * A device's base context as it is stored.
 *
 * @param senderId in hexadecimal; it outlives rotation, so that an old holder is still named
 * @param sealed the master secret as COSE_Encrypt0, in Base64
 * @param since when the secret was made
 */
public record Credential(
    Cipher cipher, String senderId, String sealed, State state, Instant since) {
  public enum State {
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

  /** Whether it is the same secret, though another key may seal it. */
  public boolean isSameAs(Credential other) {
    return senderId.equals(other.senderId) && since.equals(other.since);
  }

  @Override
  public String toString() {
    return "Secret[" + cipher + ", " + state + "]";
  }
}
