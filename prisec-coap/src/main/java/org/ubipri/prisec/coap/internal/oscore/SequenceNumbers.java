package org.ubipri.prisec.coap.internal.oscore;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;

/**
 * Hands out each sender sequence number once, from blocks that were reserved before use (RFC 8613,
 * appendix B.1.1). A crash wastes the rest of a block and repeats nothing. A number from the {@link
 * SequenceClock} is <i>paced</i>: it is not handed out before its time.
 */
public final class SequenceNumbers {
  /** A Partial IV has at most five bytes (section 7.2.1). */
  public static final long LIMIT = 1L << 40;

  /** Small at first, since the next process must wait out what a short-lived one has wasted. */
  private static final int FIRST_BLOCK = 4;

  private static final int LARGEST_PACED_BLOCK = 32;
  private static final int LARGEST_BLOCK = 1 << 16;

  /** So many are left to the messages that cannot borrow a nonce. */
  private static final int SET_ASIDE = 16;

  /** The next number's time has not come, or its reservation is still under way. */
  public static final class TooEarly extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Duration delay;

    public TooEarly(Duration delay) {
      super("The next sequence number is due in " + delay, null, false, false);
      this.delay = delay;
    }

    public Duration delay() {
      return delay;
    }
  }

  private final IntToLongFunction reserve;
  private final @Nullable InstantSource clock;
  private final long longestWait;
  private final long offset;
  private int blockSize = FIRST_BLOCK;
  private long next;
  private long end;
  private long taken;

  /** The clock's number when one was last taken. */
  private long lastTick;

  private SequenceNumbers(
      IntToLongFunction reserve,
      @Nullable InstantSource clock,
      long longestWait,
      long end,
      long offset) {
    this.offset = offset;
    this.reserve = reserve;
    this.clock = clock;
    this.longestWait = longestWait;
    this.end = end;
  }

  /** For keys that die with this process, whose numbers therefore need no record. */
  public static SequenceNumbers inMemory() {
    return new SequenceNumbers(count -> LIMIT, null, 0, LIMIT, 0);
  }

  /**
   * For keys that outlive this process, without pacing.
   *
   * @param reserve durably sets aside so many numbers and returns the first, or throws
   */
  public static SequenceNumbers durable(IntToLongFunction reserve) {
    return new SequenceNumbers(reserve, null, 0, 0, 0);
  }

  /** The same with pacing, if the store's numbers come from the clock. */
  public static SequenceNumbers paced(IntToLongFunction reserve, InstantSource clock) {
    return paced(reserve, clock, 0);
  }

  /** The same, with {@code offset} added to each number that is handed out. */
  public static SequenceNumbers paced(IntToLongFunction reserve, InstantSource clock, long offset) {
    return new SequenceNumbers(reserve, clock, SequenceClock.MAX_LEAD, 0, offset);
  }

  /**
   * The same for a counter that is also used without pacing, as a device's is. It waits out only
   * what a paced process can have set aside: beyond that, numbers have been sent early already.
   */
  public static SequenceNumbers brieflyPaced(IntToLongFunction reserve, InstantSource clock) {
    return new SequenceNumbers(reserve, clock, LARGEST_PACED_BLOCK, 0, 0);
  }

  /** Makes sure that a number is at hand. */
  synchronized void prepare() {
    if (next < end) {
      return;
    }
    int count = isPacedAt(tick()) ? Math.min(blockSize, LARGEST_PACED_BLOCK) : blockSize;
    long first = reserve.applyAsLong(count);
    if (first >= LIMIT - offset) {
      throw new ProtectionException(
          Reason.KEY_EXHAUSTED, "The context has used every sequence number. Rotate it.");
    }
    if (first < end) {
      throw new ProtectionException(
          Reason.STORE_FAILED,
          "The context store went back to sequence number " + first + " from " + end + ".");
    }
    next = first;
    end = Math.min(first + count, LIMIT - offset);
    blockSize = Math.min(2 * count, LARGEST_BLOCK);
  }

  /** Throws {@link TooEarly} and changes nothing if the number must wait. */
  synchronized long take() {
    prepare();
    if (clock != null && next >= SequenceClock.FIRST) {
      Instant now = clock.instant();
      long tick = SequenceClock.at(now);
      if (isPacedAt(tick) && next >= tick) {
        throw new TooEarly(Duration.between(now, SequenceClock.timeOf(next)));
      }
      lastTick = tick;
    }
    taken++;
    return offset + next++;
  }

  /** Whether a response that can use its request's nonce should, lest the numbers run short. */
  synchronized boolean areScarce() {
    long tick = tick();
    return isPacedAt(tick) && (tick == lastTick || tick - next < SET_ASIDE);
  }

  /** Whether the counter leads a plausible clock by so much that a rollback could repeat it. */
  public synchronized boolean leadTheClock() {
    long tick = tick();
    return tick > 0 && next - tick > SequenceClock.MAX_LEAD;
  }

  /** At least so many messages have had a number, as far as this process can tell. */
  public synchronized long messages() {
    return Math.max(taken, messagesBelow(next));
  }

  /** A number counts its context's messages only if its counter began at zero. */
  public static long messagesBelow(long number) {
    return number < SequenceClock.FIRST ? number : 0;
  }

  private boolean isPacedAt(long tick) {
    return tick > 0 && next - tick <= longestWait;
  }

  /** The first number that is not due, or 0 if these do not follow the clock. */
  private long tick() {
    return clock == null || next < SequenceClock.FIRST ? 0 : SequenceClock.at(clock.instant());
  }
}
