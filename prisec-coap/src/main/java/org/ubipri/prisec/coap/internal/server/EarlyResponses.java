package org.ubipri.prisec.coap.internal.server;

import java.time.Duration;
import java.util.function.BiConsumer;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.ubipri.prisec.coap.internal.bounds.QuotaMap;

/**
 * Responses that wait for their sequence number's time: challenges and notifications under a base
 * context. Of an observation's notifications only the newest waits, as Observe allows.
 */
final class EarlyResponses {
  /** A device's observations, and as many challenges. */
  private static final int MAX_PER_PEER = 128;

  private static final int MAX_IN_ALL = 16_384;

  /** Only the exchange's own executor touches the response. */
  private static final class Waiting {
    final Exchange exchange;
    Response response;

    Waiting(Exchange exchange, Response response) {
      this.exchange = exchange;
      this.response = response;
    }
  }

  private final BiConsumer<Duration, Runnable> timer;
  private final QuotaMap<Exchange, Waiting> waiting =
      new QuotaMap<>(
          new QuotaMap.Limits(MAX_PER_PEER, MAX_IN_ALL, () -> Long.MAX_VALUE, QuotaMap.GIVEN_UP),
          dropped -> dropped.exchange.executeComplete());

  EarlyResponses(BiConsumer<Duration, Runnable> timer) {
    this.timer = timer;
  }

  /** Returns whether the response has taken the place of one that waits. It may not overtake it. */
  boolean supersedes(Exchange exchange, Response response) {
    Waiting earlier = waiting.get(exchange);
    if (earlier != null && earlier.response.isNotification()) {
      earlier.response.onTransferComplete();
      earlier.response = response;
    }
    return earlier != null;
  }

  void add(
      Exchange exchange, Response response, Duration delay, BiConsumer<Exchange, Response> send) {
    waiting.put(Arrival.of(exchange).device(), exchange, new Waiting(exchange, response), 1);
    Runnable resume =
        () -> {
          Waiting due = waiting.get(exchange);
          waiting.remove(exchange);
          if (due != null && !exchange.isComplete()) {
            send.accept(exchange, due.response);
          }
        };
    timer.accept(delay, () -> exchange.execute(resume));
  }
}
