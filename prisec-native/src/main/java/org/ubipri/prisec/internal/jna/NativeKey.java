package org.ubipri.prisec.internal.jna;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.RawKey;

/** A key in native memory. It is wiped when it is closed or, failing that, collected. */
final class NativeKey extends RawKey {
  /** The status of buffers that cannot be served where they lie. */
  private static final int NEEDS_COPY = Abi.OVERLAP;

  private final CallPool pool;
  private final Handle handle;
  private final Cleaner.Cleanable cleanable;

  NativeKey(Library library, int implementation, Cipher cipher, byte[] key) {
    super(cipher, key);
    pool = library.pool();
    int slot = pool.acquire(CallPool.NO_KEY);
    try {
      CallFrame call = pool.call(slot);
      check(call.newKey(implementation, cipher, key));
      handle = new Handle(pool, call.key());
    } finally {
      pool.release(slot);
    }
    cleanable = library.cleaner().register(this, handle);
  }

  @Override
  protected void encrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    check(run(Abi.SEAL, nonce, aad, in, inOffset, length, out, outOffset));
  }

  @Override
  protected boolean decrypt(
      byte[] nonce, byte[] aad, byte[] in, int inOffset, int length, byte[] out, int outOffset) {
    return isAuthentic(run(Abi.OPEN, nonce, aad, in, inOffset, length, out, outOffset));
  }

  @Override
  protected void encrypt(byte[] nonce, byte[] aad, ByteBuffer in, int length, ByteBuffer out) {
    int status = runOnBuffers(Abi.SEAL, nonce, aad, in, length, out);
    if (status == NEEDS_COPY) {
      super.encrypt(nonce, aad, in, length, out);
    } else {
      check(status);
    }
  }

  @Override
  protected boolean decrypt(byte[] nonce, byte[] aad, ByteBuffer in, int length, ByteBuffer out) {
    int status = runOnBuffers(Abi.OPEN, nonce, aad, in, length, out);
    return status == NEEDS_COPY ? super.decrypt(nonce, aad, in, length, out) : isAuthentic(status);
  }

  /** Waits for calls that are under way. */
  @Override
  public void close() {
    cleanable.clean();
  }

  /** The name of the native code that serves this open key, as that code gives it. */
  String implementation() {
    return Abi.prisec_key_implementation(handle.address);
  }

  long address() {
    return handle.address;
  }

  private int runOnBuffers(
      int operation, byte[] nonce, byte[] aad, ByteBuffer in, int length, ByteBuffer out) {
    // A read-only heap buffer hides its array, and two heap buffers come here only if they overlap.
    if (!in.isDirect() && !(in.hasArray() && out.isDirect())) {
      return NEEDS_COPY;
    }
    return run(operation, nonce, aad, holder(in), start(in), length, holder(out), start(out));
  }

  private int run(
      int operation,
      byte[] nonce,
      byte[] aad,
      Object in,
      int inOffset,
      int length,
      Object out,
      int outOffset) {
    int slot = pool.acquire(handle.address);
    try {
      if (handle.closed) {
        throw closedKey();
      }
      CallFrame call = pool.call(slot);
      call.describe(handle.address, operation, nonce, aad, length);
      if (length <= CallFrame.MAX_COPIED_BYTES
          && aad.length <= CallFrame.MAX_COPIED_AAD_BYTES
          && in instanceof byte[] inArray
          && out instanceof byte[] outArray) {
        int sealedLength = length + cipher().tagBytes();
        return operation == Abi.SEAL
            ? call.runOnCopy(inArray, inOffset, length, outArray, outOffset, sealedLength)
            : call.runOnCopy(inArray, inOffset, sealedLength, outArray, outOffset, length);
      }
      return call.runOnOriginal(aad, in, inOffset, out, outOffset);
    } finally {
      pool.release(slot);
      Reference.reachabilityFence(this);
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // Offsets come from start().
  private static Object holder(ByteBuffer buffer) {
    return buffer.isDirect() ? buffer : buffer.array();
  }

  private static int start(ByteBuffer buffer) {
    return buffer.position() + (buffer.isDirect() ? 0 : buffer.arrayOffset());
  }

  private boolean isAuthentic(int status) {
    if (status == Abi.FORGED) {
      return false;
    }
    check(status);
    return true;
  }

  private void check(int status) {
    if (status == Abi.NO_MEMORY) {
      throw new UnavailableException("There is no native memory left for " + cipher() + ".");
    }
    if (status != Abi.OK) {
      throw new IllegalStateException("Native " + cipher() + " failed with status " + status);
    }
  }

  /** What the cleaner holds. It runs once, and must not refer to the key object. */
  private static final class Handle implements Runnable {
    private final CallPool pool;
    private final long address;
    private volatile boolean closed;

    Handle(CallPool pool, long address) {
      this.pool = pool;
      this.address = address;
    }

    @Override
    public void run() {
      closed = true;
      pool.awaitUnused(address);
      Abi.prisec_key_free(address);
    }
  }
}
