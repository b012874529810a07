package org.ubipri.prisec.internal.backend;

import org.bouncycastle.crypto.BlockCipher;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.modes.AEADCipher;
import org.bouncycastle.crypto.modes.GCMBlockCipher;
import org.bouncycastle.crypto.params.AEADParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;

/** Drives one of Bouncy Castle's lightweight AEAD objects. */
final class BouncyCastleEngine implements EngineKey.Engine {
  private final AEADCipher aead;
  private final int tagBytes;
  private @Nullable KeyParameter key;

  BouncyCastleEngine(AEADCipher aead, Cipher cipher, byte[] key) {
    this.aead = aead;
    this.tagBytes = cipher.tagBytes();
    this.key = new KeyParameter(key);
  }

  static BouncyCastleEngine gcm(BlockCipher blockCipher, Cipher cipher, byte[] key) {
    return new BouncyCastleEngine(GCMBlockCipher.newInstance(blockCipher), cipher, key);
  }

  @Override
  public void encrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    start(true, nonce, aad);
    try {
      finish(in, inOffset, length, out, outOffset);
    } catch (InvalidCipherTextException e) {
      throw new IllegalStateException("Bouncy Castle could not encrypt", e);
    }
  }

  @Override
  public boolean decrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    start(false, nonce, aad);
    try {
      finish(in, inOffset, length + tagBytes, out, outOffset);
      return true;
    } catch (InvalidCipherTextException e) {
      return false;
    }
  }

  private void start(boolean encrypting, byte[] nonce, byte[] aad) {
    aead.init(encrypting, new AEADParameters(key, tagBytes * Byte.SIZE, nonce, aad));
    if (aead instanceof GCMBlockCipher) {
      // Given no key, GCM keeps its key schedule and multiplication table.
      key = null;
    }
  }

  private void finish(byte[] in, int inOffset, int length, byte[] out, int outOffset)
      throws InvalidCipherTextException {
    int written = aead.processBytes(in, inOffset, length, out, outOffset);
    aead.doFinal(out, outOffset + written);
  }
}
