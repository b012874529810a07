package org.ubipri.prisec.internal.jna;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.ubipri.prisec.cipher.Cipher;

/**
 * A {@code prisec_call} in native memory, with room for a small message behind it. It serves one
 * thread at a time, and holds no key or plaintext between calls.
 */
final class CallFrame {
  /** Up to here, copying a message in and out is cheaper than pinning its arrays. */
  static final int MAX_COPIED_BYTES = 3072;

  static final int MAX_COPIED_AAD_BYTES = 448;

  // The layout of prisec_call, and of what follows it.
  private static final int KEY = 0;
  private static final int AAD = 8;
  private static final int IN = 16;
  private static final int OUT = 24;
  private static final int AAD_LENGTH = 32;
  private static final int LENGTH = 36;
  private static final int OPERATION = 40;
  private static final int HOLDERS = 44;
  private static final int NONCE = 48;
  private static final int AAD_ROOM = 64;
  private static final int DATA_ROOM = AAD_ROOM + MAX_COPIED_AAD_BYTES;

  private static final int IN_IS_BUFFER = 1;
  private static final int OUT_IS_BUFFER = 2;
  private static final int CACHE_LINE = 64;
  private static final byte[] ZEROS = new byte[MAX_COPIED_BYTES];
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

  private final ByteBuffer memory;
  private final long address;

  CallFrame() {
    // A line for the tag, and one to lose at each end to alignment.
    memory =
        ByteBuffer.allocateDirect(DATA_ROOM + MAX_COPIED_BYTES + 3 * CACHE_LINE)
            .alignedSlice(CACHE_LINE)
            .order(ByteOrder.nativeOrder());
    address = Pointer.nativeValue(Native.getDirectBufferPointer(memory));
  }

  /** Expands a key, which {@link #key} then gives. JNA's own copy of an array is not wiped. */
  int newKey(int implementation, Cipher cipher, byte[] key) {
    memory.putLong(IN, address + DATA_ROOM).putInt(LENGTH, key.length).put(DATA_ROOM, key);
    try {
      return Abi.prisec_key_new(implementation, cipher.coseId(), address);
    } finally {
      wipe(key.length);
    }
  }

  long key() {
    return memory.getLong(KEY);
  }

  /** Sets out a message, of which {@code length} is the plaintext's, for one of the run methods. */
  void describe(long key, int operation, byte[] nonce, byte[] aad, int length) {
    memory.putLong(KEY, key).putInt(OPERATION, operation).putInt(LENGTH, length);
    memory.putInt(AAD_LENGTH, aad.length);
    // Every nonce has 12 bytes at least. Two words are much quicker than a call to copy them.
    memory.putLong(NONCE, (long) LONGS.get(nonce, 0)).putInt(NONCE + 8, (int) INTS.get(nonce, 8));
    for (int i = 12; i < nonce.length; i++) {
      memory.put(NONCE + i, nonce[i]);
    }
    if (aad.length <= MAX_COPIED_AAD_BYTES) {
      memory.putLong(AAD, address + AAD_ROOM).put(AAD_ROOM, aad);
    } else {
      memory.putLong(AAD, 0);
    }
  }

  /** Runs on a copy of a small message. Sealing works in place, and so leaves no plaintext. */
  int runOnCopy(byte[] in, int inOffset, int inLength, byte[] out, int outOffset, int outLength) {
    memory.putLong(IN, address + DATA_ROOM).putLong(OUT, address + DATA_ROOM);
    memory.put(DATA_ROOM, in, inOffset, inLength);
    int status = Abi.prisec_run(address);
    memory.get(DATA_ROOM, out, outOffset, outLength);
    if (outLength < inLength) {
      wipe(outLength);
    }
    return status;
  }

  /** Runs on arrays or direct buffers where they lie. */
  int runOnOriginal(byte[] aad, Object in, int inOffset, Object out, int outOffset) {
    int holders =
        (in instanceof ByteBuffer ? IN_IS_BUFFER : 0)
            | (out instanceof ByteBuffer ? OUT_IS_BUFFER : 0);
    memory.putLong(IN, inOffset).putLong(OUT, outOffset).putInt(HOLDERS, holders);
    return aad.length <= MAX_COPIED_AAD_BYTES
        ? Abi.prisec_run_java(in, out, address)
        : Abi.prisec_run_java_with_aad(aad, in, out, address);
  }

  /** The room for messages, as it is now. */
  ByteBuffer room() {
    return memory.slice(DATA_ROOM, MAX_COPIED_BYTES).asReadOnlyBuffer();
  }

  private void wipe(int length) {
    memory.put(DATA_ROOM, ZEROS, 0, length);
  }
}
