package org.ubipri.prisec.coap.internal.server;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.Exchange;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;
import org.ubipri.prisec.coap.internal.bounds.QuotaMap;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.coap.internal.wire.Requests;

/**
 * Applies the rate limits. A stock client gives a transfer up at 4.29, so its later blocks wait
 * until the limits let them pass.
 */
final class RatePacing {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  /** Before a client's first retransmission. */
  private static final Duration UNACKNOWLEDGED_WAIT = Duration.ofSeconds(1);

  private static final int MAX_PER_PEER = 64;

  /** Exactly one of the two runs, on the exchange's executor. */
  private record Waiting(
      Exchange exchange, Runnable pass, Consumer<Duration> refuse, AtomicBoolean ended) {}

  private final ServingRules rules;
  private final BiConsumer<Duration, Runnable> timer;
  private final QuotaMap<Exchange, Waiting> waiting;

  RatePacing(ServingRules rules, BiConsumer<Duration, Runnable> timer) {
    this.rules = rules;
    this.timer = timer;
    this.waiting =
        new QuotaMap<>(
            new QuotaMap.Limits(
                MAX_PER_PEER, Integer.MAX_VALUE, HeapShare.PACED_BLOCKS.at(rules::endpoints), null),
            it -> it.exchange.execute(() -> end(it, Replies.SHORTEST_WAIT)));
  }

  static boolean covers(Request request) {
    BlockOption upload = request.getOptions().getBlock1();
    return Requests.continuesResponse(request) || (upload != null && upload.getNum() > 0);
  }

  /** {@code refuse} gets the time after which the device may try again. */
  void pace(Exchange exchange, Runnable pass, Consumer<Duration> refuse) {
    Duration delay = delayOf(exchange);
    if (delay.isZero()) {
      pass.run();
      return;
    }
    Waiting block = new Waiting(exchange, pass, refuse, new AtomicBoolean());
    long bytes = HeapShare.EXCHANGE_BYTES + 2L * exchange.getCurrentRequest().getMessageSize();
    waiting.put(Arrival.of(exchange).device(), exchange, block, bytes);
    await(block, delay, Duration.ZERO);
  }

  private Duration delayOf(Exchange exchange) {
    Arrival arrival = Arrival.of(exchange);
    return rules.throttle().delayForBlock(arrival.device(), arrival.getPeerAddress());
  }

  private void await(Waiting block, Duration delay, Duration waited) {
    // The pauses grow, or many blocks that compete for one allowance would ask all the time.
    Duration pause = Collections.max(List.of(delay, waited.dividedBy(4), Duration.ofMillis(1)));
    if (delay.isZero() || pause.compareTo(LONGEST_WAIT.minus(waited)) > 0) {
      end(block, delay);
      return;
    }
    Duration total = waited.plus(pause);
    if (total.compareTo(UNACKNOWLEDGED_WAIT) > 0) {
      block.exchange.sendAccept();
    }
    Runnable again =
        () -> {
          if (!block.ended.get()) {
            await(block, delayOf(block.exchange), total);
          }
        };
    timer.accept(pause, () -> block.exchange.execute(again));
  }

  private void end(Waiting block, Duration delay) {
    waiting.remove(block.exchange);
    if (block.ended.getAndSet(true)) {
      return;
    }
    if (delay.isZero()) {
      block.pass.run();
    } else {
      block.refuse.accept(delay);
    }
  }
}
