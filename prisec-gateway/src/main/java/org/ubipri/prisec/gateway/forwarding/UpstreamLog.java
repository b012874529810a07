package org.ubipri.prisec.gateway.forwarding;

import io.github.bucket4j.Bucket;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.gateway.requests.Failure;

/** Says once that a route's upstream is down, and once that it is back. */
final class UpstreamLog {

  private static final Logger LOG = LoggerFactory.getLogger(UpstreamLog.class);

  private final String route;
  private final Object upstream;
  private final AtomicLong answers = new AtomicLong();

  /** An upstream that comes and goes must not flood the log. */
  private final Bucket warnings =
      Bucket.builder()
          .addLimit(it -> it.capacity(5).refillGreedy(1, Duration.ofMinutes(1)))
          .build();

  private final AtomicBoolean down = new AtomicBoolean();

  UpstreamLog(String route, Object upstream) {
    this.route = route;
    this.upstream = upstream;
  }

  /** Call it as a request begins, and tell what it returns of the error, or null for none. */
  Consumer<@Nullable Throwable> watch() {
    long before = answers.get();
    return error -> {
      if (error == null) {
        answered();
      } else if (answers.get() == before) {
        // Or else only this request has failed, or the upstream is back already.
        failed(error);
      }
    };
  }

  private void answered() {
    answers.incrementAndGet();
    if (down.get() && down.compareAndSet(true, false)) {
      LOG.info("The route {} works again: {} answers.", route, upstream);
    }
  }

  private void failed(Throwable error) {
    Throwable cause = Failure.causeOf(error);
    if ((cause instanceof IOException || cause instanceof TimeoutException)
        && !down.get()
        && warnings.tryConsume(1)
        && down.compareAndSet(false, true)) {
      LOG.warn("The route {} is down: {}", route, Failure.of(error, upstream).getMessage());
    }
  }
}
