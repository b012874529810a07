package org.ubipri.prisec.coap.context;

import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.internal.kdf.Hkdf;

/**
 * The inputs of a base context (RFC 8613, section 3.2), always from the device's side: the sender
 * id is the device's and the recipient id the server's.
 *
 * <p>Give them to one device, once. Two holders would use the same nonces. Arrays are copied on the
 * way in and out.
 */
public final class Credentials {
  private static final int SECRET_BYTES = 32;
  private static final int MIN_SECRET_BYTES = 16;

  /** What a nonce needs beside an id: its length and a Partial IV (RFC 8613, section 5.2). */
  private static final int NONCE_BYTES_WITHOUT_ID = 6;

  private static final int MAX_ID_BYTES = 7;
  private static final int FINGERPRINT_BYTES = 12;

  /** Not four, so that a device's id can never be that of a grant. */
  private static final int GENERATED_ID_BYTES = 5;

  /** What fits in the OSCORE option beside its flags, a Partial IV and an id of six bytes. */
  private static final int MAX_ID_CONTEXT_BYTES = 242;

  private static final byte[] EMPTY = {};

  private final Cipher cipher;
  private final byte[] masterSecret;
  private final byte[] masterSalt;
  private final byte[] senderId;
  private final byte[] recipientId;
  private final byte @Nullable [] idContext;

  private Credentials(
      Cipher cipher,
      byte[] masterSecret,
      byte[] masterSalt,
      byte[] senderId,
      byte[] recipientId,
      byte @Nullable [] idContext) {
    requireLength("masterSecret", masterSecret, MIN_SECRET_BYTES, Integer.MAX_VALUE);
    requireLength("senderId", senderId, 0, maxIdBytes(cipher));
    requireLength("recipientId", recipientId, 0, maxIdBytes(cipher));
    if (idContext != null) {
      int room = MAX_ID_CONTEXT_BYTES - (senderId.length == MAX_ID_BYTES ? 1 : 0);
      requireLength("idContext", idContext, 0, room);
    }
    if (Arrays.equals(senderId, recipientId)) {
      throw new InvalidInputException(
          "senderId and recipientId must differ, or both ends would use the same key and nonces.");
    }
    this.cipher = cipher;
    this.masterSecret = masterSecret.clone();
    this.masterSalt = copy(masterSalt);
    this.senderId = senderId.clone();
    this.recipientId = copy(recipientId);
    this.idContext = idContext == null ? null : idContext.clone();
  }

  /**
   * Credentials that exist already.
   *
   * @throws InvalidInputException if the secret is under 16 bytes, an id is over {@link
   *     #maxIdBytes}, or the ids are equal
   */
  public static Credentials of(
      Cipher cipher, byte[] masterSecret, byte[] masterSalt, byte[] senderId, byte[] recipientId) {
    return new Credentials(cipher, masterSecret, masterSalt, senderId, recipientId, null);
  }

  /** A new secret and a random sender id. A cipher with a 256-bit key meets every floor. */
  public static Credentials generate(Cipher cipher) {
    SecureRandom random = new SecureRandom();
    byte[] secret = new byte[SECRET_BYTES];
    byte[] senderId = new byte[GENERATED_ID_BYTES];
    random.nextBytes(secret);
    random.nextBytes(senderId);
    return of(cipher, secret, new byte[0], senderId, new byte[0]);
  }

  /** How long an id may be: six bytes, or seven where the cipher's nonce has room for them. */
  public static int maxIdBytes(Cipher cipher) {
    return Math.min(cipher.nonceBytes() - NONCE_BYTES_WITHOUT_ID, MAX_ID_BYTES);
  }

  /** The same with an ID Context, which enters key derivation and is sent in every request. */
  public Credentials withIdContext(byte @Nullable [] idContext) {
    return new Credentials(cipher, masterSecret, masterSalt, senderId, recipientId, idContext);
  }

  /** A new secret under the same ids, so that a device with the old one is still named in logs. */
  public Credentials rotated() {
    byte[] secret = generate(cipher).masterSecret;
    return new Credentials(cipher, secret, masterSalt, senderId, recipientId, idContext);
  }

  public Cipher cipher() {
    return cipher;
  }

  public byte[] masterSecret() {
    return masterSecret.clone();
  }

  /** No key that derives from the secret counts for more bits than this. */
  public int secretBits() {
    return masterSecret.length * Byte.SIZE;
  }

  /**
   * Names the key that the end with this id sends under, and does not reveal it. Two contexts that
   * share a name share that key, and would repeat each other's nonces.
   */
  public String keyFingerprint(byte[] id) {
    CborWriter info = new CborWriter().array(4).text("PRISEC-KEY-NAME-1").bytes(id);
    if (idContext == null) {
      info.nil();
    } else {
      info.bytes(idContext);
    }
    info.integer(cipher.coseId());
    return HexFormat.of()
        .formatHex(Hkdf.derive(masterSecret, masterSalt, info.toBytes(), FINGERPRINT_BYTES));
  }

  public byte[] masterSalt() {
    return masterSalt.clone();
  }

  public byte[] senderId() {
    return senderId.clone();
  }

  public byte[] recipientId() {
    return copy(recipientId);
  }

  public byte @Nullable [] idContext() {
    return idContext == null ? null : idContext.clone();
  }

  /** The salt and the server's id are nearly always empty, and a server holds very many. */
  private static byte[] copy(byte[] value) {
    return value.length == 0 ? EMPTY : value.clone();
  }

  private static void requireLength(String name, byte[] value, int min, int max) {
    if (value.length < min || value.length > max) {
      String bound = value.length < min ? "at least " + min : "at most " + max;
      throw new InvalidInputException(
          name + " must have " + bound + " bytes, not " + value.length + ".");
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Credentials that
        && cipher == that.cipher
        && MessageDigest.isEqual(masterSecret, that.masterSecret)
        && Arrays.equals(masterSalt, that.masterSalt)
        && Arrays.equals(senderId, that.senderId)
        && Arrays.equals(recipientId, that.recipientId)
        && Arrays.equals(idContext, that.idContext);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(senderId);
  }

  /** Names the cipher and the sender id, and no secret. */
  @Override
  public String toString() {
    return "Credentials[" + cipher + ", senderId=" + HexFormat.of().formatHex(senderId) + "]";
  }
}
