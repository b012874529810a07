package org.ubipri.prisec.internal.select;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Fixtures;
import org.ubipri.prisec.device.HardwareClass;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.selection.ProfileMatch;

class SelectorTest {
  private final ProfileMatch rule =
      new ProfileMatch(Optional.empty(), ProfileMatch.Kind.RULE, HardwareClass.UNKNOWN, List.of());
  private final Selector selector =
      new Selector(Policy.named("default"), cipher -> true, offer -> rule, Objective.SPEED);

  @Test
  void aFullMemoryIsEmptiedByANewOfferAndNotByAKnownOne() {
    for (int bytes = 1; bytes <= Selector.MAX_OFFERS; bytes++) {
      selector.select(Fixtures.FLOOR_192, Offer.any().withMessageBytes(bytes));
    }

    selector.select(Fixtures.FLOOR_128, Offer.any().withMessageBytes(1));
    assertThat(selector.rememberedOffers()).isEqualTo(Selector.MAX_OFFERS);
    selector.select(Fixtures.FLOOR_128, Offer.any().withMinKeyBits(256));
    assertThat(selector.rememberedOffers()).isOne();
  }

  @Test
  void aFloodOfDifferentOffersIsAnsweredRightlyInBoundedMemory() {
    IntStream.rangeClosed(1, 10 * Selector.MAX_OFFERS)
        .parallel()
        .forEach(
            bytes -> {
              Offer offer = Offer.any().withMessageBytes(bytes);
              assertThat(selector.select(Fixtures.FLOOR_192, offer).messageBytes())
                  .isEqualTo(bytes);
            });
    assertThat(selector.rememberedOffers()).isBetween(1, Selector.MAX_OFFERS);
  }
}
