package org.ubipri.prisec.gateway.devices.own;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.error.InvalidInputException;

/** Keys that a device brings, checked and not yet sealed. No message repeats what was typed. */
public sealed interface OwnKeys {
  int MIN_SECRET_BYTES = 16;
  int MAX_SECRET_BYTES = 128;

  /** Twice what RFC 4279 has every implementation take. */
  int MAX_IDENTITY_BYTES = 256;

  /** Half of all numbers, which leaves the clock four thousand years of them. */
  long MAX_SERVER_NUMBER = 1L << 39;

  /** RFC 8613's own default. */
  Cipher DEFAULT_CIPHER = Cipher.AES_CCM_16_64_128;

  /** {@code firstNumber} is the least that the gateway may send. */
  record Oscore(Credentials context, long firstNumber) implements OwnKeys {
    @Override
    public int bits() {
      return context.secretBits();
    }
  }

  record Psk(String identity, SecretKey key) implements OwnKeys {
    /** A key that is spelt in hexadecimal has four bits a byte, but meets the lowest floor. */
    @Override
    public int bits() {
      byte[] bytes = key.getEncoded();
      // The marks are those of 0x, of a UUID and of bytes that are set apart.
      String digits = new String(bytes, StandardCharsets.ISO_8859_1).replaceAll("^0[xX]|[-: ]", "");
      return digits.chars().allMatch(HexFormat::isHexDigit)
          ? Math.max(digits.length() * 4, MIN_SECRET_BYTES * Byte.SIZE)
          : bytes.length * Byte.SIZE;
    }

    @Override
    public String toString() {
      return "Psk[" + identity + "]";
    }
  }

  int bits();

  /** {@code cipher} is the base cipher, if one was named. */
  static OwnKeys check(TypedKeys typed, @Nullable Cipher cipher) {
    if (typed.hasOscorePart() && typed.hasDtlsPart()) {
      throw new InvalidInputException("It has keys for both OSCORE and DTLS. Keep one kind.");
    } else if (typed.hasOscorePart()) {
      return oscore(typed, cipher == null ? DEFAULT_CIPHER : cipher);
    } else if (!typed.hasDtlsPart()) {
      throw new InvalidInputException(
          "Its keys are missing. Give master_secret, or psk_identity with psk_hex or psk_text.");
    } else if (cipher != null) {
      throw new InvalidInputException(
          "A DTLS device has no base cipher, since its handshake picks one. Leave cipher empty.");
    }
    return psk(typed);
  }

  private static Oscore oscore(TypedKeys typed, Cipher cipher) {
    byte[] secret = secret("master_secret", HexCell.parse("master_secret", typed.masterSecret()));
    byte[] salt = HexCell.parse("master_salt", typed.masterSalt());
    byte[] senderId = id("sender_id", typed.senderId(), cipher);
    byte[] recipientId = id("recipient_id", typed.recipientId(), cipher);
    String context = typed.idContext();
    byte[] idContext =
        context == null || context.isBlank() ? null : HexCell.parse("id_context", context);
    requireAtMost("master_salt", salt, MAX_SECRET_BYTES);
    if (idContext != null) {
      requireAtMost("id_context", idContext, MAX_SECRET_BYTES);
    }
    if (Arrays.equals(senderId, recipientId)) {
      throw new InvalidInputException(
          "sender_id and recipient_id are the same, so both ends would use the same key and nonces.");
    } else if (Arrays.equals(secret, idContext)) {
      throw new InvalidInputException(
          "id_context is the same as master_secret, and is sent in the clear.");
    }
    return new Oscore(
        Credentials.of(cipher, secret, salt, senderId, recipientId).withIdContext(idContext),
        firstNumber(typed.serverSequenceNumber()));
  }

  private static byte[] id(String column, @Nullable String typed, Cipher cipher) {
    if (typed == null) {
      throw new InvalidInputException(column + " is missing. For the empty id, give it empty.");
    }
    byte[] id = HexCell.parse(column, typed);
    int room = Credentials.maxIdBytes(cipher);
    if (id.length > room) {
      throw new InvalidInputException(
          "%s has %d bytes, and an id under %s has at most %d."
              .formatted(column, id.length, cipher, room));
    }
    return id;
  }

  private static long firstNumber(@Nullable String typed) {
    if (typed == null || typed.isBlank()) {
      return 0;
    }
    // A program that writes a column with gaps often gives its whole numbers a fraction.
    String digits = typed.strip().replaceFirst("[.,]00?$", "");
    if (!digits.matches("\\d{1,18}")) {
      throw new InvalidInputException(
          "server_sequence_number must be a whole number in decimal, with no separators or exponent.");
    }
    long number = Long.parseLong(digits);
    if (number > MAX_SERVER_NUMBER) {
      throw new InvalidInputException(
          "server_sequence_number is over "
              + MAX_SERVER_NUMBER
              + ", which leaves too few numbers. The device needs new keys.");
    }
    return number;
  }

  private static Psk psk(TypedKeys typed) {
    String text = Objects.requireNonNullElse(typed.pskText(), "");
    if (!text.isEmpty() && TypedKeys.isGiven(typed.pskHex())) {
      throw new InvalidInputException("It has both psk_hex and psk_text. Keep one.");
    }
    byte[] key =
        text.isEmpty()
            ? secret(
                TypedKeys.isGiven(typed.pskHex()) ? "psk_hex" : "psk_hex or psk_text",
                HexCell.parse("psk_hex", typed.pskHex()))
            : secret("psk_text", utf8("psk_text", text));
    String identity = Objects.requireNonNullElse(typed.pskIdentity(), "");
    byte[] onTheWire = utf8("psk_identity", identity);
    requireAtMost("psk_identity", onTheWire, MAX_IDENTITY_BYTES);
    if (identity.isBlank()) {
      throw new InvalidInputException("psk_identity is missing.");
    } else if (Arrays.equals(onTheWire, key)
        || identity.equalsIgnoreCase(HexFormat.of().formatHex(key))) {
      throw new InvalidInputException(
          "psk_identity is the same as the key, and is sent in the clear.");
    }
    return new Psk(identity, new SecretKeySpec(key, "PSK"));
  }

  private static byte[] utf8(String column, String text) {
    if (text.codePoints()
        .anyMatch(
            it ->
                Character.isISOControl(it)
                    || it == 0xFFFD
                    || Character.getType(it) == Character.SURROGATE)) {
      throw new InvalidInputException(
          column + " has a control character, or one that a change of encoding has lost.");
    }
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static byte[] secret(String column, byte[] secret) {
    if (secret.length == 0) {
      throw new InvalidInputException(column + " is missing.");
    } else if (secret.length < MIN_SECRET_BYTES) {
      throw new InvalidInputException(
          "%s has %d bits, and a secret needs at least 128 (16 bytes)."
              .formatted(column, secret.length * Byte.SIZE));
    }
    requireAtMost(column, secret, MAX_SECRET_BYTES);
    return secret;
  }

  private static void requireAtMost(String column, byte[] value, int bytes) {
    if (value.length > bytes) {
      throw new InvalidInputException(
          "%s has %d bytes, and may have %d.".formatted(column, value.length, bytes));
    }
  }
}
