package org.ubipri.prisec.coap.context;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.ubipri.prisec.internal.io.Checksum;

/**
 * A tenure's file: it ends no later than {@code term} after a moment that two clocks have read.
 * Either may mislead, as the wall clock can be set and the monotonic one starts again at each boot.
 *
 * @param serial counts the folder's tenures, so that no clock decides which are the oldest
 */
record TenurePromise(int tenure, long serial, long wallMillis, long nanos, Duration term) {
  static final int BYTES = Integer.BYTES + 4 * Long.BYTES + Checksum.BYTES;

  static Optional<TenurePromise> parse(byte[] file) {
    return Checksum.verify(file)
        .filter(in -> file.length == BYTES)
        .map(
            in ->
                new TenurePromise(
                    in.getInt(),
                    in.getLong(),
                    in.getLong(),
                    in.getLong(),
                    Duration.ofNanos(in.getLong())))
        .filter(promise -> !promise.term.isNegative());
  }

  byte[] toBytes() {
    return Checksum.seal(
        ByteBuffer.allocate(BYTES)
            .putInt(tenure)
            .putLong(serial)
            .putLong(wallMillis)
            .putLong(nanos)
            .putLong(term.toNanos()));
  }

  /** The least time since the tenure ended, for a reader who knows that it has. */
  Duration endedBefore(long nowWallMillis, long nowNanos) {
    // The stored reading was rounded down, by less than a millisecond.
    Duration byWall =
        Duration.ofMillis(nowWallMillis).minusMillis(wallMillis).minusMillis(1).minus(term);
    // A reboot that goes unnoticed gives less than the uptime, and so is safe too.
    boolean rebooted = nowNanos < nanos;
    Duration uptime = Duration.ofNanos(nowNanos);
    Duration byMonotonic = rebooted ? uptime : uptime.minusNanos(nanos).minus(term);
    Duration least = byWall.compareTo(byMonotonic) < 0 ? byWall : byMonotonic;
    return least.isNegative() ? Duration.ZERO : least;
  }
}
