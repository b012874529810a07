package org.ubipri.prisec.internal.backend;

import static org.bouncycastle.util.Arrays.constantTimeAreEqual;

import org.bouncycastle.util.Pack;

/**
 * ACORN-128 version 3 (Hongjun Wu, CAESAR, 2016).
 *
 * <p>The 293-bit state is six shift registers and a four-bit buffer, each held here in a word named
 * for the index of its first bit. Every tap lies at least 32 bits before its register's end, so up
 * to 32 of the specification's steps run at once.
 */
final class Acorn128 implements EngineKey.Engine {
  private static final int TAG_BYTES = 16;
  private static final int WORDS_PER_128_BITS = 4;

  /** Values of the control bits ca and cb, spread over a word. */
  private static final int ON = -1;

  private static final int OFF = 0;

  private final int[] key = new int[WORDS_PER_128_BITS];
  private long s0;
  private long s61;
  private long s107;
  private long s154;
  private long s193;
  private long s230;
  private long s289;

  Acorn128(byte[] key) {
    Pack.littleEndianToInt(key, 0, this.key);
  }

  @Override
  public void encrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    start(nonce, aad);
    crypt(OFF, in, inOffset, length, out, outOffset);
    finish(out, outOffset + length);
  }

  @Override
  public boolean decrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    start(nonce, aad);
    // The state absorbs plaintext, which is ciphertext XOR keystream: just what cb feeds back.
    crypt(ON, in, inOffset, length, out, outOffset);
    byte[] tag = new byte[TAG_BYTES];
    finish(tag, 0);
    return constantTimeAreEqual(TAG_BYTES, tag, 0, in, inOffset + length);
  }

  private void start(byte[] nonce, byte[] aad) {
    s0 = s61 = s107 = s154 = s193 = s230 = s289 = 0;
    for (int word : key) {
      step(32, word, ON, ON);
    }
    for (int i = 0; i < nonce.length; i += Integer.BYTES) {
      step(32, Pack.littleEndianToInt(nonce, i), ON, ON);
    }
    for (int i = 0; i < 1536 / 32; i++) {
      step(32, key[i % WORDS_PER_128_BITS] ^ (i == 0 ? 1 : 0), ON, ON);
    }
    for (byte value : aad) {
      step(8, value, ON, ON);
    }
    pad(ON);
  }

  private void crypt(int cb, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    int i = 0;
    for (; i <= length - Integer.BYTES; i += Integer.BYTES) {
      int word = Pack.littleEndianToInt(in, inOffset + i);
      Pack.intToLittleEndian(word ^ step(32, word, ON, cb), out, outOffset + i);
    }
    for (; i < length; i++) {
      byte value = in[inOffset + i];
      out[outOffset + i] = (byte) (value ^ step(8, value, ON, cb));
    }
    pad(OFF);
  }

  /** A one and 255 zeros end the associated data and the message; ca is on for the first half. */
  private void pad(int cb) {
    for (int i = 0; i < 2 * WORDS_PER_128_BITS; i++) {
      step(32, i == 0 ? 1 : 0, i < WORDS_PER_128_BITS ? ON : OFF, cb);
    }
  }

  /** The tag is the last 128 keystream bits of 768 further steps. */
  private void finish(byte[] out, int offset) {
    for (int i = 0; i < (768 - 128) / 32; i++) {
      step(32, 0, ON, ON);
    }
    for (int i = 0; i < TAG_BYTES; i += Integer.BYTES) {
      Pack.intToLittleEndian(step(32, 0, ON, ON), out, offset + i);
    }
  }

  /** Absorbs the low {@code bits} bits of the input, and returns as many bits of keystream. */
  private int step(int bits, int input, int ca, int cb) {
    long mask = (1L << bits) - 1;
    long s12 = s0 >>> 12;
    long s23 = s0 >>> 23;
    long s66 = s61 >>> 5;
    long s111 = s107 >>> 4;
    long s160 = s154 >>> 6;
    long s196 = s193 >>> 3;
    long s235 = s230 >>> 5;
    long s244 = s230 >>> 14;

    s289 ^= (s235 ^ s230) & mask;
    s230 ^= (s196 ^ s193) & mask;
    s193 ^= (s160 ^ s154) & mask;
    s154 ^= (s111 ^ s107) & mask;
    s107 ^= (s66 ^ s61) & mask;
    s61 ^= (s23 ^ s0) & mask;

    long keystream = s12 ^ s154 ^ majority(s235, s61, s193) ^ choose(s230, s111, s66);
    long feedback = s0 ^ ~s107 ^ majority(s244, s23, s160) ^ (ca & s196) ^ (cb & keystream);
    s289 ^= ((feedback ^ input) & mask) << 4;

    s0 = (s0 >>> bits) | ((s61 & mask) << (61 - bits));
    s61 = (s61 >>> bits) | ((s107 & mask) << (46 - bits));
    s107 = (s107 >>> bits) | ((s154 & mask) << (47 - bits));
    s154 = (s154 >>> bits) | ((s193 & mask) << (39 - bits));
    s193 = (s193 >>> bits) | ((s230 & mask) << (37 - bits));
    s230 = (s230 >>> bits) | ((s289 & mask) << (59 - bits));
    s289 >>>= bits;
    return (int) keystream;
  }

  private static long majority(long x, long y, long z) {
    return (x & y) ^ (x & z) ^ (y & z);
  }

  private static long choose(long x, long y, long z) {
    return (x & y) ^ (~x & z);
  }
}
