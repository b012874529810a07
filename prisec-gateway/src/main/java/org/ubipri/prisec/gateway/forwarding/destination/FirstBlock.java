package org.ubipri.prisec.gateway.forwarding.destination;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.Token;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.common.Futures;

/**
 * Ends an exchange at the first block of its response. Californium would fetch the rest, and not
 * tell the code if that failed.
 */
final class FirstBlock extends MessageInterceptorAdapter {
  private final CompletableFuture<Response> result = new CompletableFuture<>();

  /** Each block of an upload may have its own. */
  private volatile @Nullable Token awaited;

  private FirstBlock() {}

  /** The exchange must have the endpoint to itself, and leaves it unusable if it is cut short. */
  static CompletableFuture<Response> of(
      Endpoint endpoint, Supplier<CompletableFuture<Response>> exchange) {
    FirstBlock watch = new FirstBlock();
    endpoint.addInterceptor(watch);
    var unused = watch.result.whenComplete((reply, error) -> endpoint.removeInterceptor(watch));
    Futures.follow(exchange.get(), watch.result);
    return watch.result;
  }

  static boolean hasMore(Response response) {
    return response.getOptions().hasBlock2() && response.getOptions().getBlock2().isM();
  }

  @Override
  public void sendRequest(Request request) {
    awaited = request.getToken();
  }

  @Override
  public void receiveResponse(Response response) {
    if (hasMore(response)
        && response.getCode() != ResponseCode.CONTINUE
        && response.getToken().equals(awaited)) {
      response.cancel();
      result.complete(response);
    }
  }
}
