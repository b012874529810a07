package org.ubipri.prisec.gateway.database;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.ubipri.prisec.gateway.config.GatewayConfig;

/**
 * How long a gateway may serve from memory since it last read the database. After that, a device
 * may have been Blocked unnoticed. Each message checks it, so one that waited in a frozen process
 * is not served on waking.
 */
public final class Lease {
  /** By both clocks: one stands still while the machine sleeps, and the other can be set back. */
  public record Moment(long nanos, long millis) {
    public static Moment now() {
      return new Moment(System.nanoTime(), System.currentTimeMillis());
    }
  }

  private volatile Moment renewed = Moment.now();
  private volatile long termMillis = GatewayConfig.DEFAULT_GRACE.toMillis();

  public void setTerm(Duration term) {
    termMillis = term.toMillis();
  }

  /** From a moment before the database was read, since the process may have frozen after it. */
  public void renew(Moment from) {
    renewed = from;
  }

  public boolean holds() {
    return millisLeft() > 0;
  }

  public long millisLeft() {
    Moment from = renewed;
    long passed =
        Math.max(
            TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - from.nanos()),
            System.currentTimeMillis() - from.millis());
    return termMillis - passed;
  }
}
