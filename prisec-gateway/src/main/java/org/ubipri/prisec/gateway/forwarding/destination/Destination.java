package org.ubipri.prisec.gateway.forwarding.destination;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.requests.Sender;
import org.ubipri.prisec.gateway.requests.Undeliverable;

/** Where a route's requests go. It sees messages, and nothing of how a device is answered. */
public sealed interface Destination permits HttpDestination, CoapDestination, MqttDestination {
  /** A request that is fit to send. */
  interface Delivery {
    /**
     * Never blocks. Cancelling the result gives the request up. A refusal for good is a response
     * with 4.xx, and an upstream that is away or busy gives 5.xx or fails the result.
     *
     * @param sender asked after the last wait; if it throws, nothing is sent
     */
    CompletableFuture<Response> send(Supplier<Sender> sender);

    /**
     * Sends it likewise, for the response's code alone. No body is then too long, and a redirect is
     * a refusal.
     */
    default CompletableFuture<Response> deposit(Supplier<Sender> sender) {
      return send(sender);
    }

    /**
     * Sends a GET likewise. If the sink takes the body of its 2.05, the response has only options.
     */
    CompletableFuture<Response> fetch(Supplier<Sender> sender, BodySink sink);
  }

  /**
   * Checks a device's request before it waits for its turn, and leaves it as it is.
   *
   * @param routePath the start of the request's path, which the destination's own replaces
   * @throws Failure if it cannot be sent there
   */
  Delivery prepare(Request request, List<String> routePath);

  /** Throws {@link Undeliverable} if no request can be sent in this sender's names. */
  void requireFit(Sender sender);

  /** No more requests will come. Those that were sent still finish. */
  default void retire() {}
}
