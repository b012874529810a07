package org.ubipri.prisec.avr;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.bouncycastle.crypto.macs.Poly1305;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.util.BigIntegers;
import org.bouncycastle.util.Pack;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;
import org.ubipri.prisec.internal.kdf.Hkdf;
import org.ubipri.prisec.testkit.KnownAnswer;

/** Cases for {@code answers.c}: each a kind, big-endian sizes, the inputs and the answer. */
final class Cases {
  @SuppressWarnings("ArrayRecordComponent")
  record Case(String name, int aadBytes, int textBytes, byte[] encoded) {}

  static final byte END = 0;
  private static final byte AEAD = 1;
  private static final byte AEAD_AND_FORGERIES = 2;
  private static final byte HKDF = 3;
  private static final byte POLY1305 = 4;

  private final Backends reference = Backends.load(NativeMode.OFF);
  private final Random random = new Random(8);

  /** The published vectors that have the cipher's key and tag size. */
  static List<Case> published(Cipher cipher) {
    String file = cipher.toString().toLowerCase(Locale.ROOT);
    file = file.replaceFirst("-\\d+-gcm$", "-gcm").replaceFirst("-16-64-\\d+$", "");
    List<Case> cases = new ArrayList<>();
    for (KnownAnswer answer : KnownAnswer.read("aead/" + file + ".rsp")) {
      byte[] key = answer.bytes("Key");
      byte[] text = answer.bytes("PT");
      byte[] sealed = answer.bytes("CT");
      if (key.length == cipher.keyBytes() && sealed.length == text.length + cipher.tagBytes()) {
        byte[] nonce = answer.bytes("Nonce");
        cases.add(
            aead(answer.toString(), AEAD, cipher, key, nonce, answer.bytes("AD"), text, sealed));
      }
    }
    if (cases.isEmpty()) {
      throw new AssertionError("No published vector fits " + cipher);
    }
    return cases;
  }

  /** Random inputs, and what the Java side makes of them. */
  Case sealedByJava(Cipher cipher, int aadBytes, int textBytes, boolean withForgeries) {
    byte[] key = bytes(cipher.keyBytes());
    byte[] nonce = bytes(cipher.nonceBytes());
    byte[] aad = bytes(aadBytes);
    byte[] text = bytes(textBytes);
    byte[] sealed = new byte[textBytes + cipher.tagBytes()];
    try (RawKey raw = reference.rawKey(cipher, key)) {
      raw.seal(nonce, aad, text, 0, textBytes, sealed, 0);
    }
    String name = cipher + " with " + aadBytes + " + " + textBytes + " bytes";
    return aead(
        name, withForgeries ? AEAD_AND_FORGERIES : AEAD, cipher, key, nonce, aad, text, sealed);
  }

  Case derivedByJava(int saltBytes, int secretBytes, int infoBytes, int outputBytes) {
    byte[] salt = bytes(saltBytes);
    byte[] secret = bytes(secretBytes);
    byte[] info = bytes(infoBytes);
    return new Case(
        "HKDF with " + saltBytes + " + " + secretBytes + " + " + infoBytes + " bytes",
        saltBytes,
        Math.max(secretBytes, infoBytes),
        join(
            HKDF,
            size(saltBytes),
            size(secretBytes),
            size(infoBytes),
            new byte[] {(byte) outputBytes},
            salt,
            secret,
            info,
            Hkdf.derive(secret, salt, info, outputBytes)));
  }

  /** Keys and blocks of mostly extreme words, which make long carries and the largest columns. */
  Case extremePoly1305() {
    byte[] key = extremeWords(8);
    return poly1305(key, extremeWords(4 * (1 + random.nextInt(5))));
  }

  /** With r = 1, three blocks whose sum is the prime plus {@code offset}. */
  Case poly1305NearThePrime(int offset) {
    byte[] key = extremeWords(8);
    Arrays.fill(key, 0, 16, (byte) 0);
    key[0] = 1;
    // Each block brings 2^128 of its own, so together they lack 2^128 - 5.
    BigInteger half = BigInteger.ONE.shiftLeft(127);
    byte[] blocks = new byte[48];
    blocks[15] = (byte) 0x80;
    byte[] rest = BigIntegers.asUnsignedByteArray(16, half.add(BigInteger.valueOf(offset - 5L)));
    System.arraycopy(org.bouncycastle.util.Arrays.reverse(rest), 0, blocks, 32, 16);
    return poly1305(key, blocks);
  }

  private static Case poly1305(byte[] key, byte[] blocks) {
    Poly1305 mac = new Poly1305();
    mac.init(new KeyParameter(key));
    mac.update(blocks, 0, blocks.length);
    byte[] tag = new byte[16];
    mac.doFinal(tag, 0);
    byte[] count = {(byte) (blocks.length / 16)};
    return new Case("Poly1305", 0, 16, join(POLY1305, key, count, blocks, tag));
  }

  private static Case aead(
      String name,
      byte kind,
      Cipher cipher,
      byte[] key,
      byte[] nonce,
      byte[] aad,
      byte[] text,
      byte[] sealed) {
    byte[] id = Pack.intToBigEndian(cipher.coseId());
    return new Case(
        name,
        aad.length,
        text.length,
        join(kind, id, size(aad.length), size(text.length), key, nonce, aad, text, sealed));
  }

  private byte[] extremeWords(int count) {
    int[] choices = {-1, -1, -1, -1, 0, 1, -5, random.nextInt()};
    return Pack.intToLittleEndian(
        random.ints(count, 0, choices.length).map(i -> choices[i]).toArray());
  }

  private byte[] bytes(int size) {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    return bytes;
  }

  private static byte[] size(int size) {
    return Pack.shortToBigEndian((short) size);
  }

  private static byte[] join(byte kind, byte[]... parts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(kind);
    Arrays.stream(parts).forEach(out::writeBytes);
    return out.toByteArray();
  }
}
