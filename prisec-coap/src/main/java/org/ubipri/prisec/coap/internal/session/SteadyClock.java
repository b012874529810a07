package org.ubipri.prisec.coap.internal.session;

import java.time.Instant;
import java.time.InstantSource;
import org.eclipse.californium.elements.util.ClockUtil;

/** The time of day, except that it goes on at its pace when the system's clock is set back. */
final class SteadyClock implements InstantSource {
  private final Instant start = Instant.now();
  private final long startNanos = ClockUtil.nanoRealtime();

  @Override
  public Instant instant() {
    Instant steady = start.plusNanos(ClockUtil.nanoRealtime() - startNanos);
    Instant system = Instant.now();
    return system.isAfter(steady) ? system : steady;
  }
}
