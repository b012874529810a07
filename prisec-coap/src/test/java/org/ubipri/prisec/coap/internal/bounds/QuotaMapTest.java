package org.ubipri.prisec.coap.internal.bounds;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.rig.VirtualTime;

class QuotaMapTest {
  @AutoClose private final VirtualTime time = new VirtualTime();
  private final List<String> dropped = new ArrayList<>();
  private final QuotaMap<String, String> shares =
      new QuotaMap<>(new QuotaMap.Limits(4, 8, () -> 100, QuotaMap.GIVEN_UP), dropped::add);

  /** An item's first letter is its device. */
  private void put(long bytes, String... items) {
    for (String item : items) {
      shares.put(item.substring(0, 1), item, item, bytes);
    }
  }

  @Test
  void thePeerWithTheMostGivesUpWhatItUsedLongestAgo() {
    put(20, "a1", "b1", "b2", "b3", "c1", "b1");
    put(40, "d1");

    assertThat(dropped).containsExactly("b2", "b3");
    put(20, "e1");
    assertThat(dropped).endsWith("d1");
  }

  @Test
  void aSmallItemOutlastsAnyNumberOfLargerOnes() {
    put(15, "a1");
    put(40, "b1", "c1", "d1", "e1");

    assertThat(dropped).containsExactly("b1", "c1");
  }

  @Test
  void whatHasBeenGivenUpGoesBeforeWhatIsInUse() {
    put(30, "a1");
    time.advance(QuotaMap.GIVEN_UP);
    put(30, "b1", "b2", "b3");

    assertThat(dropped).containsExactly("a1");
  }

  @Test
  void anItemOverTheWholeLimitIsKeptAlone() {
    put(1, "a1");
    put(1000, "b1");

    assertThat(shares.all()).containsExactly("b1");
  }

  @Test
  void whenItIsFullOnlyAPeerWithFewerHasRoom() {
    put(25, "a1", "a2", "b1", "c1");

    assertThat(List.of("a", "b", "d"))
        .map(it -> shares.hasRoomFor(it, 25))
        .containsExactly(false, false, true);
  }

  @Test
  void everyLimitHoldsAndNothingIsLostUntoldWhateverIsPut() {
    Random random = new Random(1);
    Map<String, Long> kept = new HashMap<>();
    for (int step = 0; step < 5000; step++) {
      String item = (char) ('a' + random.nextInt(1 + step % 6)) + "" + random.nextInt(6);
      if (random.nextInt(5) == 0) {
        shares.remove(item);
        kept.remove(item);
      } else {
        kept.put(item, (long) random.nextInt(30));
        put(kept.get(item), item);
        assertThat(dropped).doesNotContain(item);
      }
      time.advance(Duration.ofSeconds(random.nextInt(8)));
      shares.expire(Duration.ofMinutes(1));
      dropped.forEach(kept::remove);
      dropped.clear();

      assertThat(shares.all())
          .containsExactlyInAnyOrderElementsOf(kept.keySet())
          .hasSizeLessThanOrEqualTo(8);
      assertThat(shares.countOf(item.substring(0, 1))).isLessThanOrEqualTo(4);
      assertThat(kept.values().stream().mapToLong(it -> it).sum()).isLessThanOrEqualTo(100);
    }
  }
}
