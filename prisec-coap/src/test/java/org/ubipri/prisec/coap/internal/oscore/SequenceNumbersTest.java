package org.ubipri.prisec.coap.internal.oscore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;

class SequenceNumbersTest {
  @Test
  void blocksDoubleUpToABoundAndNoNumberLiesOutsideOne() {
    List<Integer> blocks = new ArrayList<>();
    long gap = 1 << 20;
    SequenceNumbers numbers =
        SequenceNumbers.durable(
            count -> {
              blocks.add(count);
              return gap * blocks.size();
            });

    assertThat(LongStream.range(0, 5).map(i -> numbers.take()).skip(2))
        .containsExactly(gap + 2, gap + 3, 2 * gap);
    assertThat(numbers.messages()).isEqualTo(2 * gap + 1);
    LongStream.range(0, 1 << 17).forEach(i -> numbers.take());
    assertThat(blocks).startsWith(4, 8, 16, 32, 64, 128).endsWith(32_768, 65_536, 65_536);
  }

  @Test
  void aStoreThatGoesOnWhereItStoppedIsBelieved() {
    SequenceNumbers numbers = SequenceNumbers.durable(new AtomicLong()::getAndAdd);

    assertThat(LongStream.range(0, 200)).allMatch(expected -> numbers.take() == expected);
  }

  /** One more would not fit a Partial IV, and so would repeat the first nonce. */
  @Test
  void theLastNumberIsHandedOutAndNoneAfterIt() {
    long last = SequenceNumbers.LIMIT - 1;
    AtomicLong store = new AtomicLong(last);
    SequenceNumbers numbers = SequenceNumbers.durable(count -> store.getAndIncrement());

    assertThat(numbers.take()).isEqualTo(last);
    assertThatThrownBy(numbers::take)
        .isInstanceOfSatisfying(
            ProtectionException.class,
            it -> assertThat(it.reason()).isEqualTo(Reason.KEY_EXHAUSTED));
  }
}
