package org.ubipri.prisec.coap.internal.server;

import org.eclipse.californium.core.coap.EmptyMessage;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.ubipri.prisec.coap.internal.session.GrantHolder;

/** Lies below reliability, and stops those retransmissions of responses that would do harm. */
public final class RetransmissionLayer extends AbstractLayer {
  /**
   * A retransmission must not carry the old network's cipher into a new one. Our own signals hold
   * no data, and the peer needs them to move on.
   */
  @Override
  public void sendResponse(Exchange exchange, Response response) {
    if (response.isSent()
        && !response.isInternal()
        && GrantHolder.isAbandoned(Arrival.of(exchange).session())) {
      response.cancel();
    } else {
      super.sendResponse(exchange, response);
    }
  }

  /**
   * Californium answers a retransmitted registration by repeating the notification in transit. If a
   * newer one is waiting, it then stalls the observation for good, so only an ACK is sent.
   */
  @Override
  public void receiveRequest(Exchange exchange, Request request) {
    Response latest = request.isDuplicate() ? exchange.getCurrentResponse() : null;
    if (latest == null || !latest.isConfirmable() || exchange.getRelation() == null) {
      super.receiveRequest(exchange, request);
    } else if (request.isConfirmable()) {
      sendEmptyMessage(exchange, EmptyMessage.newACK(request));
    }
  }
}
