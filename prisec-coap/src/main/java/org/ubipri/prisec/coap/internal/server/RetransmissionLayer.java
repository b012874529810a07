package org.ubipri.prisec.coap.internal.server;

import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.EmptyMessage;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.ubipri.prisec.coap.internal.bounds.Perishable;
import org.ubipri.prisec.coap.internal.bounds.RecentExchanges;
import org.ubipri.prisec.coap.internal.session.GrantHolder;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.ServerSession;

/**
 * Lies below reliability. It keeps replies for retransmissions, and stops those that would do harm.
 */
public final class RetransmissionLayer extends AbstractLayer {
  private final RecentExchanges recent;

  public RetransmissionLayer(RecentExchanges recent) {
    this.recent = recent;
  }

  /**
   * A retransmission must not carry what has lapsed, nor the old network's cipher into a new one.
   * Our own signals hold no data, and the peer needs them to move on.
   */
  @Override
  public void sendResponse(Exchange exchange, Response response) {
    if (response.isSent()
        && (Perishable.hasLapsed(response)
            || (!response.isInternal()
                && VerifiedSource.of(exchange).session() instanceof OscoreSession session
                && GrantHolder.isAbandoned(session)))) {
      response.cancel();
    } else {
      super.sendResponse(exchange, response);
      if (isAllThereIsToRepeat(exchange, response)) {
        recent.keepOnly(exchange, response);
      }
    }
  }

  /** A client's reply is left out, since it may not be repeated after a move. */
  private static boolean isAllThereIsToRepeat(Exchange exchange, Response response) {
    return exchange.isComplete()
        && response.getBytes() != null
        && response.getType()
            == (exchange.getCurrentRequest().isConfirmable() ? CoAP.Type.ACK : CoAP.Type.NON)
        && (!(VerifiedSource.of(exchange) instanceof Arrival it)
            || it.session() instanceof ServerSession);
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
