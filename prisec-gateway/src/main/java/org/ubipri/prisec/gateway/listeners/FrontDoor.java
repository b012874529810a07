package org.ubipri.prisec.gateway.listeners;

import java.util.function.Consumer;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.observe.ObserveRelation;

/** The one resource that Californium sees. Observers are kept by what they observe, not here. */
final class FrontDoor extends CoapResource {
  private final Consumer<Exchange> handler;

  FrontDoor(Consumer<Exchange> handler) {
    super("");
    this.handler = handler;
    setObservable(true);
    // A notification may be a command, and the lack of an acknowledgement shows who has gone.
    setObserveType(CoAP.Type.CON);
  }

  @Override
  public void handleRequest(Exchange exchange) {
    handler.accept(exchange);
  }

  /** Californium's list is copied on each change, which a large fleet could not afford. */
  @Override
  public void addObserveRelation(ObserveRelation relation) {}
}
