package org.ubipri.prisec.internal.select;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.Fixtures.FLOOR_128;
import static org.ubipri.prisec.Fixtures.FLOOR_192;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Fixtures;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.selection.ProfileMatch;
import org.ubipri.prisec.selection.ProfileMatch.Kind;

/** The words of decisions and refusals, which operators act on. */
class ExplanationTest {
  private static final Policy DEFAULT = Policy.named("default");
  private static final Profile PHONE = Profile.named("redmi-note-3");
  private static final ProfileMatch NAMED =
      new ProfileMatch(Optional.of(PHONE), Kind.NAMED, PHONE.hardwareClass(), List.of());

  private static ProfileMatch rule(HardwareClass hardware) {
    return new ProfileMatch(Optional.empty(), Kind.RULE, hardware, List.of());
  }

  private static Decision decide(ProfileMatch match, Offer offer) {
    return new Selector(DEFAULT, cipher -> true, any -> match, Objective.SPEED)
        .select(FLOOR_128, offer);
  }

  private static AbstractThrowableAssert<?, ?> refusalOf(
      Policy policy, Predicate<Cipher> runnable, Offer offer) {
    Selector selector = new Selector(policy, runnable, any -> NAMED, Objective.SPEED);
    return assertThatThrownBy(() -> selector.select(FLOOR_192, offer));
  }

  @Test
  void aDecisionByCostNamesTheObjectiveAndSaysIfTheCostIsExtrapolated() {
    assertThat(decide(NAMED, Offer.any()).toString())
        .isEqualTo(
            "AES-128-GCM: fastest with at least 128 key bits on redmi-note-3 at 128 bytes"
                + " (published, extrapolated)");
    Offer large = Offer.any().withMessageBytes(5 << 20).withObjective(Objective.ENERGY);
    assertThat(decide(NAMED, large).reason())
        .startsWith("least energy")
        .doesNotContain("extrapolated");
  }

  @Test
  void aDecisionWithoutCostsNamesItsRule() {
    ProfileMatch unknown = rule(HardwareClass.UNKNOWN);

    assertThat(decide(rule(PHONE.hardwareClass()), Offer.any()).reason())
        .endsWith("AES-GCM runs in hardware");
    assertThat(decide(unknown, Offer.any()).reason()).endsWith("no sign of AES-GCM in hardware");
    assertThat(decide(unknown, Offer.any().withCiphersNamed("LEA", "RC6")).reason())
        .startsWith("first in the cipher table");
    assertThat(decide(unknown, Offer.any().withCiphersNamed("LEA")).reason())
        .startsWith("the only family left");
  }

  @Test
  void aMatchSaysHowItWasMade() {
    assertThat(NAMED.kind() + ": " + NAMED.reason()).isEqualTo("named: it was named");
  }

  @Test
  void aRefusalSaysWhoseFloorItIsAndWhatWouldHelp() {
    Offer ascon = Offer.any().withCiphersNamed("Ascon");
    Policy weak = Fixtures.policy("\"ciphers\": [\"Ascon\"]");

    refusalOf(DEFAULT, cipher -> true, Offer.any().withMinKeyBits(512))
        .hasMessageContaining("(the device's own floor; ")
        .hasMessageEndingWith("Lower the device's own floor.");
    refusalOf(weak, cipher -> true, ascon)
        .hasMessageNotContaining("own floor")
        .hasMessageContaining("policy test")
        .hasMessageEndingWith(". Change the policy.");
    refusalOf(DEFAULT, cipher -> false, Offer.any())
        .hasMessageEndingWith("Install the native backend, or change the policy.");
  }

  @Test
  void aRefusalListsUpToFourCiphers() {
    refusalOf(DEFAULT, cipher -> false, Offer.any().withCiphersNamed("LEA", "Ascon"))
        .hasMessageContaining("offers only LEA-128-GCM (key under 192 bits), ");
    refusalOf(DEFAULT, cipher -> false, Offer.any().withCiphersNamed("LEA", "Ascon", "ChaCha20"))
        .hasMessageContaining("all 5 offered ciphers");
  }

  @Test
  void aCipherIsChosenForItsLargestMessageAndNoLarger() {
    Offer ccm = Offer.any().withCiphersNamed("AES-CCM-16-64-256");

    assertThat(decide(NAMED, ccm.withMessageBytes(65_535)).cipher())
        .isEqualTo(Cipher.AES_CCM_16_64_256);
    refusalOf(DEFAULT, cipher -> true, ccm.withMessageBytes(65_536))
        .hasMessageContaining("takes at most 65535 bytes");
  }
}
