package org.ubipri.prisec.internal.backend;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.ubipri.prisec.cipher.Cipher;

/**
 * Keeps a miscompiled or faulty backend from serving a cipher. It looks for accidents, not for an
 * adversary, so a checksum of the output stands in for kilobytes of expected bytes.
 */
final class SelfTest {
  /** Nothing, less than a block, and three turns of the widest kernel loop with a ragged tail. */
  private static final int[] LENGTHS = {0, 13, 100, 3333};

  private static final int AAD_BYTES = 21;
  private static final byte[] PLAIN = pattern(LENGTHS[LENGTHS.length - 1], 3);

  private record Subject(Backend backend, Cipher cipher) {}

  private final Map<Subject, Boolean> verdicts = new ConcurrentHashMap<>();
  private final Consumer<String> failures;

  SelfTest(Consumer<String> failures) {
    this.failures = failures;
  }

  void runAll(Backend backend) {
    for (Cipher cipher : Cipher.values()) {
      if (backend.supports(cipher)) {
        passes(backend, cipher);
      }
    }
  }

  boolean passes(Backend backend, Cipher cipher) {
    return verdicts.computeIfAbsent(new Subject(backend, cipher), this::run);
  }

  /** Runs no test. */
  boolean hasFailed(Backend backend, Cipher cipher) {
    return !verdicts.getOrDefault(new Subject(backend, cipher), true);
  }

  private boolean run(Subject subject) {
    String fault;
    try {
      if (checksum(subject.backend(), subject.cipher()) == knownAnswer(subject.cipher())) {
        return true;
      }
      fault = "wrong ciphertext or tag";
    } catch (RuntimeException | LinkageError e) {
      fault = e.toString();
    }
    failures.accept(
        "Backend %s failed its self-test for %s: %s."
            .formatted(subject.backend().name(), subject.cipher(), fault));
    return false;
  }

  private static int checksum(Backend backend, Cipher cipher) {
    CRC32 checksum = new CRC32();
    byte[] aad = pattern(AAD_BYTES, 1);
    try (RawKey key = backend.rawKey(cipher, pattern(cipher.keyBytes(), 2))) {
      for (int length : LENGTHS) {
        byte[] nonce = pattern(cipher.nonceBytes(), length);
        byte[] plain = Arrays.copyOf(PLAIN, length);
        byte[] sealed = new byte[length + cipher.tagBytes()];
        byte[] opened = new byte[length];
        key.seal(nonce, aad, plain, 0, length, sealed, 0);
        checksum.update(sealed);
        if (!key.open(nonce, aad, sealed, 0, sealed.length, opened, 0)
            || !Arrays.equals(plain, opened)) {
          throw new IllegalStateException("it cannot open what it sealed");
        }
        sealed[sealed.length - 1] ^= 1;
        if (key.open(nonce, aad, sealed, 0, sealed.length, opened, 0)) {
          throw new IllegalStateException("it accepts a wrong tag");
        }
      }
    }
    return (int) checksum.getValue();
  }

  private static byte[] pattern(int length, int seed) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) (seed + 29 * i + (i >>> 8));
    }
    return bytes;
  }

  /** The contract tests tie these to published vectors: one implementation must give both. */
  private static int knownAnswer(Cipher cipher) {
    return switch (cipher) {
      case AES_128_GCM -> 0xfdd4ee16;
      case AES_192_GCM -> 0x6cfec25d;
      case AES_256_GCM -> 0xd2989b68;
      case CHACHA20_POLY1305 -> 0xe3e8728f;
      case RC6_128_GCM -> 0x42567d8b;
      case RC6_192_GCM -> 0xbd3339d4;
      case RC6_256_GCM -> 0x26844b49;
      case TWOFISH_128_GCM -> 0x19bcd0a9;
      case TWOFISH_192_GCM -> 0x73ee2320;
      case TWOFISH_256_GCM -> 0x1e4f262c;
      case SPECK128_128_GCM -> 0x228a36dd;
      case SPECK128_192_GCM -> 0x1d56fefd;
      case SPECK128_256_GCM -> 0x8ad4c2f8;
      case LEA_128_GCM -> 0x0f25d7ad;
      case LEA_192_GCM -> 0xcc36445c;
      case LEA_256_GCM -> 0xfcb860a5;
      case ASCON_AEAD128 -> 0xeceb9faa;
      case ACORN_128 -> 0x9a9e79a4;
      case AES_CCM_16_64_128 -> 0x6065cb0c;
      case AES_CCM_16_64_256 -> 0xf1203391;
    };
  }
}
