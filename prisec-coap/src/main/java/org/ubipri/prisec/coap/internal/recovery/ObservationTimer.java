package org.ubipri.prisec.coap.internal.recovery;

import static java.time.Duration.ofSeconds;

import java.time.Duration;
import java.util.random.RandomGenerator;

/**
 * When an observation is to be registered again. Every wait is random, so that a fleet which lost
 * its server at one moment does not come back at one moment. Ticks may add a second to each.
 */
final class ObservationTimer {
  /** A crash ends observations without a word, so not even a long Max-Age is waited out. */
  private static final long LONGEST_QUIET = Duration.ofMinutes(5).toNanos();

  /** For so long an outage may be a restart, after which observers should be back quickly. */
  private static final long RESTART = ofSeconds(30).toNanos();

  private static final long SHORTEST_ROUND = ofSeconds(3).toNanos();
  private static final long LONGEST_ROUND = ofSeconds(30).toNanos();

  private enum State {
    LISTENING,
    RESTING,
    REGISTERING
  }

  private final RandomGenerator random;
  private State state = State.LISTENING;
  private long dueAt;
  private long deafSince;

  ObservationTimer(RandomGenerator random) {
    this.random = random;
  }

  /** Later than Californium's own refresh, which only its {@code CoapClient} makes. */
  void notified(Duration maxAge, long now) {
    state = State.LISTENING;
    dueAt = now + Math.min(maxAge.toNanos(), LONGEST_QUIET) + upToTwice(ofSeconds(7).toNanos());
  }

  /** Waits out the round under way, if there is one, and at least this long or a second. */
  void rest(Duration atLeast, long now) {
    if (state == State.LISTENING) {
      deafSince = now;
      dueAt = now;
    }
    state = State.RESTING;
    putOff(now + upToTwice(Math.max(atLeast.toNanos(), ofSeconds(1).toNanos())));
  }

  /** Returns the least time that the round gets. */
  Duration beginRound(long now) {
    if (state == State.LISTENING) {
      deafSince = now;
    }
    state = State.REGISTERING;
    dueAt = now + upToTwice(roundAt(now));
    return Duration.ofNanos(roundAt(now));
  }

  /** The server is there, so the round gets its time anew. */
  void progressed(long now) {
    if (state == State.REGISTERING) {
      putOff(now + 2 * roundAt(now));
    }
  }

  /** The server has the registration, and may take a while to answer it. */
  void acknowledged(long now) {
    if (state == State.REGISTERING) {
      putOff(now + LONGEST_ROUND);
    }
  }

  boolean isRegistering() {
    return state == State.REGISTERING;
  }

  boolean isDue(long now) {
    return now - dueAt >= 0;
  }

  private long roundAt(long now) {
    long outage = now - deafSince;
    return outage < RESTART ? SHORTEST_ROUND : Math.min(LONGEST_ROUND, outage / 4);
  }

  private long upToTwice(long nanos) {
    return nanos + random.nextLong(nanos);
  }

  private void putOff(long until) {
    if (until - dueAt > 0) {
      dueAt = until;
    }
  }
}
