package org.ubipri.prisec.bench.internal.measure;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.ubipri.prisec.bench.internal.timing.Trial;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.backend.RawKey;

/**
 * A sender and a receiver under one throwaway key. They work as CoAP's two ends do: each message
 * has a new nonce, and as much associated data as OSCORE's.
 */
final class Link implements AutoCloseable {
  static final int AAD_BYTES = 25;

  private final Contender contender;
  private final byte[] key;
  private final byte[] aad = new byte[AAD_BYTES];
  private final ByteBuffer[] nonces;
  private final RawKey sender;
  private final RawKey receiver;
  private long counter;

  Link(Contender contender) {
    Cipher cipher = contender.cipher();
    this.contender = contender;
    this.key = new byte[cipher.keyBytes()];
    new Random(cipher.coseId()).nextBytes(key);
    this.nonces =
        new ByteBuffer[] {
          ByteBuffer.allocate(cipher.nonceBytes()), ByteBuffer.allocate(cipher.nonceBytes())
        };
    this.sender = contender.backend().rawKey(cipher, key);
    this.receiver = contender.backend().rawKey(cipher, key);
  }

  /** Has two parts: encrypting, and decrypting. */
  Trial roundTrip(Buffers buffers) {
    return (times, watch) -> {
      watch.start();
      seal(buffers, times);
      watch.lap();
      Arrays.fill(buffers.opened, (byte) 0);
      watch.start();
      boolean authentic = open(buffers, times);
      watch.lap();
      if (!authentic || !Arrays.equals(buffers.plain, buffers.opened)) {
        throw contender.failedRoundTrip(buffers.plain.length);
      }
    };
  }

  /**
   * Has two parts: a message under a new key, and one under a key in use. Some backends expand a
   * key only for its first message, so the set-up is the difference.
   */
  Trial keySetup(Buffers buffers) {
    return (times, watch) -> {
      watch.start();
      for (int i = 0; i < times; i++) {
        try (RawKey fresh = contender.backend().rawKey(contender.cipher(), key)) {
          seal(fresh, buffers, 0);
        }
      }
      watch.lap();
      watch.start();
      seal(buffers, times);
      watch.lap();
    };
  }

  private void seal(Buffers buffers, int times) {
    for (int i = 0; i < times; i++) {
      seal(sender, buffers, i & 1);
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // The nonces are allocated here.
  private void seal(RawKey with, Buffers buffers, int slot) {
    byte[] nonce = nonces[slot].putLong(0, ++counter).array();
    with.seal(nonce, aad, buffers.plain, 0, buffers.plain.length, buffers.sealed[slot], 0);
  }

  /** Takes two messages in turn, since Java's engines start afresh when a nonce comes twice. */
  @SuppressWarnings("ByteBufferBackingArray") // The nonces are allocated here.
  private boolean open(Buffers buffers, int times) {
    int length = buffers.plain.length + contender.cipher().tagBytes();
    boolean authentic = true;
    for (int i = 0; i < times; i++) {
      int slot = i & 1;
      authentic &=
          receiver.open(
              nonces[slot].array(), aad, buffers.sealed[slot], 0, length, buffers.opened, 0);
    }
    return authentic;
  }

  @Override
  public void close() {
    sender.close();
    receiver.close();
  }
}
