package org.ubipri.prisec.gateway.context;

import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.DeviceTable;

/**
 * Makes each expiry final once it has passed, so that a clock which is set back revives no place.
 */
public final class Expiries {
  private final Database database;
  private final DeviceTable devices;
  private final InstantSource clock;
  private final Runnable putInForce;

  /**
   * The latest expiry that has passed and may not be written yet. It is forgotten once it is, or a
   * clock that was ahead for a moment would end every later place at once.
   */
  private final AtomicLong unwritten = new AtomicLong();

  public Expiries(
      Database database, DeviceTable devices, InstantSource clock, Runnable putInForce) {
    this.database = database;
    this.devices = devices;
    this.clock = clock;
    this.putInForce = putInForce;
  }

  public Whereabouts applyTo(Whereabouts said) {
    Instant end = said.expiresAt();
    if (end == null || said.expired() || end.toEpochMilli() > latest()) {
      return said;
    }
    unwritten.accumulateAndGet(end.toEpochMilli(), Math::max);
    return said.asExpired();
  }

  /** Writes the expiries that have passed. Call it about once a second. */
  public void write() {
    long known = unwritten.accumulateAndGet(clock.millis(), Math::max);
    Instant time = Instant.ofEpochMilli(known);
    while (devices.hasExpiryDue(time)) {
      database.change(() -> devices.markExpired(time));
    }
    // Also when another replica has written them.
    putInForce.run();
    unwritten.compareAndSet(known, 0);
  }

  private long latest() {
    return Math.max(clock.millis(), unwritten.get());
  }
}
