package org.ubipri.prisec.internal.backend;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;

/**
 * Makes a single-threaded {@link Engine} safe to share. One idle engine is kept; a thread that
 * finds it taken builds another rather than wait.
 */
final class EngineKey extends RawKey {

  /** A library's stateful cipher object, bound to one key. */
  interface Engine {
    void encrypt(
        byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset);

    /** May leave unverified plaintext in the output when it returns false. */
    boolean decrypt(
        byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset);
  }

  @SuppressWarnings("ArrayRecordComponent") // Scratch buffers; slots are never compared.
  private record Slot(Engine engine, byte[] lastNonce, byte[] lastSealedNonce) {
    // Engines refuse the nonce that they saw last, the JDK's ChaCha20 even to decrypt, or the one
    // that they sealed with last. A replayed packet would then fail by exception, and a forged one
    // make the genuine one fail.
    boolean mayRefuse(byte[] nonce) {
      return Arrays.equals(lastNonce, nonce) || Arrays.equals(lastSealedNonce, nonce);
    }
  }

  private final byte[] key;
  private final Function<byte[], Engine> engines;
  private final AtomicReference<@Nullable Slot> idle = new AtomicReference<>();
  private volatile boolean closed;

  /** Engines must copy the key that they are given, because closing wipes it. */
  EngineKey(Cipher cipher, byte[] key, Function<byte[], Engine> engines) {
    super(cipher, key);
    this.key = key.clone();
    this.engines = engines;
  }

  @Override
  protected void encrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    Slot slot = take(nonce);
    System.arraycopy(nonce, 0, slot.lastSealedNonce(), 0, nonce.length);
    slot.engine().encrypt(nonce, aad, in, inOffset, length, out, outOffset);
    giveBack(slot);
  }

  @Override
  protected boolean decrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    Slot slot = take(nonce);
    if (!slot.engine().decrypt(nonce, aad, in, inOffset, length, out, outOffset)) {
      // The engine is dropped too: after a failure it may hold plaintext or half a message.
      Arrays.fill(out, outOffset, outOffset + length, (byte) 0);
      return false;
    }
    giveBack(slot);
    return true;
  }

  private Slot take(byte[] nonce) {
    Slot slot = idle.getAndSet(null);
    if (slot == null || closed || slot.mayRefuse(nonce)) {
      slot = new Slot(newEngine(), new byte[nonce.length], new byte[nonce.length]);
    }
    System.arraycopy(nonce, 0, slot.lastNonce(), 0, nonce.length);
    return slot;
  }

  private void giveBack(Slot slot) {
    idle.set(slot);
    if (closed) {
      idle.set(null);
    }
  }

  private synchronized Engine newEngine() {
    if (closed) {
      throw closedKey();
    }
    return engines.apply(key);
  }

  @Override
  public synchronized void close() {
    closed = true;
    idle.set(null);
    Arrays.fill(key, (byte) 0);
  }
}
