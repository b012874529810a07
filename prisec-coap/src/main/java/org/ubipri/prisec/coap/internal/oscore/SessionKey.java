package org.ubipri.prisec.coap.internal.oscore;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.internal.backend.RawKey;

/** The key for one direction of a context. It counts its uses, and expands only when needed. */
final class SessionKey {
  private final Cipher cipher;
  private final byte[] key;
  private final long sealLimit;
  private final KeyCache cache;
  private @Nullable RawKey expanded;
  private boolean erased;
  private volatile long messages;

  SessionKey(Cipher cipher, byte[] key, long sealLimit, KeyCache cache) {
    this.cipher = cipher;
    this.key = key;
    this.sealLimit = sealLimit;
    this.cache = cache;
  }

  /** Encrypts in place. The buffer ends with room for the tag. */
  void seal(byte[] nonce, byte[] aad, byte[] buffer) {
    while (true) {
      synchronized (this) {
        if (messages >= sealLimit) {
          throw new ProtectionException(
              Reason.KEY_EXHAUSTED, "The grant has protected its " + sealLimit + " messages.");
        }
        if (expanded != null) {
          messages++;
          expanded.seal(nonce, aad, buffer, 0, buffer.length - cipher.tagBytes(), buffer, 0);
          return;
        }
      }
      expand();
    }
  }

  /** Returns the plaintext, or null if the message is not authentic. */
  byte @Nullable [] open(byte[] nonce, byte[] aad, byte[] ciphertext) {
    // A plaintext holds at least its code.
    if (ciphertext.length <= cipher.tagBytes()) {
      return null;
    }
    byte[] plaintext = new byte[ciphertext.length - cipher.tagBytes()];
    while (true) {
      synchronized (this) {
        if (expanded != null) {
          boolean authentic =
              expanded.open(nonce, aad, ciphertext, 0, ciphertext.length, plaintext, 0);
          return authentic ? plaintext : null;
        }
      }
      expand();
    }
  }

  long sealed() {
    return messages;
  }

  synchronized void shrink() {
    if (expanded != null) {
      expanded.close();
      expanded = null;
    }
  }

  synchronized void erase() {
    erased = true;
    shrink();
    Arrays.fill(key, (byte) 0);
  }

  private void expand() {
    synchronized (this) {
      if (expanded != null) {
        return;
      }
      if (erased) {
        throw new ProtectionException(Reason.UNKNOWN_CONTEXT, "The grant has ended.");
      }
      expanded = cache.expand(cipher, key);
    }
    cache.admit(this);
  }
}
