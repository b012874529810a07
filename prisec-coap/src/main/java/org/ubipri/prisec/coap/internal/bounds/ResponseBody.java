package org.ubipri.prisec.coap.internal.bounds;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * Stands for the memory that a response and its request take. Each block of a response keeps all of
 * that alive, and inherits this, which is an observer only for that purpose.
 */
public final class ResponseBody extends MessageObserverAdapter {
  private final long bytes;

  /** Weak, since this outlives the blocks, and they alone may keep the response. */
  private final Reference<Response> whole;

  private ResponseBody(Exchange exchange, Response response) {
    super(true);
    this.bytes = sizeOf(exchange, response);
    this.whole = new WeakReference<>(response);
  }

  /** Call it before the response is split. */
  public static void attach(Exchange exchange, Response whole) {
    whole.addMessageObserver(new ResponseBody(exchange, whole));
  }

  /** The same for each block of one response. */
  static ResponseBody of(Exchange exchange, Response response) {
    ResponseBody whole = response.getMessageObserver(ResponseBody.class);
    return whole != null ? whole : new ResponseBody(exchange, response);
  }

  /** The bytes of {@link #of}, without making an object for each small response. */
  public static long bytesOf(Exchange exchange, Response response) {
    ResponseBody whole = response.getMessageObserver(ResponseBody.class);
    return whole != null ? whole.bytes : sizeOf(exchange, response);
  }

  /** The transfer of a block that is leaving the block-wise layer, if that keeps one. */
  static @Nullable BlockTransfer transferOf(Response block) {
    ResponseBody body = block.getMessageObserver(ResponseBody.class);
    return body == null ? null : BlockTransfer.of(block, body.whole.get());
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
