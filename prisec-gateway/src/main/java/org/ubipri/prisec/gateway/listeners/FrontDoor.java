package org.ubipri.prisec.gateway.listeners;

import java.util.function.Consumer;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.observe.ObserveRelation;
import org.eclipse.californium.core.server.MessageDeliverer;
import org.eclipse.californium.core.server.ServerMessageDeliverer;
import org.eclipse.californium.core.server.resources.Resource;
import org.eclipse.californium.elements.config.Configuration;

/** The one resource that Californium sees. Observers are kept by what they observe, not here. */
final class FrontDoor extends CoapResource {
  private final Consumer<Exchange> handler;

  private FrontDoor(Consumer<Exchange> handler) {
    super("");
    this.handler = handler;
    setObservable(true);
    // A notification may be a command, and the lack of an acknowledgement shows who has gone.
    setObserveType(CoAP.Type.CON);
  }

  /** Takes the place of a server's tree of resources. */
  static MessageDeliverer deliverer(Configuration configuration, Consumer<Exchange> handler) {
    CoapResource front = new FrontDoor(handler);
    return new ServerMessageDeliverer(front, configuration) {
      @Override
      protected Resource findResource(Exchange exchange) {
        return front;
      }
    };
  }

  @Override
  public void handleRequest(Exchange exchange) {
    handler.accept(exchange);
  }

  /** Californium's list is copied on each change, which a large fleet could not afford. */
  @Override
  public void addObserveRelation(ObserveRelation relation) {}
}
