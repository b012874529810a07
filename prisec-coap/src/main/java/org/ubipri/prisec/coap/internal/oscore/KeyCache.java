package org.ubipri.prisec.coap.internal.oscore;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/**
 * Bounds how many keys are expanded at once. A key schedule with its tables takes kilobytes, so an
 * idle context keeps only its key bytes. The oldest expansion makes way; a busy key merely expands
 * again, once for each turn of the ring.
 */
public final class KeyCache {
  private static final int CAPACITY = 4096;

  private final AtomicReferenceArray<@Nullable SessionKey> ring =
      new AtomicReferenceArray<>(CAPACITY);
  private final AtomicInteger turn = new AtomicInteger();
  private volatile Backends backends;

  public KeyCache(Backends backends) {
    this.backends = backends;
  }

  /** Moves every key to other backends, as when a new policy demands constant-time ones. */
  public void use(Backends replacement) {
    backends = replacement;
    clear();
  }

  /** Wipes every expanded key. */
  public void clear() {
    for (int slot = 0; slot < CAPACITY; slot++) {
      replace(slot, null);
    }
  }

  RawKey expand(Cipher cipher, byte[] key) {
    try {
      return backends.rawKey(cipher, key);
    } catch (UnavailableException e) {
      throw new ProtectionException(Reason.NO_BACKEND, String.valueOf(e.getMessage()), e);
    }
  }

  /** Call it without holding the key's lock, since it takes the lock of the key that makes way. */
  void admit(SessionKey key) {
    replace(Math.floorMod(turn.getAndIncrement(), CAPACITY), key);
  }

  private void replace(int slot, @Nullable SessionKey key) {
    SessionKey evicted = ring.getAndSet(slot, key);
    if (evicted != null) {
      evicted.shrink();
    }
  }
}
