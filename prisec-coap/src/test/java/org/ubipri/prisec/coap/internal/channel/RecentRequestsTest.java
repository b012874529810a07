package org.ubipri.prisec.coap.internal.channel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class RecentRequestsTest {
  private static final byte[] SAME = {1, 2, 3};
  private static final long SECOND = 1_000_000_000;

  private final RecentRequests requests = new RecentRequests();

  @Test
  void anIdThatHasComeRoundIsANewRequestAndEachRecentOneKeepsItsNumber() {
    Random random = new Random(9147);
    for (int sent = 0; sent < 70_000; sent++) {
      assertThat(requests.numberOf(sent & 0xFFFF, SAME, 0, false)).isEqualTo(sent);
      int earlier = sent - random.nextInt(Math.min(sent + 1, RecentRequests.MAX_KEPT));
      assertThat(requests.numberOf(earlier & 0xFFFF, SAME, 0, false)).isEqualTo(earlier);
    }
  }

  @Test
  void otherBytesUnderOneIdAreANewRequest() {
    assertThat(requests.numberOf(7, SAME, 0, false)).isZero();
    assertThat(requests.numberOf(7, new byte[] {1, 2, 4}, 0, false)).isOne();
    assertThat(requests.numberOf(7, SAME, 0, false)).isZero();
  }

  @Test
  void theSameBytesAreANewRequestOnceTheirExchangeHasExpired() {
    assertThat(requests.numberOf(7, SAME, -100 * SECOND, false)).isZero();
    assertThat(requests.numberOf(7, SAME, 147 * SECOND, false)).isZero();
    assertThat(requests.numberOf(7, SAME, 148 * SECOND, false)).isOne();
  }

  @Test
  void aRequestThatIsTakenAnewIsKnownByItsNewNumber() {
    assertThat(requests.numberOf(7, SAME, 0, false)).isZero();
    assertThat(requests.numberOf(7, SAME, 0, true)).isOne();
    assertThat(requests.numberOf(7, SAME, 0, false)).isOne();
  }
}
