package org.ubipri.prisec.coap.internal.bounds;

import org.eclipse.californium.core.network.Exchange;

/** All that the bounds know of who sent a request. A request's source context implements it. */
public interface RequestSource {
  static RequestSource of(Exchange exchange) {
    return (RequestSource) exchange.getCurrentRequest().getSourceContext();
  }

  /**
   * The device's name, whatever its secret or session. It is empty at a client, which has one peer.
   */
  String device();

  /** Equal for the copies of one request. It keeps none of their content alive. */
  Object request();

  /** Whether a block from {@code next} may continue a transfer that this began. */
  boolean sharesTransferWith(RequestSource next);
}
