package org.ubipri.prisec.gateway.route;

import java.net.URI;
import java.net.http.HttpRequest;
import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.config.GatewayConfig;

/** Forwards to an HTTP or HTTPS upstream. */
final class HttpRoute implements Target {
  private final GatewayConfig.Route route;
  private final Dispatch dispatch;
  private final Bulkhead bulkhead;
  private final HttpService service;

  HttpRoute(GatewayConfig.Route route, Dispatch dispatch) {
    this.route = route;
    this.dispatch = dispatch;
    this.bulkhead = new Bulkhead(route.upstream().concurrency(), dispatch.workers());
    this.service = new HttpService(route.upstream(), dispatch.maxBodyBytes(), dispatch.workers());
  }

  @Override
  public void handle(Call call) {
    URI upstream = route.upstream().uri();
    Code method = call.request().getCode();
    HttpRequest.Builder request =
        HttpMapping.request(
            call.request(), Tail.of(call.options(), route.path().size(), upstream).below(upstream));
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
