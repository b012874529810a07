package org.ubipri.prisec.coap.internal.oscore;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ReplayWindowTest {

  @Property(seed = "8613", tries = 200)
  void agreesWithASetOfEveryNumberSeen(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 3000) int stride) {
    Random random = new Random(seed);
    ReplayWindow window = new ReplayWindow();
    Set<Long> seen = new HashSet<>();
    long highest = -1;
    long floor = -1;

    for (int step = 0; step < 2000; step++) {
      long number = Math.max(0, highest + random.nextInt(-2 * stride, stride + 1));
      if (random.nextInt(300) == 0) {
        window.refuseUpTo(number);
        floor = Math.max(floor, number);
        highest = Math.max(highest, number);
        continue;
      }
      boolean fresh = number > floor && number > highest - ReplayWindow.SIZE && seen.add(number);

      assertThat(window.isFresh(number)).isEqualTo(fresh);
      assertThat(window.accept(number)).isEqualTo(fresh);
      highest = fresh ? Math.max(highest, number) : highest;
    }
  }

  @Test
  void theWindowEndsExactlyItsSizeBelowTheHighestNumber() {
    ReplayWindow window = new ReplayWindow();

    assertThat(window.accept(5000)).isTrue();

    assertThat(window.highest()).isEqualTo(5000);
    assertThat(window.isFresh(5000 - ReplayWindow.SIZE)).isFalse();
    assertThat(LongStream.range(5001 - ReplayWindow.SIZE, 5000)).allMatch(window::accept);
  }

  @Test
  void aNumberFarAheadCostsNoMoreThanOneTurnOfTheRing() {
    ReplayWindow window = new ReplayWindow();

    assertThat(List.of(0L, 2L, 1L << 31, 1L << 32, SequenceNumbers.LIMIT - 1))
        .allMatch(window::accept)
        .noneMatch(window::accept);
  }

  /** A server holds a window for every idle device. */
  @Test
  void aWindowWithoutGapsHoldsNoRing() {
    ReplayWindow window = new ReplayWindow();

    assertThat(LongStream.range(0, 10)).allMatch(window::accept);
    assertThat(window).extracting("seen").isNull();
    window.accept(20);
    assertThat(window).extracting("seen").isNotNull();
    window.refuseUpTo(20);
    assertThat(window).extracting("seen").isNull();
  }

  @Test
  void threadsThatRaceAcceptEachNumberOnce() {
    ReplayWindow window = new ReplayWindow();

    long accepted =
        IntStream.range(0, 8)
            .parallel()
            .mapToLong(thread -> LongStream.range(0, 50_000).filter(window::accept).count())
            .sum();

    assertThat(accepted).isEqualTo(50_000);
  }
}
