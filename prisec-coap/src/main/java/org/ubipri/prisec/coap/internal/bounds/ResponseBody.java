package org.ubipri.prisec.coap.internal.bounds;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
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

  /** Californium crops a response in place if it was asked for a later block, and holds none. */
  private @Nullable Response uncropped;

  private ResponseBody(Exchange exchange, Response response) {
    super(true);
    this.bytes = sizeOf(exchange, response);
    this.whole = new WeakReference<>(response);
  }

  /** Call it before the response is split. */
  public static void attach(Exchange exchange, Response whole) {
    ResponseBody body = new ResponseBody(exchange, whole);
    BlockOption asked = exchange.getRequest().getOptions().getBlock2();
    if (asked != null
        && asked.getNum() > 0
        && exchange.getRequest().getCode() == Code.GET
        && whole.isSuccess()
        && !whole.getOptions().hasBlock2()) {
      body.uncropped = new Response(whole.getCode());
      body.uncropped.setOptions(whole.getOptions()).setPayload(whole.getPayload());
      Perishable.passOn(whole, body.uncropped);
    }
    whole.addMessageObserver(body);
  }

  /** Hands over, once, the response that was made anew for this later block. */
  static @Nullable Response takeUncropped(Response block) {
    ResponseBody body = block.getMessageObserver(ResponseBody.class);
    if (body == null) {
      return null;
    }
    Response taken = body.uncropped;
    body.uncropped = null;
    return taken;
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

  /** The response that a block was cut from, if it is still kept. */
  static @Nullable Response wholeOf(Response block) {
    ResponseBody body = block.getMessageObserver(ResponseBody.class);
    return body == null ? null : body.whole.get();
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
