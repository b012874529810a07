package org.ubipri.prisec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.ubipri.prisec.error.CannotOpenException.Reason.UNKNOWN_KEY;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.CannotOpenException;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;
import org.ubipri.prisec.internal.cose.Encrypt0;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.internal.text.Text;

/**
 * The expanded keys of the current keyring, and their nonces. Anyone can write a header that names
 * any key and cipher, so the cache has a fixed number of slots, and a newcomer takes its slot over.
 * A key that leaves is not closed, since a thread may be using it; it goes when it is collected.
 */
final class ContentKeys {
  static final int SLOTS = 256;
  private static final int CIPHERS = Cipher.values().length;

  /** The key of one cipher under one root key. Its number is unique within the keyring. */
  record ContentKey(int number, RawKey raw, Encrypt0 format) {}

  private final Supplier<Keyring> keyring;
  private final Supplier<Backends> backends;

  /** The default draws on the system, where the faster SHA1PRNG is seeded once and never again. */
  private final Lazy<SecureRandom> random = new Lazy<>(SecureRandom::new);

  private volatile @Nullable Cache cache;

  ContentKeys(Supplier<Keyring> keyring, Supplier<Backends> backends) {
    this.keyring = keyring;
    this.backends = backends;
  }

  ContentKey sealing(Cipher cipher) {
    return currentCache().get(0, cipher);
  }

  ContentKey opening(byte[] keyId, Cipher cipher) {
    Cache current = currentCache();
    Integer index = current.indexById.get(ByteBuffer.wrap(keyId));
    if (index == null) {
      throw new CannotOpenException(
          UNKNOWN_KEY,
          "The data names the key "
              + Text.quote(new String(keyId, UTF_8))
              + ", which is not in this keyring. It was retired, or is another keyring's.");
    }
    return current.get(index, cipher);
  }

  byte[] newNonce(Cipher cipher) {
    byte[] nonce = new byte[cipher.nonceBytes()];
    random.get().nextBytes(nonce);
    return nonce;
  }

  @SuppressWarnings("ReferenceEquality") // A keyring is immutable, so a change is a new instance.
  private Cache currentCache() {
    Keyring wanted = keyring.get();
    Cache known = cache;
    if (known == null || known.keyring != wanted) {
      known = new Cache(wanted);
      cache = known;
    }
    return known;
  }

  private final class Cache {
    private final Keyring keyring;
    private final Map<ByteBuffer, Integer> indexById = new HashMap<>();
    private final AtomicReferenceArray<@Nullable ContentKey> slots =
        new AtomicReferenceArray<>(SLOTS);

    Cache(Keyring keyring) {
      this.keyring = keyring;
      for (RootKey key : keyring.keys) {
        indexById.put(ByteBuffer.wrap(key.idBytes()), indexById.size());
      }
    }

    @SuppressWarnings("EnumOrdinal") // Only spreads keys over slots; it is never stored.
    ContentKey get(int keyIndex, Cipher cipher) {
      int number = keyIndex * CIPHERS + cipher.ordinal();
      ContentKey found = slots.get(number % SLOTS);
      if (found == null || found.number() != number) {
        found = derive(number, keyring.keys.get(keyIndex), cipher);
        slots.set(number % SLOTS, found);
      }
      return found;
    }

    private ContentKey derive(int number, RootKey root, Cipher cipher) {
      byte[] bytes = root.contentKey(cipher);
      try {
        RawKey raw = backends.get().rawKey(cipher, bytes);
        return new ContentKey(number, raw, new Encrypt0(root.idBytes(), cipher));
      } finally {
        Arrays.fill(bytes, (byte) 0);
      }
    }
  }
}
