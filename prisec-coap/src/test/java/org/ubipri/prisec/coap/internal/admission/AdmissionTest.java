package org.ubipri.prisec.coap.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Offer;

/** An operator's exception to the floor. */
class AdmissionTest {
  private static final Prisec PRISEC = Prisec.builder().build();
  private static final AccessContext AT_256 =
      AccessContext.of(AccessLevel.ADMIN, Environment.PUBLIC);

  private static Admission accepting(int bits) {
    return Admission.of(PRISEC, AT_256, null, Offer.any()).accepting(bits);
  }

  @ParameterizedTest
  @CsvSource({
    "AES, 128, AES-256-GCM, false",
    "AES-128-GCM AES-192-GCM, 128, AES-192-GCM, true",
    "AES-128-GCM, 128, AES-128-GCM, true",
    "AES-128-GCM AES-CCM-16-64-256, 128, AES-CCM-16-64-256, false",
    "AES-128-GCM, 192, , false",
    "AES-192-GCM, 0, , false"
  })
  void aGrantGivesUpNoMoreBitsThanItMust(
      String offered, int bits, String chosen, boolean byException) {
    Ruling ruling = accepting(bits).onOffer(Offer.any().withCiphersNamed(offered.split(" ")));

    assertThat(ruling.cipher()).isEqualTo(chosen == null ? null : Cipher.parse(chosen));
    assertThat(ruling.reason().contains("an exception to the floor of 256")).isEqualTo(byException);
  }

  @Test
  void aBaseCipherIsAcceptedAndTheReasonSaysWhy() {
    assertThat(accepting(128).onCipher(Cipher.AES_CCM_16_64_128))
        .isEqualTo(
            new Ruling.Admitted(
                Cipher.AES_CCM_16_64_128,
                "its base cipher, which is accepted by an exception to the floor of 256 key bits",
                null));
    assertThat(accepting(128).onCipher(Cipher.AES_256_GCM).reason()).doesNotContain("exception");
    assertThat(accepting(192).onCipher(Cipher.AES_CCM_16_64_128).reason())
        .contains("under 192 bits", "--accept-key-bits");
  }

  @Test
  void aShortSecretNeedsItWhateverTheCipher() {
    assertThat(accepting(0).withSecretBits(160).onOffer(Offer.any()).reason())
        .contains("160 bits", "--accept-key-bits");
    assertThat(accepting(128).withSecretBits(160).onOffer(Offer.any()).reason())
        .contains("at least 128 key bits", "exception");
    assertThat(accepting(128).withSecretBits(160).onCipher(Cipher.AES_256_GCM).reason())
        .contains("exception");
  }

  @Test
  void itNeitherRaisesAFloorNorGoesUnder128() {
    AccessContext at128 = AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);

    assertThat(Admission.of(PRISEC, at128, null, Offer.any()).accepting(192).floor())
        .isEqualTo(128);
    assertThat(accepting(64).floor()).isEqualTo(128);
    assertThat(accepting(128).rulesAs(accepting(0))).isFalse();
  }

  @Test
  void itCoversTheFloorOfTheTermsButNotTheDevicesOwn() {
    Offer weak = Offer.any().withCiphersNamed("AES-128-GCM");
    Admission admission =
        Admission.of(PRISEC, AT_256, null, Offer.any().withMinKeyBits(256)).accepting(128);

    assertThat(admission.onOffer(weak).cipher()).isEqualTo(Cipher.AES_128_GCM);
    assertThat(admission.onOffer(weak.withMinKeyBits(192))).isInstanceOf(Ruling.Refused.class);
  }

  @Test
  void itLiftsNoBlockNoListAndNoTagLength() {
    AccessContext blocked = AccessContext.of(AccessLevel.BLOCKED, Environment.PUBLIC);
    for (Admission admission :
        List.of(
            Admission.of(PRISEC, blocked, null, Offer.any()),
            under("\"minTagBytes\": 16"),
            under("\"lastResort\": []"))) {
      Admission lenient = admission.accepting(128);
      Cipher cipher = Cipher.AES_CCM_16_64_128;

      assertThat(lenient.permits(cipher)).isFalse();
      assertThat(admission.onCipher(cipher).reason()).doesNotContain("--accept-key-bits");
      assertThat(
              List.of(
                  lenient.onCipher(cipher),
                  lenient.onOffer(Offer.any().withCiphers(List.of(cipher)))))
          .hasOnlyElementsOfType(Ruling.Refused.class);
    }
  }

  private static Admission under(String setting) {
    String json =
        "{\"schemaVersion\": 1, \"name\": \"own\", \"extends\": \"default-2026-12\", "
            + setting
            + "}";
    return Admission.of(PRISEC.withPolicy(Policy.parse(json, "test")), AT_256, null, Offer.any());
  }
}
