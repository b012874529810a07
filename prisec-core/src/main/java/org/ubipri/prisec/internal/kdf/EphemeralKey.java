package org.ubipri.prisec.internal.kdf;

import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.bouncycastle.math.ec.rfc7748.X25519;
import org.jspecify.annotations.Nullable;

/**
 * An X25519 key (RFC 7748) for one exchange. It is Bouncy Castle's, since the JDK's key objects
 * cannot be erased.
 */
public final class EphemeralKey {
  public static final int BYTES = X25519.POINT_SIZE;

  private final byte[] privateKey = new byte[X25519.SCALAR_SIZE];
  private final byte[] point = new byte[BYTES];
  private boolean erased;

  public EphemeralKey(RandomGenerator random) {
    random.nextBytes(privateKey);
    X25519.generatePublicKey(privateKey, 0, point, 0);
  }

  public byte[] publicKey() {
    return point.clone();
  }

  /**
   * Erases the private key, and returns the shared result, which the caller must erase.
   *
   * @return null if the peer's key has low order, so that anyone would know the result
   * @throws IllegalStateException if this key has been used or erased
   */
  public synchronized byte @Nullable [] agree(byte[] peer) {
    if (erased) {
      throw new IllegalStateException("This key has been erased");
    }
    byte[] shared = new byte[BYTES];
    try {
      return X25519.calculateAgreement(privateKey, 0, peer, 0, shared, 0) ? shared : null;
    } finally {
      erase();
    }
  }

  public synchronized void erase() {
    erased = true;
    Arrays.fill(privateKey, (byte) 0);
  }
}
