package org.ubipri.prisec.coap.internal.server;

import java.util.Optional;
import java.util.UUID;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.Exchange;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Receipt;

/** What a resource may ask of the protection about a request that it was given. */
public interface RunningRequest {
  /** Throws {@link IllegalArgumentException} unless it arrived at a PRISEC server's endpoint. */
  static RunningRequest of(Request request) {
    RunningRequest running =
        request.getSourceContext() instanceof VerifiedSource source ? source.running() : null;
    if (running == null) {
      throw new IllegalArgumentException(
          "The request did not arrive at a PRISEC server's endpoint");
    }
    return running;
  }

  /** The same for every copy. */
  UUID idempotencyKey();

  default Optional<Receipt> receipt() {
    return Optional.empty();
  }

  default boolean isCopyInDoubt() {
    return false;
  }

  /**
   * Applies the current rules, and if they forbid the request answers it as one that did not run.
   */
  Optional<Peer> repeatFor(Exchange exchange);
}
