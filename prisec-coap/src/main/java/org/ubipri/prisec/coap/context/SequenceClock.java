package org.ubipri.prisec.coap.context;

import java.time.Duration;
import java.time.Instant;

/**
 * Sequence numbers that follow the time of day, so that a store which goes back in time repeats no
 * nonce. A store reads {@link #now} once, when no earlier process can use its contexts any more,
 * and from then on reserves from that or from its own counter, whichever is higher. PRISEC sends no
 * such number before its time has come, so all that were sent before lie below the reading.
 *
 * <p>There are only four a second because cf-oscore takes no Partial IV of five bytes. They fit
 * four until 2060.
 */
public final class SequenceClock {
  /** The number at the epoch. Those below it come from counters that began at zero. */
  public static final long FIRST = 1L << 26;

  /** The time from one number to the next. */
  public static final Duration TICK = Duration.ofMillis(250);

  /** A counter that leads the clock by more is not waited for, and so is not safe to restore. */
  public static final long MAX_LEAD = Duration.ofMinutes(1).dividedBy(TICK);

  private static final long TICKS_PER_SECOND = Duration.ofSeconds(1).dividedBy(TICK);
  private static final Instant EPOCH = Instant.parse("2026-10-01T00:00:00Z");

  /** Half of all numbers, so that no clock, however wrong, uses a context up. */
  private static final long LAST = 1L << 39;

  private SequenceClock() {}

  /** The first number whose time has not come, or 0 if the clock is plainly wrong. */
  public static long now() {
    return at(Instant.now());
  }

  /** The same at another time. */
  public static long at(Instant time) {
    // Duration would divide with BigDecimal, and each request under a base context asks twice.
    long seconds = time.getEpochSecond() - EPOCH.getEpochSecond();
    long next = FIRST + seconds * TICKS_PER_SECOND + time.getNano() / TICK.toNanos() + 1;
    return time.isBefore(EPOCH) || next > LAST ? 0 : next;
  }

  /** When a number from {@link #FIRST} on may first be sent. */
  public static Instant timeOf(long number) {
    return EPOCH.plus(TICK.multipliedBy(number - FIRST));
  }
}
