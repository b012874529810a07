package org.ubipri.prisec.coap.internal.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.CopyCheck;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.session.RequestOutcome;

/** What the resources that drop copies can add to the server's own knowledge of a request. */
public record StoredRequests(@Nullable CopyCheck check) {
  public static final StoredRequests NONE = new StoredRequests(null);

  static Receipt receiptOf(RequestId request) {
    return new Receipt(request.grant(), request.number());
  }

  boolean covers(Arrival arrival, Request request) {
    return check != null && check.covers(arrival.device(), request);
  }

  /**
   * Improves on the answer to an inquiry. A request that was not stored may have gone to another
   * resource and run there, and the inquiry does not tell. So its device is asked for a copy.
   */
  CompletableFuture<RequestOutcome> refine(String device, RequestId request, RequestOutcome known) {
    boolean isUnknown = known == RequestOutcome.Bare.UNKNOWN;
    if (check == null
        || !(isUnknown || known == RequestOutcome.Bare.LOST)
        || !check.covers(device)) {
      return completedFuture(known);
    }
    RequestOutcome otherwise = isUnknown ? RequestOutcome.Bare.COPY_WANTED : known;
    return check
        .has(device, receiptOf(request))
        .toCompletableFuture()
        .thenApply(
            stored ->
                stored
                    ? new RequestOutcome.Replied(new Response(ResponseCode.CHANGED))
                    : otherwise);
  }
}
