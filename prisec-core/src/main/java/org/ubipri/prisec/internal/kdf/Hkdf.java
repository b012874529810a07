package org.ubipri.prisec.internal.kdf;

import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.util.Arrays;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * HKDF-SHA-256 (RFC 5869) for outputs of one block. It is built on the JDK's HMAC because opening
 * Bouncy Castle's signed jar would add to the start of every process.
 */
public final class Hkdf {
  private static final String HMAC = "HmacSHA256";
  private static final int HASH_BYTES = 32;

  private static final SecretKeySpec NO_SALT = new SecretKeySpec(new byte[HASH_BYTES], HMAC);

  /** Finding one takes longer than a derivation, which a server needs for most requests. */
  private static final ThreadLocal<Mac> MACS = ThreadLocal.withInitial(Hkdf::newMac);

  private Hkdf() {}

  private static Mac newMac() {
    try {
      return Mac.getInstance(HMAC);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java runtime must have " + HMAC, e);
    }
  }

  /** Extracts and expands. An empty salt means none. */
  public static byte[] derive(byte[] secret, byte[] salt, byte[] info, int length) {
    if (length > HASH_BYTES) {
      throw new IllegalArgumentException("At most " + HASH_BYTES + " bytes, not " + length);
    }
    try {
      Mac mac = MACS.get();
      mac.init(salt.length == 0 ? NO_SALT : new SecretKeySpec(salt, HMAC));
      byte[] pseudorandomKey = mac.doFinal(secret);
      mac.init(new SecretKeySpec(pseudorandomKey, HMAC));
      mac.update(info);
      byte[] block = mac.doFinal(new byte[] {1});
      byte[] output = Arrays.copyOf(block, length);
      // Or the thread would keep the key.
      mac.init(NO_SALT);
      Arrays.fill(pseudorandomKey, (byte) 0);
      Arrays.fill(block, (byte) 0);
      return output;
    } catch (InvalidKeyException e) {
      throw new IllegalStateException("HMAC takes a key of any length", e);
    }
  }
}
