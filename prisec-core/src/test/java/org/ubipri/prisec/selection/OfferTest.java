package org.ubipri.prisec.selection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.profile.Profile;

class OfferTest {
  private static List<Offer> oneForEachPart() {
    return List.of(
        Offer.any(),
        Offer.any().withCiphersNamed("AES"),
        Offer.any().withProfileId("a"),
        Offer.any().withHardwareClass(Profile.named("esp8266").hardwareClass()),
        Offer.any().withMessageBytes(1),
        Offer.any().withObjective(Objective.ENERGY),
        Offer.any().withMinKeyBits(256));
  }

  /** Decisions are remembered by offer, so a part that did not count would get another's cipher. */
  @Test
  void offersAreEqualOnlyIfEveryPartIs() {
    List<Offer> offers = oneForEachPart();
    List<Offer> copies = oneForEachPart();

    for (int i = 0; i < offers.size(); i++) {
      for (int j = 0; j < copies.size(); j++) {
        assertThat(offers.get(i).equals(copies.get(j))).as("%d and %d", i, j).isEqualTo(i == j);
      }
      assertThat(offers.get(i)).hasSameHashCodeAs(copies.get(i));
    }
    assertThat(offers).map(Offer::hashCode).doesNotHaveDuplicates();
  }

  @Test
  void anOfferPrintsItsCiphersAndItsSize() {
    assertThat(Offer.any().withCiphersNamed("Ascon").toString())
        .startsWith("Offer of [Ascon-AEAD128] for 128 bytes");
  }

  @Test
  void aFloorOfZeroIsNoFloor() {
    assertThat(Offer.any().withMinKeyBits(256).withMinKeyBits(0)).isEqualTo(Offer.any());
  }

  @Test
  void aProfilesIdHasUpTo64Characters() {
    assertThat(Offer.any().withProfileId("a".repeat(64)).profileId()).isPresent();
    assertThatThrownBy(() -> Offer.any().withProfileId("a".repeat(65)))
        .hasMessageContaining("at most 64");
  }
}
