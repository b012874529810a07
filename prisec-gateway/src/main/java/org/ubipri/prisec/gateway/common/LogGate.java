package org.ubipri.prisec.gateway.common;

import java.time.Duration;

/** Lets one kind of line into the log once a minute, however often its cause comes back. */
public final class LogGate {
  private static final long PERIOD = Duration.ofMinutes(1).toNanos();

  private long opensAt = System.nanoTime();

  public synchronized boolean admits() {
    long now = System.nanoTime();
    if (now - opensAt < 0) {
      return false;
    }
    opensAt = now + PERIOD;
    return true;
  }
}
