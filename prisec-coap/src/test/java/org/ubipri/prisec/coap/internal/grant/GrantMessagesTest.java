package org.ubipri.prisec.coap.internal.grant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.Architecture;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.device.Simd;
import org.ubipri.prisec.device.Support;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;

class GrantMessagesTest {
  private static final Offer FULL =
      Offer.any()
          .withCiphersNamed("LEA", "ChaCha20")
          .withProfileId("redmi-note-3")
          .withHardwareClass(
              new HardwareClass(Architecture.AARCH64, Support.YES, Support.NO, Simd.NEON))
          .withMessageBytes(300)
          .withObjective(Objective.ENERGY)
          .withMinKeyBits(192);

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.replace(" ", ""));
  }

  @Test
  void anOfferArrivesWhole() throws CborException {
    assertThat(Offers.decode(Offers.encode(new byte[] {1}, FULL, new byte[32])).offer())
        .isEqualTo(FULL);
  }

  @Test
  void whatALaterVersionAddsToAnOfferIsPassedOver() throws CborException {
    // Cipher 999, architecture "new" with a fifth fact, and key 99.
    Offer offer =
        Offers.decode(hex("a4 01 4101 02 82 1903e7 01 04 85 636e6577 60 60 60 00 1863 81 f6"))
            .offer();

    assertThat(offer)
        .isEqualTo(
            Offer.any()
                .withCiphers(List.of(Cipher.AES_128_GCM))
                .withForwardSecrecy(ForwardSecrecy.NONE));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "a0",
        "a1 01 4101",
        "a1 02 8101",
        "a2 01 40 02 8101",
        "a3 01 4101 02 8101 02 8103",
        "a3 01 4101 02 8101 05 00",
        "a3 01 4101 02 8101 07 20",
        "a3 01 4101 02 8101 08 40",
        "a3 01 4101 02 8101 08 f5",
        "a3 01 4101 02 8101 08 581f 09090909090909090909090909090909090909090909090909090909090909",
        "a3 01 4101 02 8101 08 5821 090909090909090909090909090909090909090909090909090909090909090909",
        "a2 01 4101 02 8101 00",
        "a2 01 4101 02 9bffffffffffffffff"
      })
  void malformedOffersAreRejected(String offer) {
    assertThatExceptionOfType(CborException.class).isThrownBy(() -> Offers.decode(hex(offer)));
  }

  @Property(seed = "9290", tries = 3000)
  void aDamagedOfferIsRejectedOrGivesAnOfferThatCanBeSentAgain(
      @ForAll @IntRange(max = 125) int index, @ForAll byte value) throws CborException {
    byte[] encoded = Offers.encode(new byte[8], FULL, new byte[32]);
    encoded[index % encoded.length] = value;
    Offer offer;
    try {
      offer = Offers.decode(encoded).offer();
    } catch (CborException rejected) {
      return;
    }

    assertThat(Offers.decode(Offers.encode(new byte[8], offer, null)).offer().ciphers())
        .isEqualTo(offer.ciphers());
  }

  @Test
  void everyByteOfBothMessagesEntersTheGrantsSecret() throws CborException {
    byte[] offer = Offers.encode(new byte[8], FULL, null);
    Answer answer =
        Answer.of(new byte[16], Cipher.LEA_192_GCM, Duration.ofHours(1), new byte[4], null, null);
    byte[] otherAnswer = answer.encoded().clone();
    otherAnswer[2] = 1;
    byte[] otherOffer = offer.clone();
    otherOffer[offer.length - 1] ^= 1;
    byte[] secret = answer.masterSecret(new byte[32], null, offer);

    assertThat(Answer.decode(answer.encoded()).masterSecret(new byte[32], null, offer))
        .isEqualTo(secret);
    assertThat(Answer.decode(otherAnswer).masterSecret(new byte[32], null, offer))
        .isNotEqualTo(secret);
    assertThat(answer.masterSecret(new byte[32], null, otherOffer)).isNotEqualTo(secret);
  }

  @Test
  void anOfferHasUpTo512Bytes() throws CborException {
    String start = "a3 01 4101 02 8101 1863 59";

    assertThat(Offers.decode(hex(start + "01f4" + "00".repeat(500))).offer().ciphers()).hasSize(1);
    assertThatExceptionOfType(CborException.class)
        .isThrownBy(() -> Offers.decode(hex(start + "01f5" + "00".repeat(501))));
  }

  @Test
  void anAnswerMayHaveFurtherItemsButNothingAfterThem() throws CborException {
    String items = "50" + "00".repeat(16) + "01 183c 4401020304";

    Answer answer = Answer.decode(hex("86" + items + "a2 03 8100 02 480000000100000007 8100"));

    assertThat(answer.lifetime()).hasMinutes(1);
    assertThat(answer.name()).isEqualTo(0x1_0000_0007L);
    assertThat(Answer.decode(hex("84" + items)).name()).isNull();
    assertThat(answer.senderId()).containsExactly(1, 2, 3, 4);
    for (String bad :
        List.of(
            "84" + items + "00",
            "85" + items + "a1 02 4101",
            "85" + items + "a1 01 581f" + "09".repeat(31),
            "85" + items + "a1 01 5821" + "09".repeat(33),
            "83" + items,
            "84" + items.replace("01 ", "00"))) {
      assertThatExceptionOfType(CborException.class).isThrownBy(() -> Answer.decode(hex(bad)));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRefusalTellsItsCauseAndWhetherTheRequestRan(boolean hasRun) {
    Signal blocked = Signal.decode(Signal.blocked(hasRun));
    Signal floor = Signal.decode(Signal.floor(192, hasRun));

    assertThat(blocked.refusal()).contains("Blocked");
    assertThat(floor.refusal()).contains("192 bits");
    assertThat(List.of(blocked.hasRun(), floor.hasRun())).containsOnly(hasRun);
  }

  @Test
  void aSignalIsReadWithinItsBoundsAndPastFieldsOfALaterVersion() {
    String entry = "781a" + HexFormat.of().formatHex("tag:ubipri.org,2026:prisec".getBytes(UTF_8));
    byte[] ticket = hex("0102030405060708");

    assertThat(Signal.decode(Signal.held(ticket)).ticket()).isEqualTo(ticket);
    assertThat(Signal.decode(hex("a1" + entry + "a2 09 8100 00 01")).kind())
        .isEqualTo(Signal.Kind.RENEW);
    assertThat(Signal.decode(hex("a0" + entry + "a1 00 01"))).as("after the map").isNull();
    assertThat(Signal.decode(hex("a1" + entry + "a1 00 02"))).as("without its ticket").isNull();
    assertThat(Signal.isResembledBy(hex("a1 20 6161"))).isFalse();
  }

  @Test
  void signalsAreToldApartAndFromOtherProblemDetails() {
    assertThat(
            Stream.of(
                Signal.renew(),
                Signal.held(new byte[8]),
                Signal.lost(),
                Signal.blocked(true),
                Signal.floor(192, true),
                Signal.notRun(),
                Signal.unknown(),
                Signal.copyWanted()))
        .allMatch(Signal::isResembledBy)
        .map(it -> Signal.decode(it).kind())
        .containsExactly(Signal.Kind.values());
    assertThat(Stream.of("", "a0", "a1 20 6161", "a1 6161 a1 00 01"))
        .allMatch(it -> Signal.decode(hex(it)) == null);
  }
}
