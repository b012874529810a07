package org.ubipri.prisec.gateway.served;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;

/** A device's resource {@code /lock}, which notes what it is asked and answers with that. */
final class DoorLock extends CoapResource {
  final List<String> runs = new CopyOnWriteArrayList<>();

  private DoorLock() {
    super("lock");
  }

  static DoorLock servedBy(Site site, PrisecClient client) {
    DoorLock lock = new DoorLock();
    CoapServer server = new CoapServer(Transport.defaultConfiguration()).add(lock);
    server.addEndpoint(client.endpoint());
    server.start();
    site.clients.add(0, server::destroy);
    return lock;
  }

  @Override
  public void handleRequest(Exchange exchange) {
    Request request = exchange.getRequest();
    String run =
        request.getCode()
            + " "
            + request.getOptions().getUriQuery()
            + " "
            + request.getPayloadString();
    runs.add(run);
    Response response = new Response(ResponseCode.CHANGED);
    response.setPayload(run);
    exchange.sendResponse(response);
  }
}
