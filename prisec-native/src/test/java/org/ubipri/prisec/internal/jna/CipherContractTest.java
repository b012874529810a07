package org.ubipri.prisec.internal.jna;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.ubipri.prisec.internal.jna.Subject.bytes;
import static org.ubipri.prisec.internal.jna.Subject.open;
import static org.ubipri.prisec.internal.jna.Subject.seal;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ubipri.prisec.internal.backend.RawKey;

/** What every cipher does on every backend, with arrays. */
class CipherContractTest {
  private static final byte[] AAD = bytes(25, 1);

  /** On each side of the kernels' batches, of the copied size, and of counter bytes that carry. */
  private static final int[] LONG_LENGTHS = {
    703, 704, 705, 767, 768, 769, 1008, 1009, 1023, 1024, 1025, 1472, 1473, 2047, 2048, 2049, 3071,
    3072, 3073, 4064, 4097, 16_384, 65_535, 70_001
  };

  @EverySubject
  void agreesWithTheOtherBackendsAtEveryLength(Subject subject) {
    try (RawKey key = subject.key();
        RawKey reference = subject.reference().key()) {
      IntStream.concat(IntStream.rangeClosed(0, 600), IntStream.of(LONG_LENGTHS))
          .filter(length -> length <= subject.cipher().maxMessageBytes())
          .forEach(length -> checkAgreement(subject, key, reference, length % 43, length));
    }
  }

  @EverySubject
  void agreesAtEveryLengthOfAssociatedData(Subject subject) {
    try (RawKey key = subject.key();
        RawKey reference = subject.reference().key()) {
      // CCM writes the length in another form from 0xff00 on.
      IntStream.concat(IntStream.rangeClosed(0, 600), IntStream.of(0xfeff, 0xff00, 70_001))
          .forEach(aadLength -> checkAgreement(subject, key, reference, aadLength, aadLength % 19));
    }
  }

  static void checkAgreement(
      Subject subject, RawKey key, RawKey reference, int aadLength, int length) {
    byte[] nonce = subject.nonce(aadLength + length);
    byte[] aad = bytes(aadLength, length);
    byte[] plain = bytes(length, aadLength);
    byte[] expected = seal(reference, nonce, aad, plain);
    String where = length + " bytes with " + aadLength + " of associated data";
    assertArrayEquals(expected, seal(key, nonce, aad, plain), where);
    assertArrayEquals(plain, open(key, nonce, aad, expected), where);
  }

  @EverySubject
  void worksAtOffsetsAndInPlaceAndTouchesNothingElse(Subject subject) {
    try (RawKey key = subject.key()) {
      for (int length : new int[] {0, 1, 16, 77, 600, 1100, 3500}) {
        byte[] nonce = subject.nonce(length);
        byte[] plain = bytes(length, 2);
        byte[] sealed = seal(key, nonce, AAD, plain);
        int from = 3;
        for (int to : new int[] {from, from + sealed.length}) {
          byte[] memory = bytes(2 * sealed.length + 10, 3);
          System.arraycopy(plain, 0, memory, from, length);
          byte[] expected = memory.clone();

          key.seal(nonce, AAD, memory, from, length, memory, to);
          System.arraycopy(sealed, 0, expected, to, sealed.length);
          assertArrayEquals(expected, memory, "sealing " + length + " bytes to " + to);

          assertThat(key.open(nonce, AAD, memory, to, sealed.length, memory, from)).isTrue();
          System.arraycopy(plain, 0, expected, from, length);
          assertArrayEquals(expected, memory, "opening " + length + " bytes from " + to);
        }
      }
    }
  }

  @EverySubject
  void rejectsEveryFlippedBit(Subject subject) {
    byte[] nonce = subject.nonce(0);
    byte[] aad = AAD.clone();
    try (RawKey key = subject.key()) {
      byte[] sealed = seal(key, nonce, aad, bytes(35, 2));
      for (byte[] part : List.of(nonce, aad, sealed)) {
        for (int bit = 0; bit < part.length * Byte.SIZE; bit++) {
          flip(part, bit);
          assertNull(open(key, nonce, aad, sealed), "bit " + bit + " of " + part.length + " bytes");
          flip(part, bit);
        }
      }
      assertThat(open(key, nonce, aad, sealed)).isEqualTo(bytes(35, 2));
    }
  }

  @EverySubject
  void rejectsChangesAnywhereInALongMessage(Subject subject) {
    byte[] nonce = subject.nonce(0);
    try (RawKey key = subject.key()) {
      byte[] sealed = seal(key, nonce, AAD, bytes(3500, 2));
      for (int bit = 0; bit < sealed.length * Byte.SIZE; bit += 701) {
        flip(sealed, bit);
        assertNull(open(key, nonce, AAD, sealed), "bit " + bit);
        flip(sealed, bit);
      }
      assertNull(open(key, nonce, AAD, Arrays.copyOf(sealed, sealed.length - 1)));
      assertNull(open(key, nonce, AAD, Arrays.copyOf(sealed, sealed.length + 1)));
      assertNull(open(key, nonce, Arrays.copyOf(AAD, AAD.length + 1), sealed));
    }
  }

  /** The JDK and Bouncy Castle refuse a nonce that they have just seen. */
  @EverySubject
  void aForgeryOrAReplayDoesNotSpoilTheGenuineMessage(Subject subject) {
    byte[] nonce = subject.nonce(0);
    byte[] plain = bytes(40, 2);
    try (RawKey key = subject.key()) {
      byte[] sealed = seal(key, nonce, AAD, plain);
      assertThat(seal(key, nonce, AAD, plain)).isEqualTo(sealed);
      assertThat(open(key, nonce, AAD, bytes(sealed.length, 3))).isNull();
      assertThat(open(key, nonce, AAD, sealed)).isEqualTo(plain);
      assertThat(open(key, nonce, AAD, sealed)).isEqualTo(plain);
      assertThat(seal(key, nonce, AAD, plain)).isEqualTo(sealed);
    }
  }

  @EverySubject
  void noAnswerDependsOnTheMessagesBeforeIt(Subject subject) {
    byte[][] nonces = {subject.nonce(0), subject.nonce(1)};
    try (RawKey key = subject.key();
        RawKey reference = subject.reference().key()) {
      byte[][] sealed = {
        seal(reference, nonces[0], AAD, AAD), seal(reference, nonces[1], AAD, AAD)
      };
      // Each digit is one of two nonces in one of two directions; every three in a row occur.
      for (int history = 0; history < 4 * 4 * 4; history++) {
        for (int step : new int[] {history % 4, history / 4 % 4, history / 16}) {
          int which = step % 2;
          if (step < 2) {
            assertArrayEquals(sealed[which], seal(key, nonces[which], AAD, AAD));
          } else {
            assertArrayEquals(AAD, open(key, nonces[which], AAD, sealed[which]));
          }
        }
      }
    }
  }

  @EverySubject
  void keepsItsOwnCopyOfTheKeyUntilItIsClosed(Subject subject) {
    byte[] nonce = subject.nonce(0);
    byte[] bytes = bytes(subject.cipher().keyBytes(), subject.cipher().coseId());
    RawKey key = subject.key(bytes);
    Arrays.fill(bytes, (byte) 0);
    byte[] sealed = seal(key, nonce, AAD, AAD);
    try (RawKey reference = subject.reference().key()) {
      assertThat(sealed).isEqualTo(seal(reference, nonce, AAD, AAD));
    }

    key.close();
    key.close();

    assertThatIllegalStateException().isThrownBy(() -> seal(key, subject.nonce(1), AAD, AAD));
    assertThatIllegalStateException().isThrownBy(() -> open(key, nonce, AAD, sealed));
  }

  private static void flip(byte[] bytes, int bit) {
    bytes[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
  }
}
