package org.ubipri.prisec.cipher;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Optional;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Redaction;
import org.ubipri.prisec.internal.text.Text;

/**
 * An authenticated cipher with its key size: what goes on the wire, whoever computes it.
 *
 * <p>COSE ids enter key derivation, so they never change. The negative ones are from COSE's range
 * for private use. The order of the constants breaks ties in selection.
 */
public enum Cipher {
  AES_128_GCM("AES-128-GCM", Family.AES, 128, 1),
  AES_192_GCM("AES-192-GCM", Family.AES, 192, 2),
  AES_256_GCM("AES-256-GCM", Family.AES, 256, 3),
  CHACHA20_POLY1305("ChaCha20-Poly1305", Family.CHACHA20, 256, 24),
  RC6_128_GCM("RC6-128-GCM", Family.RC6, 128, -65601),
  RC6_192_GCM("RC6-192-GCM", Family.RC6, 192, -65602),
  RC6_256_GCM("RC6-256-GCM", Family.RC6, 256, -65603),
  TWOFISH_128_GCM("Twofish-128-GCM", Family.TWOFISH, 128, -65611),
  TWOFISH_192_GCM("Twofish-192-GCM", Family.TWOFISH, 192, -65612),
  TWOFISH_256_GCM("Twofish-256-GCM", Family.TWOFISH, 256, -65613),
  SPECK128_128_GCM("SPECK128-128-GCM", Family.SPECK128, 128, -65621),
  SPECK128_192_GCM("SPECK128-192-GCM", Family.SPECK128, 192, -65622),
  SPECK128_256_GCM("SPECK128-256-GCM", Family.SPECK128, 256, -65623),
  LEA_128_GCM("LEA-128-GCM", Family.LEA, 128, -65631),
  LEA_192_GCM("LEA-192-GCM", Family.LEA, 192, -65632),
  LEA_256_GCM("LEA-256-GCM", Family.LEA, 256, -65633),
  ASCON_AEAD128("Ascon-AEAD128", Family.ASCON, 128, -65641),
  ACORN_128("ACORN-128", Family.ACORN, 128, -65651),
  AES_CCM_16_64_128("AES-CCM-16-64-128", Family.AES_CCM, 128, 10),
  AES_CCM_16_64_256("AES-CCM-16-64-256", Family.AES_CCM, 256, 11);

  /** Ciphers that differ only in key size. */
  public enum Family {
    AES("AES", 12, 16),
    CHACHA20("ChaCha20", 12, 16),
    RC6("RC6", 12, 16),
    TWOFISH("Twofish", 12, 16),
    SPECK128("SPECK128", 12, 16),
    LEA("LEA", 12, 16),
    ASCON("Ascon", 16, 16),
    ACORN("ACORN", 16, 16),
    AES_CCM("AES-CCM", 13, 8);

    private final String label;
    private final int nonceBytes;
    private final int tagBytes;

    Family(String label, int nonceBytes, int tagBytes) {
      this.label = label;
      this.nonceBytes = nonceBytes;
      this.tagBytes = tagBytes;
    }

    @Override
    public String toString() {
      return label;
    }
  }

  private final String label;
  private final Family family;
  private final int keyBits;
  private final int coseId;

  Cipher(String label, Family family, int keyBits, int coseId) {
    this.label = label;
    this.family = family;
    this.keyBits = keyBits;
    this.coseId = coseId;
  }

  /**
   * Finds a cipher by its name, in any letter case.
   *
   * @throws InvalidInputException with the valid names, if there is no such cipher
   */
  public static Cipher parse(String name) {
    for (Cipher cipher : values()) {
      if (cipher.label.equalsIgnoreCase(name.strip())) {
        return cipher;
      }
    }
    String valid = Arrays.stream(values()).map(Cipher::toString).collect(joining(", "));
    throw new InvalidInputException(
        "Unknown cipher "
            + Text.quote(Redaction.hideKeys(name))
            + ". Valid ciphers: "
            + valid
            + ".");
  }

  /** Finds a cipher by its COSE algorithm id. */
  public static Optional<Cipher> byCoseId(long id) {
    return Arrays.stream(values()).filter(cipher -> cipher.coseId == id).findFirst();
  }

  public Family family() {
    return family;
  }

  public int keyBits() {
    return keyBits;
  }

  public int keyBytes() {
    return keyBits / Byte.SIZE;
  }

  public int nonceBytes() {
    return family.nonceBytes;
  }

  public int tagBytes() {
    return family.tagBytes;
  }

  public int coseId() {
    return coseId;
  }

  /** The longest plaintext. A 13-byte nonce leaves CCM two bytes for the length (RFC 3610). */
  public int maxMessageBytes() {
    return family == Family.AES_CCM ? 0xFFFF : Integer.MAX_VALUE - tagBytes();
  }

  /** How many messages one session key may protect (draft-ietf-core-oscore-key-limits). */
  public int messageLimit() {
    return 1 << 20;
  }

  /** How many failed tags one session key may see; a short tag is easier to guess. */
  public int forgeryLimit() {
    return tagBytes() < 16 ? 1 << 14 : 1 << 20;
  }

  /** The name used in files, on the command line and in messages, such as {@code AES-128-GCM}. */
  @Override
  public String toString() {
    return label;
  }
}
