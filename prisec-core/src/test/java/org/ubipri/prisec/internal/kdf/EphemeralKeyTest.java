package org.ubipri.prisec.internal.kdf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.testkit.ObjectGraph;
import org.ubipri.prisec.testkit.SecretSearch;

class EphemeralKeyTest {
  private static final HexFormat HEX = HexFormat.of();

  private static EphemeralKey keyOf(byte[] privateKey) {
    return new EphemeralKey(
        new Random() {
          @Override
          public void nextBytes(byte[] bytes) {
            System.arraycopy(privateKey, 0, bytes, 0, bytes.length);
          }
        });
  }

  /** Sections 5.2 and 6.1. The second point has its top bit set, which must be ignored. */
  @ParameterizedTest
  @CsvSource({
    "a546e36bf0527c9d3b16154b82465edd62144c0ac1fc5a18506a2244ba449ac4, e6db6867583030db3594c1a424b15f7c726624ec26b3353b10a903a6d0ab1c4c, c3da55379de9c6908e94ea4df28d084f32eccf03491c71f754b4075577a28552",
    "4b66e9d4d1b4673c5ad22691957d6af5c11b6421e0ea01d42ca4169e7918ba0d, e5210f12786811d3f4b7959d0538ae2c31dbe7106fc03c3efc4cd549c715a493, 95cbde9476e8907d7aade45cb4b873f88b595a68799fa152e6f8f7647aac7957",
    "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a, de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f, 4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742",
    "5dab087e624a8a4b79e17f8b83800ee66f3bb1292618b6fd1c2f8b27ff88e0eb, 8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a, 4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742"
  })
  void givesTheResultsOfRfc7748(String scalar, String point, String result) {
    assertThat(keyOf(HEX.parseHex(scalar)).agree(HEX.parseHex(point)))
        .isEqualTo(HEX.parseHex(result));
  }

  @Test
  void aThousandRoundsEndAsInRfc7748() {
    byte[] point = HEX.parseHex("09" + "00".repeat(31));
    byte[] scalar = point;
    assertThat(HEX.formatHex(keyOf(scalar).publicKey()))
        .isEqualTo("422c8e7a6227d7bca1350b3e2bb7279f7897b87bb6854b783c60e80311ae3079");

    for (int round = 0; round < 1000; round++) {
      byte[] result = keyOf(scalar).agree(point);
      point = scalar;
      scalar = result;
    }

    assertThat(HEX.formatHex(scalar))
        .isEqualTo("684cf59ba83309552800ef566f2f4d3c1c3887c49360e3875f2eb94d99532c51");
  }

  /** 0, 1, the two of order 8, and p - 1, p and p + 1. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "0000000000000000000000000000000000000000000000000000000000000000",
        "0100000000000000000000000000000000000000000000000000000000000000",
        "e0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
        "5f9c95bca3508c24b1d0b1559c83ef5b04445cc4581c8e86d8224eddd09f1157",
        "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
        "edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
        "eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f"
      })
  void aPointOfLowOrderGivesNoResultWhateverItsTopBit(String digits) {
    byte[] point = HEX.parseHex(digits);
    assertThat(new EphemeralKey(new Random(1)).agree(point)).isNull();

    point[31] |= (byte) 0x80;
    assertThat(new EphemeralKey(new Random(2)).agree(point)).isNull();
  }

  @Test
  void aKeyServesOnceAndIsThenGone() {
    EphemeralKey key = new EphemeralKey(new Random(1));
    byte[] peer = new EphemeralKey(new Random(2)).publicKey();
    assertThat(new ObjectGraph(key).addKeysTo(new SecretSearch()))
        .containsExactly("EphemeralKey.privateKey");

    assertThat(key.agree(peer)).isNotNull();

    assertThat(new ObjectGraph(key).addKeysTo(new SecretSearch())).isEmpty();
    assertThatIllegalStateException().isThrownBy(() -> key.agree(peer));
  }
}
