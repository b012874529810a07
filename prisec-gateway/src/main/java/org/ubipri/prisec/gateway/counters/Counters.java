package org.ubipri.prisec.gateway.counters;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.ubipri.prisec.gateway.database.Engine;
import org.ubipri.prisec.gateway.devices.Device;

/**
 * Reserves the server's sequence numbers under base contexts. A reservation counts once both the
 * database and a {@link HighWaterMark} cover it, so a database that has gone back in time is found
 * out. It also starts no lower than the {@code SequenceClock} stood at {@link #begin}, which covers
 * a mark that has gone back too. Only the holder of {@link GatewayHome#lock} may reserve.
 */
public interface Counters {
  /** Compares the database with the mark. Call it before any reservation. */
  void begin();

  /** Call it before a secret is handed out, so that no copy of the database passes for unused. */
  void ensureMark();

  /** Above every reservation, though the database has gone back. It needs no lock on the home. */
  long highWater();

  /** Whether a device that has not called yet will come here, so that numbers can await it. */
  boolean servesEveryDevice();

  /**
   * Sets {@code count} numbers aside for each device.
   *
   * @param patience how long it may wait for a writer of other things
   * @return the first number for each, leaving out those whose secret has changed since
   */
  Map<String, Long> reserve(Collection<Device> wanted, int count, Duration patience);

  default Map<String, Long> reserve(Collection<Device> wanted, int count) {
    return reserve(wanted, count, Engine.LOCK_PATIENCE);
  }
}
