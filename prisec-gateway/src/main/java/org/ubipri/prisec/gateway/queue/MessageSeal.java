package org.ubipri.prisec.gateway.queue;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.internal.cbor.CborWriter;

/**
 * Seals messages in AES-256-GCM under a random key, which each of them carries, sealed by the
 * keyring. A busy queue would use up one of the keyring's own keys, at 2³² messages, within days.
 * Not for several threads.
 */
final class MessageSeal {
  private static final String KEY_PLACE = "prisec-gateway-queue-key-1";
  private static final int KEY_BYTES = 32;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BYTES = 16;
  private static final int MESSAGES_PER_KEY = 1 << 24;

  private final SecureRandom random = new SecureRandom();
  private final Cipher cipher = newCipher();
  private final Vault vault;
  private byte[] key = {};
  private byte[] sealedKey = {};
  private int left;

  MessageSeal(Vault vault) {
    this.vault = vault;
  }

  /** The id of the keyring's key that opens what this seals. */
  String sealedUnder() {
    return vault.sealingKey();
  }

  /** Gives the sealed key's length, the sealed key, a nonce and the ciphertext. */
  byte[] seal(Lane lane, byte[] message) {
    if (left == 0) {
      key = randomBytes(KEY_BYTES);
      sealedKey = vault.seal(key, KEY_PLACE);
      // Last, or after a failure above it would seal with a key that no message carries.
      left = MESSAGES_PER_KEY;
    }
    left--;
    byte[] nonce = randomBytes(NONCE_BYTES);
    ByteBuffer out =
        ByteBuffer.allocate(
            Short.BYTES + sealedKey.length + NONCE_BYTES + message.length + TAG_BYTES);
    out.putShort((short) sealedKey.length).put(sealedKey).put(nonce);
    try {
      start(cipher, Cipher.ENCRYPT_MODE, key, nonce, lane);
      cipher.doFinal(message, 0, message.length, out.array(), out.position());
      return out.array();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Remembers the last key, which the next message most likely shares. Not for several threads. */
  static final class Opener {
    private final Cipher cipher = newCipher();
    private byte @Nullable [] lastSealedKey;
    private byte[] key = {};

    /** Throws {@link UnavailableException} if it is damaged, another lane's, or its key is gone. */
    byte[] open(Vault vault, Lane lane, byte[] sealed) {
      ByteBuffer in = ByteBuffer.wrap(sealed);
      int keyLength = in.remaining() < Short.BYTES ? 0 : Short.toUnsignedInt(in.getShort());
      if (in.remaining() < keyLength + NONCE_BYTES + TAG_BYTES) {
        throw new UnavailableException("The message does not open: it is cut short.");
      }
      byte[] sealedKey = new byte[keyLength];
      byte[] nonce = new byte[NONCE_BYTES];
      in.get(sealedKey).get(nonce);
      if (!Arrays.equals(sealedKey, lastSealedKey)) {
        key = vault.open(() -> sealedKey, KEY_PLACE, () -> "The message");
        lastSealedKey = sealedKey;
      }
      try {
        start(cipher, Cipher.DECRYPT_MODE, key, nonce, lane);
        return cipher.doFinal(sealed, in.position(), in.remaining());
      } catch (AEADBadTagException e) {
        throw new UnavailableException(
            "The message does not open: it has been changed or moved.", e);
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  /**
   * The lane keeps someone who can write the database from giving it to another device or route.
   */
  private static void start(Cipher cipher, int mode, byte[] key, byte[] nonce, Lane lane)
      throws GeneralSecurityException {
    cipher.init(
        mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
    cipher.updateAAD(new CborWriter().text(lane.device()).text(lane.route()).toBytes());
  }

  private byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  private static Cipher newCipher() {
    try {
      return Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
