package org.ubipri.prisec.coap.internal.channel;

import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;

/**
 * Lies below reliability, whose retransmissions do not pass {@link ChannelLayer}. One that the
 * rules no longer allow counts as sent and lost, so its timer runs on and its exchange ends as
 * usual.
 */
public final class RepeatsLayer extends AbstractLayer {
  private final ChannelConnector connector;

  public RepeatsLayer(ChannelConnector connector) {
    this.connector = connector;
  }

  @Override
  public void sendRequest(Exchange exchange, Request request) {
    Channel channel = connector.channelOf(request.getDestinationContext());
    if (request.isSent() && channel != null && !channel.verdict().allowsData()) {
      request.setSent(true);
    } else {
      super.sendRequest(exchange, request);
    }
  }

  /** Our own replies hold no data, and a refusal is one of them. */
  @Override
  public void sendResponse(Exchange exchange, Response response) {
    if (response.isSent()
        && !response.isInternal()
        && !ChannelArrival.of(exchange).channel().verdictOn(exchange.getRequest()).allowsData()) {
      response.setSent(true);
    } else {
      super.sendResponse(exchange, response);
    }
  }
}
