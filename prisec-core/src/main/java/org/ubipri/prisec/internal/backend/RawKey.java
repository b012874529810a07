package org.ubipri.prisec.internal.backend;

import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.Objects;
import org.ubipri.prisec.cipher.Cipher;

/**
 * An expanded key that takes the caller's nonces. <b>Hazard:</b> sealing twice with one nonce
 * reveals both plaintexts and allows forgery. Applications should use sealed data or the CoAP
 * layer, which manage nonces.
 *
 * <p>A key is safe for concurrent use, {@link #close} included. Input and output may be the same
 * range of one array, but may not overlap in any other way. Two buffers may share memory freely.
 */
public abstract class RawKey implements AutoCloseable {
  private final Cipher cipher;

  protected RawKey(Cipher cipher, byte[] key) {
    requireLength(cipher, "key", cipher.keyBytes(), key.length);
    this.cipher = cipher;
  }

  public final Cipher cipher() {
    return cipher;
  }

  /** Encrypts {@code length} bytes, and writes the ciphertext followed by the tag. */
  public final void seal(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    checkSealable(nonce, length);
    checkRanges(in, inOffset, length, out, outOffset, length + cipher.tagBytes());
    encrypt(nonce, aad, in, inOffset, length, out, outOffset);
  }

  /**
   * Verifies and decrypts {@code length} bytes of ciphertext and tag.
   *
   * @return false if the message is not authentic; the output then holds no plaintext
   */
  public final boolean open(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    requireLength(cipher, "nonce", cipher.nonceBytes(), nonce.length);
    int plainLength = length - cipher.tagBytes();
    if (plainLength < 0 || plainLength > cipher.maxMessageBytes()) {
      return false;
    }
    checkRanges(in, inOffset, length, out, outOffset, plainLength);
    return decrypt(nonce, aad, in, inOffset, plainLength, out, outOffset);
  }

  /**
   * Encrypts what remains of {@code in}, writes the ciphertext followed by the tag, and advances
   * both buffers. Native backends work on direct buffers without copying them.
   *
   * @throws BufferOverflowException if the output has too little room; nothing is then changed
   */
  @SuppressWarnings("ByteBufferBackingArray") // Offsets come from start().
  public final void seal(byte[] nonce, byte[] aad, ByteBuffer in, ByteBuffer out) {
    int length = in.remaining();
    checkSealable(nonce, length);
    int sealedLength = length + cipher.tagBytes();
    checkOutput(in, out, sealedLength);
    if (areUsableAsArrays(in, out, sealedLength)) {
      encrypt(nonce, aad, in.array(), start(in), length, out.array(), start(out));
    } else {
      encrypt(nonce, aad, in, length, out);
    }
    advance(in, out, sealedLength);
  }

  /**
   * Verifies and decrypts what remains of {@code in}, and advances both buffers.
   *
   * @return false if the message is not authentic; neither buffer has then advanced, and the output
   *     holds no plaintext
   * @throws BufferOverflowException if the output has too little room; nothing is then changed
   */
  @SuppressWarnings("ByteBufferBackingArray") // Offsets come from start().
  public final boolean open(byte[] nonce, byte[] aad, ByteBuffer in, ByteBuffer out) {
    requireLength(cipher, "nonce", cipher.nonceBytes(), nonce.length);
    int length = in.remaining() - cipher.tagBytes();
    if (length < 0 || length > cipher.maxMessageBytes()) {
      return false;
    }
    checkOutput(in, out, length);
    boolean authentic =
        areUsableAsArrays(in, out, length)
            ? decrypt(nonce, aad, in.array(), start(in), length, out.array(), start(out))
            : decrypt(nonce, aad, in, length, out);
    if (authentic) {
      advance(in, out, length);
    }
    return authentic;
  }

  /** Does the work of {@link #seal}, on arguments that have been checked. */
  protected abstract void encrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset);

  /**
   * Does the work of {@link #open}, on arguments that have been checked. {@code length} is the
   * plaintext's; the tag follows the ciphertext. On failure the output range must be zeroed.
   */
  protected abstract boolean decrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset);

  /** As for arrays, at the buffers' positions, which must not move. By default, through a copy. */
  protected void encrypt(byte[] nonce, byte[] aad, ByteBuffer in, int length, ByteBuffer out) {
    byte[] copy = new byte[length + cipher.tagBytes()];
    in.get(in.position(), copy, 0, length);
    encrypt(nonce, aad, copy, 0, length, copy, 0);
    out.put(out.position(), copy);
  }

  /** As for arrays, at the buffers' positions, which must not move. By default, through a copy. */
  protected boolean decrypt(byte[] nonce, byte[] aad, ByteBuffer in, int length, ByteBuffer out) {
    byte[] copy = new byte[length + cipher.tagBytes()];
    in.get(in.position(), copy);
    boolean authentic = decrypt(nonce, aad, copy, 0, length, copy, 0);
    out.put(out.position(), copy, 0, length);
    Arrays.fill(copy, (byte) 0);
    return authentic;
  }

  /** Wipes the key as far as the platform allows. Later use throws IllegalStateException. */
  @Override
  public abstract void close();

  /** The exception for use after {@link #close}. */
  protected final IllegalStateException closedKey() {
    return new IllegalStateException("This " + cipher + " key has been closed");
  }

  private void checkSealable(byte[] nonce, int length) {
    requireLength(cipher, "nonce", cipher.nonceBytes(), nonce.length);
    if (length > cipher.maxMessageBytes()) {
      throw new IllegalArgumentException(
          cipher + " seals at most " + cipher.maxMessageBytes() + " bytes, not " + length);
    }
  }

  private static void requireLength(Cipher cipher, String what, int expected, int actual) {
    if (actual != expected) {
      throw new IllegalArgumentException(
          cipher + " takes a " + what + " of " + expected + " bytes, not " + actual);
    }
  }

  private static void checkRanges(
      byte[] in, int inOffset, int inLength, byte[] out, int outOffset, int outLength) {
    Objects.checkFromIndexSize(inOffset, inLength, in.length);
    Objects.checkFromIndexSize(outOffset, outLength, out.length);
    if (in == out && overlapAskew(inOffset, inLength, outOffset, outLength)) {
      throw new IllegalArgumentException("Input and output overlap without starting together");
    }
  }

  private static boolean overlapAskew(int inOffset, int inLength, int outOffset, int outLength) {
    return inOffset != outOffset
        && inOffset < outOffset + outLength
        && outOffset < inOffset + inLength;
  }

  @SuppressWarnings("ReferenceEquality") // One buffer has one position, which cannot serve both.
  private static void checkOutput(ByteBuffer in, ByteBuffer out, int outLength) {
    if (in == out) {
      throw new IllegalArgumentException("To work in place, pass a duplicate() as the output");
    }
    if (out.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    if (out.remaining() < outLength) {
      throw new BufferOverflowException();
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // Offsets come from start().
  private static boolean areUsableAsArrays(ByteBuffer in, ByteBuffer out, int outLength) {
    return in.hasArray()
        && out.hasArray()
        && (in.array() != out.array()
            || !overlapAskew(start(in), in.remaining(), start(out), outLength));
  }

  private static int start(ByteBuffer buffer) {
    return buffer.arrayOffset() + buffer.position();
  }

  private static void advance(ByteBuffer in, ByteBuffer out, int written) {
    in.position(in.limit());
    out.position(out.position() + written);
  }
}
