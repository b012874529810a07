package org.ubipri.prisec.coap.internal.server;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.eclipse.californium.core.network.Exchange;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;
import org.ubipri.prisec.coap.internal.bounds.QuotaMap;
import org.ubipri.prisec.coap.internal.bounds.RequestSource;
import org.ubipri.prisec.coap.internal.wire.Replies;

/**
 * Verified requests that wait for their turn, and hold no thread: a transfer's later blocks for the
 * rate limits, and any request for the sequence number of its response.
 */
public final class WaitingRequests {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  /** Before a client's first retransmission. */
  private static final Duration UNACKNOWLEDGED_WAIT = Duration.ofSeconds(1);

  private static final int MAX_PER_PEER = 64;

  /** Exactly one of the two runs, on the exchange's executor. */
  private record Waiting(
      Exchange exchange,
      Supplier<Duration> remaining,
      Runnable pass,
      Consumer<Duration> refuse,
      AtomicBoolean ended) {}

  private final BiConsumer<Duration, Runnable> timer;
  private final QuotaMap<Exchange, Waiting> waiting;

  public WaitingRequests(IntSupplier endpoints, BiConsumer<Duration, Runnable> timer) {
    this.timer = timer;
    this.waiting =
        new QuotaMap<>(
            new QuotaMap.Limits(
                MAX_PER_PEER, Integer.MAX_VALUE, HeapShare.WAITING_REQUESTS.at(endpoints), null),
            it -> it.exchange.execute(() -> end(it, Replies.SHORTEST_WAIT)));
  }

  /**
   * Runs {@code pass} once {@code remaining} gives zero. If that takes too long, {@code refuse}
   * gets the time after which the device may try again.
   */
  public void hold(
      Exchange exchange, Supplier<Duration> remaining, Runnable pass, Consumer<Duration> refuse) {
    Duration delay = remaining.get();
    if (delay.isZero()) {
      pass.run();
      return;
    }
    Waiting held = new Waiting(exchange, remaining, pass, refuse, new AtomicBoolean());
    long bytes = HeapShare.EXCHANGE_BYTES + 2L * exchange.getCurrentRequest().getMessageSize();
    waiting.put(RequestSource.of(exchange).device(), exchange, held, bytes);
    await(held, delay, Duration.ZERO);
  }

  private void await(Waiting held, Duration delay, Duration waited) {
    // The pauses grow, or many requests that compete for one allowance would ask all the time.
    Duration pause = Collections.max(List.of(delay, waited.dividedBy(4), Duration.ofMillis(1)));
    if (delay.isZero() || pause.compareTo(LONGEST_WAIT.minus(waited)) > 0) {
      end(held, delay);
      return;
    }
    Duration total = waited.plus(pause);
    if (total.compareTo(UNACKNOWLEDGED_WAIT) > 0) {
      held.exchange.sendAccept();
    }
    Runnable again =
        () -> {
          if (!held.ended.get()) {
            await(held, held.remaining.get(), total);
          }
        };
    timer.accept(pause, () -> held.exchange.execute(again));
  }

  private void end(Waiting held, Duration delay) {
    waiting.remove(held.exchange);
    if (held.ended.getAndSet(true)) {
      return;
    }
    if (delay.isZero()) {
      held.pass.run();
    } else {
      held.refuse.accept(delay);
    }
  }
}
