package org.ubipri.prisec.coap.internal.oscore;

import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Accepts each sequence number once (RFC 8613, section 7.4).
 *
 * <p>The window is far wider than the RFC's default of 32, because a lost request is sent again
 * only after seconds, in which a busy client's later ones would have pushed it out.
 */
public final class ReplayWindow {
  public static final int SIZE = 1024;

  /** Numbers up to this one are refused. */
  private long floor = -1;

  private volatile long highest = -1;

  /** A ring with bit n mod SIZE for number n. Traffic that leaves no gaps never needs it. */
  private long @Nullable [] seen;

  /** Whether {@link #accept} would succeed now. It spares a replay the cost of its tag. */
  public boolean isFresh(long number) {
    return number > highest || fillsGap(number);
  }

  private synchronized boolean fillsGap(long number) {
    return number > floor && seen != null && (seen[word(number)] & bit(number)) == 0;
  }

  /** Checks and records a number in one step. Call it only once the message's tag has verified. */
  synchronized boolean accept(long number) {
    if (!isFresh(number)) {
      return false;
    }
    if (seen == null) {
      if (number == floor + 1) {
        floor = highest = number;
        return true;
      }
      seen = new long[SIZE / Long.SIZE];
    }
    if (number > highest) {
      floor = Math.max(floor, number - SIZE);
      for (long skipped = Math.max(highest, floor) + 1; skipped < number; skipped++) {
        seen[word(skipped)] &= ~bit(skipped);
      }
      highest = number;
    }
    seen[word(number)] |= bit(number);
    return true;
  }

  /** Counts all numbers up to this one as seen (RFC 8613, appendix B.1.2). */
  public synchronized void refuseUpTo(long number) {
    floor = Math.max(floor, number);
    if (floor >= highest) {
      highest = floor;
      seen = null;
    }
  }

  /** The numbers below the highest that would still be accepted. */
  public synchronized long[] gaps() {
    return LongStream.range(floor + 1, highest).filter(this::fillsGap).toArray();
  }

  /** The highest number seen, or -1. */
  public long highest() {
    return highest;
  }

  private static int word(long number) {
    return (int) (number % SIZE) / Long.SIZE;
  }

  private static long bit(long number) {
    return 1L << (number % Long.SIZE);
  }
}
