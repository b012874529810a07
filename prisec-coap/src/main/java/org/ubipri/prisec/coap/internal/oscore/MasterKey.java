package org.ubipri.prisec.coap.internal.oscore;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.kdf.Hkdf;

/** The inputs that both ends share, and the keys derived from them (RFC 8613, section 3.2.1). */
public final class MasterKey {
  private final Cipher cipher;
  private final byte[] secret;
  private final byte[] salt;
  private final byte @Nullable [] idContext;

  public MasterKey(Cipher cipher, byte[] secret, byte[] salt, byte @Nullable [] idContext) {
    this.cipher = cipher;
    this.secret = secret;
    this.salt = salt;
    this.idContext = idContext;
  }

  /** Erases the secret that it was given. */
  public void erase() {
    Arrays.fill(secret, (byte) 0);
  }

  Cipher cipher() {
    return cipher;
  }

  byte @Nullable [] idContext() {
    return idContext;
  }

  byte[] keyOf(byte[] senderId) {
    return derive(senderId, "Key", cipher.keyBytes());
  }

  byte[] commonIv() {
    return derive(new byte[0], "IV", cipher.nonceBytes());
  }

  private byte[] derive(byte[] id, String type, int length) {
    CborWriter info = new CborWriter().array(5).bytes(id);
    if (idContext == null) {
      info.nil();
    } else {
      info.bytes(idContext);
    }
    info.integer(cipher.coseId()).text(type).integer(length);
    return Hkdf.derive(secret, salt, info.toBytes(), length);
  }
}
