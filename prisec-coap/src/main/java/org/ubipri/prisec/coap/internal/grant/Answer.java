package org.ubipri.prisec.coap.internal.grant;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.internal.oscore.MasterKey;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.kdf.EphemeralKey;
import org.ubipri.prisec.internal.kdf.Hkdf;

/**
 * The server's answer to an offer: {@code [random, cipher, lifetime, sender id, ? extensions]}.
 *
 * @param senderId the device's id under the grant. The server's is empty.
 * @param name the grant's name, if the server answers inquiries about its requests
 * @param publicKey the server's half of the key exchange, if there is one
 */
@SuppressWarnings("ArrayRecordComponent") // Answers are never compared.
public record Answer(
    byte[] encoded,
    Cipher cipher,
    Duration lifetime,
    byte[] senderId,
    @Nullable Long name,
    byte @Nullable [] publicKey) {
  public static final int RANDOM_BYTES = 16;
  public static final int SENDER_ID_BYTES = 4;

  private static final int ITEMS = 4;
  private static final int PUBLIC_KEY = 1;
  private static final int NAME = 2;
  private static final int SECRET_BYTES = 32;
  private static final byte[] NO_SALT = {};

  public static Answer of(
      byte[] random,
      Cipher cipher,
      Duration lifetime,
      byte[] senderId,
      @Nullable Long name,
      byte @Nullable [] publicKey) {
    int extensions = (publicKey == null ? 0 : 1) + (name == null ? 0 : 1);
    CborWriter out = new CborWriter().array(extensions == 0 ? ITEMS : ITEMS + 1).bytes(random);
    out.integer(cipher.coseId()).integer(lifetime.toSeconds()).bytes(senderId);
    if (extensions > 0) {
      out.map(extensions);
    }
    if (publicKey != null) {
      out.integer(PUBLIC_KEY).bytes(publicKey);
    }
    if (name != null) {
      out.integer(NAME).bytes(ByteBuffer.allocate(Long.BYTES).putLong(name).array());
    }
    return new Answer(out.toBytes(), cipher, lifetime, senderId, name, publicKey);
  }

  /** Ignores further items and extensions, which a later version may add. */
  public static Answer decode(byte[] encoded) throws CborException {
    CborReader in = new CborReader(encoded);
    int items = in.array();
    if (items < ITEMS) {
      throw new CborException("expected " + ITEMS + " items, not " + items);
    }
    in.bytes(RANDOM_BYTES, RANDOM_BYTES);
    long id = in.integer();
    Cipher cipher =
        Cipher.byCoseId(id).orElseThrow(() -> new CborException("unknown cipher " + id));
    Duration lifetime = Duration.ofSeconds(in.integer(1, Integer.MAX_VALUE));
    byte[] senderId = in.bytes(SENDER_ID_BYTES, SENDER_ID_BYTES);
    Long name = null;
    byte[] publicKey = null;
    for (int entries = items > ITEMS ? in.map() : 0; entries > 0; entries--) {
      long key = in.integer();
      if (key == PUBLIC_KEY) {
        publicKey = in.bytes(EphemeralKey.BYTES, EphemeralKey.BYTES);
      } else if (key == NAME) {
        name = ByteBuffer.wrap(in.bytes(Long.BYTES, Long.BYTES)).getLong();
      } else {
        in.skip();
      }
    }
    for (int i = ITEMS + 1; i < items; i++) {
      in.skip();
    }
    in.end();
    return new Answer(encoded, cipher, lifetime, senderId, name, publicKey);
  }

  /**
   * Derives the grant from both messages as they were sent, so the ends agree on all of them.
   *
   * @param exchanged the result of the key exchange, if both messages have a key
   */
  public MasterKey masterKey(byte[] baseSecret, byte @Nullable [] exchanged, byte[] offer) {
    return new MasterKey(cipher, masterSecret(baseSecret, exchanged, offer), NO_SALT, null);
  }

  byte[] masterSecret(byte[] baseSecret, byte @Nullable [] exchanged, byte[] offer) {
    if (exchanged == null) {
      return derive(baseSecret, "PRISEC-GRANT-1", offer);
    }
    byte[] both = Arrays.copyOf(baseSecret, baseSecret.length + exchanged.length);
    System.arraycopy(exchanged, 0, both, baseSecret.length, exchanged.length);
    try {
      return derive(both, "PRISEC-GRANT-2", offer);
    } finally {
      Arrays.fill(both, (byte) 0);
    }
  }

  private byte[] derive(byte[] input, String label, byte[] offer) {
    CborWriter info = new CborWriter().array(3).text(label).bytes(offer).bytes(encoded);
    return Hkdf.derive(input, NO_SALT, info.toBytes(), SECRET_BYTES);
  }
}
