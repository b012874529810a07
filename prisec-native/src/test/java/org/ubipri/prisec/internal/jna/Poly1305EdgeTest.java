package org.ubipri.prisec.internal.jna;

import static java.math.BigInteger.ONE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.bouncycastle.util.Arrays.reverse;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import org.bouncycastle.crypto.engines.ChaCha7539Engine;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.crypto.params.ParametersWithIV;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.backend.RawKey;

/**
 * Poly1305's last reduction matters for a handful of its 2^130 results, so no random message
 * reaches it. These messages are solved for: their sums lie around the modulus and word carries.
 */
class Poly1305EdgeTest {
  private static final BigInteger P = ONE.shiftLeft(130).subtract(BigInteger.valueOf(5));
  private static final BigInteger TOP_BIT = ONE.shiftLeft(128);
  private static final BigInteger CLAMP = new BigInteger("0ffffffc0ffffffc0ffffffc0fffffff", 16);

  /** The last block, for no associated data and 16 bytes of ciphertext. */
  private static final BigInteger LENGTHS = BigInteger.valueOf(16).shiftLeft(64).add(TOP_BIT);

  private static final byte[] KEY = Subject.bytes(32, 1);

  static List<Subject> subjects() {
    return Subject.all().stream().filter(it -> it.cipher() == Cipher.CHACHA20_POLY1305).toList();
  }

  @ParameterizedTest
  @MethodSource("subjects")
  void tagsAreRightAtTheEdgesOfTheField(Subject subject) {
    int tries = 0;
    try (RawKey key = subject.key(KEY)) {
      for (BigInteger edge : List.of(P, ONE.shiftLeft(64), TOP_BIT, ONE.shiftLeft(129))) {
        for (int offset = -6; offset <= 6; offset++) {
          BigInteger sum = edge.add(BigInteger.valueOf(offset)).mod(P);
          byte[] nonce;
          byte[] sealed;
          do {
            nonce = subject.nonce(tries++);
            sealed = solve(nonce, sum);
          } while (sealed == null);
          assertThat(Subject.open(key, nonce, new byte[0], sealed)).as("sum %x", sum).isNotNull();
        }
      }
    }
  }

  /** One block and its tag; null for the three nonces in four where no block gives this sum. */
  private static byte[] solve(byte[] nonce, BigInteger sum) {
    ChaCha7539Engine chacha = new ChaCha7539Engine();
    chacha.init(true, new ParametersWithIV(new KeyParameter(KEY), nonce));
    byte[] oneTimeKey = new byte[32];
    chacha.processBytes(oneTimeKey, 0, oneTimeKey.length, oneTimeKey, 0);
    BigInteger inverse = number(oneTimeKey, 0).and(CLAMP).modInverse(P);
    BigInteger block =
        sum.multiply(inverse).subtract(LENGTHS).multiply(inverse).subtract(TOP_BIT).mod(P);
    return block.compareTo(TOP_BIT) < 0
        ? concatenate(bytes(block), bytes(sum.add(number(oneTimeKey, 16))))
        : null;
  }

  private static BigInteger number(byte[] bytes, int offset) {
    return new BigInteger(1, reverse(Arrays.copyOfRange(bytes, offset, offset + 16)));
  }

  private static byte[] bytes(BigInteger number) {
    return reverse(BigIntegers.asUnsignedByteArray(16, number.mod(TOP_BIT)));
  }
}
