package org.ubipri.prisec.coap.internal.layer;

import java.time.Duration;
import java.util.Objects;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.Exchange;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.session.Session;

/** Begins and ends a call's rounds. Each runs as an exchange of its own in Californium. */
final class Rounds {
  private Rounds() {}

  /** Drops the round under way, and sends a copy of the request down the whole stack. */
  static void startOver(Call call, @Nullable Session outdated, Duration patience) {
    Exchange previous = drop(call);
    call.prepareRound(outdated, patience);
    previous.execute(
        () -> {
          Request next = Requests.copyOf(call.request());
          if (!next.isObserve()) {
            next.setToken((byte[]) null);
          }
          next.addMessageObserver(call);
          next.addMessageObserver(Relay.fromNewExchange(call));
          previous.getEndpoint().sendRequest(next);
        });
  }

  /** Drops the round under way without a word to the caller, and returns its exchange. */
  static Exchange drop(Call call) {
    Exchange current = Objects.requireNonNull(call.exchange());
    call.stopListening();
    current.execute(() -> release(current));
    return current;
  }

  /**
   * Completes an exchange without telling its request. Block-wise transfer must forget it too, or
   * the next request for the resource would cancel this one's.
   */
  static void release(Exchange exchange) {
    Attempt attempt = Attempt.on(exchange.getCurrentRequest());
    CachedBlocks.dropTransferOf(attempt == null ? exchange.getCurrentRequest() : attempt.message());
    exchange.executeComplete();
  }
}
