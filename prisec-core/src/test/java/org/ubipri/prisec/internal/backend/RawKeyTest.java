package org.ubipri.prisec.internal.backend;

import static java.nio.ByteBuffer.allocate;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.backend.FakeBackend.Fault;

/** Bad arguments never reach a backend, which may be native code that trusts them. */
class RawKeyTest {
  private static final byte[] NONCE = new byte[12];
  private static final byte[] AAD = {};

  private final FakeBackend backend = new FakeBackend("fake", bytes -> 0, Fault.NONE);
  private final RawKey key = backend.rawKey(FakeBackend.CIPHER, new byte[32]);
  private final byte[] in = new byte[40];
  private final byte[] out = new byte[40];

  @Test
  void refusesAKeyOrNonceOfTheWrongLength() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> backend.rawKey(FakeBackend.CIPHER, new byte[16]))
        .withMessage("ChaCha20-Poly1305 takes a key of 32 bytes, not 16");
    byte[] nonce = new byte[13];
    assertThatIllegalArgumentException().isThrownBy(() -> key.seal(nonce, AAD, in, 0, 1, out, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> key.open(nonce, AAD, in, 0, 20, out, 0));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> key.seal(nonce, AAD, allocate(1), allocate(20)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> key.open(nonce, AAD, allocate(20), allocate(4)));
    assertThat(backend.log).containsOnly("expand");
  }

  @Test
  void refusesRangesOutsideTheArrays() {
    int[][] ranges = {
      {-1, 16, 0}, {25, 16, 0}, {0, 20, -1}, {0, 20, 37}, {1, 20, Integer.MAX_VALUE}
    };
    for (int[] r : ranges) {
      assertThatIndexOutOfBoundsException()
          .isThrownBy(() -> key.seal(NONCE, AAD, in, r[0], r[1], out, r[2]));
      assertThatIndexOutOfBoundsException()
          .isThrownBy(() -> key.open(NONCE, AAD, in, r[0], r[1], out, r[2]));
    }
    assertThatIndexOutOfBoundsException().isThrownBy(() -> key.seal(NONCE, AAD, in, 0, -1, out, 0));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> key.seal(NONCE, AAD, in, 0, 25, out, 0));
    assertThat(backend.log).containsOnly("expand");
  }

  @Test
  void refusesArraysThatOverlapAskew() {
    assertThatIllegalArgumentException().isThrownBy(() -> key.seal(NONCE, AAD, in, 0, 8, in, 7));
    assertThatIllegalArgumentException().isThrownBy(() -> key.seal(NONCE, AAD, in, 23, 8, in, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> key.open(NONCE, AAD, in, 0, 24, in, 23));
    assertThat(backend.log).containsOnly("expand");
  }

  @Test
  void refusesAnOutputBufferThatCannotTakeTheResult() {
    ByteBuffer source = ByteBuffer.allocateDirect(20);
    assertThatThrownBy(() -> key.seal(NONCE, AAD, source, allocate(35)))
        .isInstanceOf(BufferOverflowException.class);
    assertThatThrownBy(() -> key.open(NONCE, AAD, source, allocate(3)))
        .isInstanceOf(BufferOverflowException.class);
    assertThatThrownBy(() -> key.seal(NONCE, AAD, source, allocate(36).asReadOnlyBuffer()))
        .isInstanceOf(ReadOnlyBufferException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> key.open(NONCE, AAD, source, source));
    assertThat(source.position()).isZero();
    assertThat(backend.log).containsOnly("expand");
  }

  @Test
  void aMessageShorterThanATagIsNotAuthentic() {
    assertThat(key.open(NONCE, AAD, in, 0, 15, out, 0)).isFalse();
    assertThat(key.open(NONCE, AAD, allocate(15), allocate(0))).isFalse();
    assertThat(backend.log).containsOnly("expand");
  }

  @Test
  void ccmRefusesWhatItsLengthFieldCannotHold() {
    byte[] nonce = new byte[13];
    byte[] large = new byte[0x10000 + 8];
    try (RawKey ccm = new BouncyCastleBackend().rawKey(Cipher.AES_CCM_16_64_128, new byte[16])) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> ccm.seal(nonce, AAD, large, 0, 0x10000, large, 0))
          .withMessageContaining("at most 65535 bytes");
      assertThat(ccm.open(nonce, AAD, large, 0, large.length, large, 0)).isFalse();
    }
  }
}
