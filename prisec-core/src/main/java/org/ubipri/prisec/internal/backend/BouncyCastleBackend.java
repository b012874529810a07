package org.ubipri.prisec.internal.backend;

import static org.ubipri.prisec.internal.backend.BouncyCastleEngine.gcm;

import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.engines.AsconAEAD128;
import org.bouncycastle.crypto.engines.LEAEngine;
import org.bouncycastle.crypto.engines.RC6Engine;
import org.bouncycastle.crypto.engines.TwofishEngine;
import org.bouncycastle.crypto.modes.CCMBlockCipher;
import org.bouncycastle.crypto.modes.ChaCha20Poly1305;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.Cipher.Family;

/** Ciphers from Bouncy Castle's lightweight API, which needs no provider to be registered. */
final class BouncyCastleBackend implements Backend {

  @Override
  public String name() {
    return "bouncy-castle";
  }

  @Override
  public boolean supports(Cipher cipher) {
    return cipher.family() != Family.SPECK128 && cipher.family() != Family.ACORN;
  }

  /** Its GCM multiplies by table look-up, and its AES and Twofish use tables of their own. */
  @Override
  public boolean isConstantTime(Cipher cipher) {
    return cipher.family() == Family.CHACHA20 || cipher.family() == Family.ASCON;
  }

  @Override
  public double estimatedNanos(Cipher cipher, int messageBytes) {
    return switch (cipher.family()) {
      case ASCON -> 560 + 3.8 * messageBytes;
      case CHACHA20 -> 790 + 5.4 * messageBytes;
      case AES, RC6 -> 500 + 9.7 * messageBytes;
      case LEA -> 480 + 14.2 * messageBytes;
      case TWOFISH -> 2600 + 13.1 * messageBytes;
      case AES_CCM -> 2000 + 13.9 * messageBytes;
      case SPECK128, ACORN -> Double.POSITIVE_INFINITY;
    };
  }

  @Override
  public RawKey rawKey(Cipher cipher, byte[] key) {
    return new EngineKey(cipher, key, bytes -> Engines.create(cipher, bytes));
  }

  /** A class of its own, so that Bouncy Castle's signed jar is opened only when it is needed. */
  private static final class Engines {
    static EngineKey.Engine create(Cipher cipher, byte[] key) {
      return switch (cipher.family()) {
        case AES -> gcm(AESEngine.newInstance(), cipher, key);
        case RC6 -> gcm(new RC6Engine(), cipher, key);
        case TWOFISH -> gcm(new TwofishEngine(), cipher, key);
        case LEA -> gcm(new LEAEngine(), cipher, key);
        case CHACHA20 -> new BouncyCastleEngine(new ChaCha20Poly1305(), cipher, key);
        case ASCON -> new BouncyCastleEngine(new AsconAEAD128(), cipher, key);
        case AES_CCM ->
            new BouncyCastleEngine(
                CCMBlockCipher.newInstance(AESEngine.newInstance()), cipher, key);
        case SPECK128, ACORN ->
            throw new IllegalArgumentException("Bouncy Castle has no " + cipher);
      };
    }
  }
}
