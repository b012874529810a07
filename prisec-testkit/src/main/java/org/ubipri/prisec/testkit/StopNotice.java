package org.ubipri.prisec.testkit;

import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;

/**
 * What a server that stops tells an observer, and the client hides from its caller. It suits tests
 * in which nothing else is non-confirmable.
 */
public final class StopNotice extends MessageInterceptorAdapter {
  private final CompletableFuture<Response> notice = new CompletableFuture<>();

  public static CompletableFuture<Response> to(Endpoint client) {
    StopNotice watch = new StopNotice();
    client.addInterceptor(watch);
    return watch.notice;
  }

  @Override
  public void receiveResponse(Response response) {
    if (response.getType() == CoAP.Type.NON) {
      notice.complete(response);
    }
  }
}
