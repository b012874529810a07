package org.ubipri.prisec.coap.internal.grant;

import java.nio.ByteBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.internal.oscore.MasterKey;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.kdf.Hkdf;

/**
 * The server's answer to an offer: {@code [random, cipher, lifetime, sender id, ? extensions]}.
 *
 * @param senderId the device's id under the grant. The server's is empty.
 * @param name the grant's name, if the server answers inquiries about its requests
 */
@SuppressWarnings("ArrayRecordComponent") // Answers are never compared.
public record Answer(
    byte[] encoded, Cipher cipher, Duration lifetime, byte[] senderId, @Nullable Long name) {
  public static final int RANDOM_BYTES = 16;
  public static final int SENDER_ID_BYTES = 4;

  private static final int ITEMS = 4;
  private static final int NAME = 2;
  private static final int SECRET_BYTES = 32;
  private static final byte[] NO_SALT = {};

  public static Answer of(
      byte[] random, Cipher cipher, Duration lifetime, byte[] senderId, @Nullable Long name) {
    CborWriter out = new CborWriter().array(name == null ? ITEMS : ITEMS + 1).bytes(random);
    out.integer(cipher.coseId()).integer(lifetime.toSeconds()).bytes(senderId);
    if (name != null) {
      out.map(1).integer(NAME).bytes(ByteBuffer.allocate(Long.BYTES).putLong(name).array());
    }
    return new Answer(out.toBytes(), cipher, lifetime, senderId, name);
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
    Long name = items > ITEMS ? nameIn(in) : null;
    for (int i = ITEMS + 1; i < items; i++) {
      in.skip();
    }
    in.end();
    return new Answer(encoded, cipher, lifetime, senderId, name);
  }

  private static @Nullable Long nameIn(CborReader extensions) throws CborException {
    Long name = null;
    for (int entries = extensions.map(); entries > 0; entries--) {
      if (extensions.integer() == NAME) {
        name = ByteBuffer.wrap(extensions.bytes(Long.BYTES, Long.BYTES)).getLong();
      } else {
        extensions.skip();
      }
    }
    return name;
  }

  /** Derives the grant from both messages as they were sent, so the ends agree on all of them. */
  public MasterKey masterKey(byte[] baseSecret, byte[] offer) {
    return new MasterKey(cipher, masterSecret(baseSecret, offer), NO_SALT, null);
  }

  byte[] masterSecret(byte[] baseSecret, byte[] offer) {
    CborWriter info = new CborWriter().array(3).text("PRISEC-GRANT-1").bytes(offer).bytes(encoded);
    return Hkdf.derive(baseSecret, NO_SALT, info.toBytes(), SECRET_BYTES);
  }
}
