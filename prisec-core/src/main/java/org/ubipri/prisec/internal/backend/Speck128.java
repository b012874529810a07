package org.ubipri.prisec.internal.backend;

import org.bouncycastle.crypto.BlockCipher;
import org.bouncycastle.crypto.CipherParameters;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.util.Pack;
import org.ubipri.prisec.cipher.Cipher;

/**
 * SPECK with 128-bit blocks (Beaulieu et al., ePrint 2013/404), in the little-endian byte order of
 * the designers' implementation guide. It only encrypts, which is all that GCM asks.
 */
final class Speck128 implements BlockCipher {
  private long[] roundKeys = {};

  static EngineKey.Engine gcm(Cipher cipher, byte[] key) {
    return BouncyCastleEngine.gcm(new Speck128(), cipher, key);
  }

  @Override
  public void init(boolean encrypting, CipherParameters parameters) {
    if (!encrypting) {
      throw new IllegalArgumentException("This SPECK only encrypts");
    }
    byte[] key = ((KeyParameter) parameters).getKey();
    long[] schedule = new long[key.length / Long.BYTES - 1];
    Pack.littleEndianToLong(key, Long.BYTES, schedule);
    // 32, 33 or 34 rounds. The schedule is the round function with the round number as its key.
    roundKeys = new long[31 + schedule.length];
    roundKeys[0] = Pack.littleEndianToLong(key, 0);
    for (int round = 0; round < roundKeys.length - 1; round++) {
      int word = round % schedule.length;
      schedule[word] = (Long.rotateRight(schedule[word], 8) + roundKeys[round]) ^ round;
      roundKeys[round + 1] = Long.rotateLeft(roundKeys[round], 3) ^ schedule[word];
    }
  }

  @Override
  public int processBlock(byte[] in, int inOffset, byte[] out, int outOffset) {
    long y = Pack.littleEndianToLong(in, inOffset);
    long x = Pack.littleEndianToLong(in, inOffset + Long.BYTES);
    for (long roundKey : roundKeys) {
      x = (Long.rotateRight(x, 8) + y) ^ roundKey;
      y = Long.rotateLeft(y, 3) ^ x;
    }
    Pack.longToLittleEndian(y, out, outOffset);
    Pack.longToLittleEndian(x, out, outOffset + Long.BYTES);
    return getBlockSize();
  }

  @Override
  public String getAlgorithmName() {
    return "SPECK128";
  }

  @Override
  public int getBlockSize() {
    return 2 * Long.BYTES;
  }

  @Override
  public void reset() {
    // A block cipher keeps nothing between blocks.
  }
}
