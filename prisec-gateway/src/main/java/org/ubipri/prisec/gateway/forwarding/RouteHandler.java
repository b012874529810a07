package org.ubipri.prisec.gateway.forwarding;

import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.forwarding.destination.CoapDestination;
import org.ubipri.prisec.gateway.forwarding.destination.Destination;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.RequestHandler;

/** Forwards one route's requests to its destination, within the route's bounds. */
public final class RouteHandler implements RequestHandler {
  private final GatewayConfig.Route route;
  private final Dispatch dispatch;
  private final Bulkhead bulkhead;
  private final Destination destination;

  /** Null unless the destination can be observed. */
  private final @Nullable RelayedObservations observations;

  public RouteHandler(GatewayConfig.Route route, Dispatch dispatch, DeviceAccess access) {
    this.route = route;
    this.dispatch = dispatch;
    this.bulkhead = dispatch.bulkheadFor(route);
    this.destination = dispatch.open(route.upstream());
    this.observations =
        destination instanceof CoapDestination coap
            ? new RelayedObservations(route, coap, dispatch, access)
            : null;
  }

  @Override
  public void handle(DeviceRequest request) {
    Destination.Delivery delivery = destination.prepare(request.message(), route.path());
    ObservationRelay relay =
        observations != null && request.observes() ? observations.admit(request) : null;
    if (relay != null) {
      relay.start(bulkhead, this);
      return;
    }
    // Any other observer gets a plain response (RFC 7641, section 4.1).
    CompletableFuture<Response> response =
        bulkhead.run(
            request.peer().device(),
            route.upstream().timeout(),
            () -> delivery.send(() -> request.readmittedTo(this).sender()));
    dispatch.answerLater(request, route.name(), route.upstream(), response);
  }

  @Override
  public void tick() {
    if (observations != null) {
      observations.review();
    }
  }

  @Override
  public void giveUp() {
    bulkhead.giveUp();
  }

  @Override
  public int underWay() {
    return bulkhead.underWay();
  }

  @Override
  public void retire() {
    if (observations != null) {
      observations.endAll();
    }
    destination.retire();
  }
}
