package org.ubipri.prisec.coap.internal.endpoint;

import java.time.Duration;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs an endpoint's housekeeping. A layer only so that it shares its timer and life cycle. */
final class Ticker extends AbstractLayer {
  private final long periodMillis;
  private final Runnable tick;
  private final Runnable onDestroy;
  private @Nullable ScheduledFuture<?> timer;

  Ticker(Duration period, Runnable tick, Runnable onDestroy) {
    this.periodMillis = period.toMillis();
    this.tick = tick;
    this.onDestroy = onDestroy;
  }

  @Override
  public synchronized void start() {
    if (timer == null) {
      timer =
          secondaryExecutor.scheduleWithFixedDelay(
              this::tick, periodMillis, periodMillis, TimeUnit.MILLISECONDS);
    }
  }

  @Override
  public synchronized void destroy() {
    if (timer != null) {
      timer.cancel(false);
    }
    onDestroy.run();
  }

  private void tick() {
    try {
      tick.run();
    } catch (RuntimeException e) {
      // An exception would silently end the timer.
      LoggerFactory.getLogger(Ticker.class).error("Housekeeping failed", e);
    }
  }
}
