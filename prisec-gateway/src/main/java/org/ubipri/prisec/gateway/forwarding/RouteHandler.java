package org.ubipri.prisec.gateway.forwarding;

import java.net.URI;
import java.net.http.HttpRequest;
import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.forwarding.destination.HttpDestination;
import org.ubipri.prisec.gateway.forwarding.destination.HttpMapping;
import org.ubipri.prisec.gateway.forwarding.destination.UriSuffix;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.RequestHandler;

/** Forwards to an HTTP or HTTPS upstream. */
public final class RouteHandler implements RequestHandler {
  private final GatewayConfig.Route route;
  private final Dispatch dispatch;
  private final Bulkhead bulkhead;
  private final HttpDestination service;

  public RouteHandler(GatewayConfig.Route route, Dispatch dispatch) {
    this.route = route;
    this.dispatch = dispatch;
    this.bulkhead = new Bulkhead(route.upstream().concurrency(), dispatch.workers());
    this.service =
        new HttpDestination(route.upstream(), dispatch.maxBodyBytes(), dispatch.workers());
  }

  @Override
  public void handle(DeviceRequest call) {
    URI upstream = route.upstream().uri();
    Code method = call.request().getCode();
    HttpRequest.Builder request =
        HttpMapping.request(
            call.request(),
            UriSuffix.of(call.options(), route.path().size(), upstream).below(upstream));
    CompletableFuture<Response> response =
        bulkhead
            .run(
                call.peer().device(),
                route.upstream().timeout(),
                () -> service.send(request, call.readmittedTo(this)))
            .thenApply(http -> HttpMapping.response(method, http, upstream, route.path()));
    dispatch.answerLater(call, route.name(), route.upstream(), response);
  }

  @Override
  public void giveUp() {
    bulkhead.giveUp();
  }

  @Override
  public int underWay() {
    return bulkhead.underWay();
  }
}
