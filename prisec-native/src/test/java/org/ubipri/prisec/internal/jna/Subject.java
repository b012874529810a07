package org.ubipri.prisec.internal.jna;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.internal.backend.Backend;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.backend.RawKey;

/** One cipher on one backend, with the kernels counting once for each level. */
record Subject(Cipher cipher, Backend backend) {
  private static final Backends JAVA = Backends.load(NativeMode.OFF);

  /** A library that was built must load; one that is required must have been built. */
  static boolean isNativeExpected() {
    return "required".equals(System.getProperty("prisec.native"))
        || Subject.class.getResource(LibraryLoader.RESOURCE) != null;
  }

  static void assumeNative() {
    assumeTrue(isNativeExpected(), "The native library was not built");
  }

  /** Native backends come straight from the library, so that no self-test can hide a broken one. */
  static List<Subject> all() {
    List<Backend> natives = new ArrayList<>();
    if (isNativeExpected()) {
      natives.add(new NativeBackend(Library.get(), Abi.CRYPTOPP));
      natives.addAll(NativeProvider.kernelLevels(Library.get()));
    }
    List<Subject> subjects = new ArrayList<>();
    for (Cipher cipher : Cipher.values()) {
      JAVA.available(cipher).forEach(backend -> subjects.add(new Subject(cipher, backend)));
      natives.stream()
          .filter(backend -> backend.supports(cipher))
          .forEach(backend -> subjects.add(new Subject(cipher, backend)));
    }
    return subjects;
  }

  /** The first Java backend of the same cipher, which the others are compared with. */
  Subject reference() {
    return new Subject(cipher, JAVA.available(cipher).get(0));
  }

  RawKey key(byte[] bytes) {
    return backend.rawKey(cipher, bytes);
  }

  /** The same key for every backend of a cipher. */
  RawKey key() {
    return key(bytes(cipher.keyBytes(), cipher.coseId()));
  }

  byte[] nonce(int seed) {
    return bytes(cipher.nonceBytes(), ~seed);
  }

  static byte[] bytes(int length, int seed) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  static byte[] seal(RawKey key, byte[] nonce, byte[] aad, byte[] plain) {
    byte[] sealed = new byte[plain.length + key.cipher().tagBytes()];
    key.seal(nonce, aad, plain, 0, plain.length, sealed, 0);
    return sealed;
  }

  /** Returns null for a forgery, having checked that the output was zeroed. */
  static byte[] open(RawKey key, byte[] nonce, byte[] aad, byte[] sealed) {
    byte[] plain = new byte[sealed.length - key.cipher().tagBytes()];
    Arrays.fill(plain, (byte) 0x5a);
    if (key.open(nonce, aad, sealed, 0, sealed.length, plain, 0)) {
      return plain;
    }
    if (!Arrays.equals(plain, new byte[plain.length])) {
      throw new AssertionError("The output of a forgery was not zeroed");
    }
    return null;
  }

  @Override
  public String toString() {
    return cipher
        + " on "
        + (backend instanceof NativeBackend b ? b.implementation() : backend.name());
  }
}
