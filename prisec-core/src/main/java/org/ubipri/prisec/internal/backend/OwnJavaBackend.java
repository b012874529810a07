package org.ubipri.prisec.internal.backend;

import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.Cipher.Family;

/** The ciphers that neither the JDK nor Bouncy Castle has. */
final class OwnJavaBackend implements Backend {

  @Override
  public String name() {
    return "java";
  }

  @Override
  public boolean supports(Cipher cipher) {
    return cipher.family() == Family.SPECK128 || cipher.family() == Family.ACORN;
  }

  /** SPECK runs inside Bouncy Castle's GCM, which multiplies by table look-up. */
  @Override
  public boolean isConstantTime(Cipher cipher) {
    return cipher.family() == Family.ACORN;
  }

  @Override
  public double estimatedNanos(Cipher cipher, int messageBytes) {
    return cipher.family() == Family.ACORN ? 2100 + 4.4 * messageBytes : 390 + 6.6 * messageBytes;
  }

  @Override
  public RawKey rawKey(Cipher cipher, byte[] key) {
    return switch (cipher.family()) {
      case SPECK128 -> new EngineKey(cipher, key, bytes -> Speck128.gcm(cipher, bytes));
      case ACORN -> new EngineKey(cipher, key, Acorn128::new);
      default -> throw new IllegalArgumentException("Backend " + name() + " has no " + cipher);
    };
  }
}
