package org.ubipri.prisec.coap.internal.session;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.elements.util.ClockUtil;

/**
 * A time from which to measure spans that must not come out too short. The monotonic clock stands
 * still while a machine sleeps, which only the wall clock shows.
 *
 * @param nanos by the monotonic clock
 * @param skewMillis how far the wall clock is ahead of that
 */
public record ClockReading(long nanos, long skewMillis) {
  /** Less than this is the time that passes between reading the two clocks. */
  private static final long NOISE_MILLIS = 100;

  public static ClockReading now() {
    return at(ClockUtil.nanoRealtime());
  }

  /** From a reading of the monotonic clock that was just taken. */
  static ClockReading at(long nanos) {
    long skew = System.currentTimeMillis() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    return new ClockReading(nanos, skew);
  }

  /** At most this much time has passed. A wall clock that was set forward counts as sleep. */
  public Duration until(ClockReading later) {
    long slept = later.skewMillis - skewMillis;
    return Duration.ofNanos(later.nanos - nanos).plusMillis(slept > NOISE_MILLIS ? slept : 0);
  }
}
