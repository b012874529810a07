package org.ubipri.prisec.coap.internal.layer;

import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;

/**
 * Stands for the memory that a response and its request take. Each block of a response keeps all of
 * that alive, and inherits this, which is an observer only for that purpose.
 */
final class Body extends MessageObserverAdapter {
  private final long bytes;

  private Body(long bytes) {
    super(true);
    this.bytes = bytes;
  }

  /** Call it before the response is split. */
  static void attach(Exchange exchange, Response whole) {
    whole.addMessageObserver(new Body(sizeOf(exchange, whole)));
  }

  /** The same for each block of one response. */
  static Body of(Exchange exchange, Response response) {
    Body whole = response.getMessageObserver(Body.class);
    return whole != null ? whole : new Body(sizeOf(exchange, response));
  }

  /** The bytes of {@link #of}, without making an object for each small response. */
  static long bytesOf(Exchange exchange, Response response) {
    Body whole = response.getMessageObserver(Body.class);
    return whole != null ? whole.bytes : sizeOf(exchange, response);
  }

  /** Each payload has a copy, as a datagram or in a transfer's buffer. */
  private static long sizeOf(Exchange exchange, Response response) {
    long request =
        Math.max(
            exchange.getRequest().getPayloadSize(), exchange.getCurrentRequest().getMessageSize());
    return 2 * (request + response.getPayloadSize());
  }

  long bytes() {
    return bytes;
  }
}
