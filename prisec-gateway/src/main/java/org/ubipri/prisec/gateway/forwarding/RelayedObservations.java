package org.ubipri.prisec.gateway.forwarding;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.forwarding.destination.CoapDestination;
import org.ubipri.prisec.gateway.forwarding.destination.UpstreamSockets;
import org.ubipri.prisec.gateway.forwarding.destination.UriSuffix;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.RequestHandler;

/** Forwards to a CoAP upstream, and relays observations of it. */
public final class RelayedObservations implements RequestHandler {
  private final GatewayConfig.Route route;
  private final Dispatch dispatch;
  private final DeviceAccess fleet;
  private final Bulkhead bulkhead;
  private final CoapDestination service;
  private final Set<ObservationRelay> relays = ConcurrentHashMap.newKeySet();
  private boolean retired;

  public RelayedObservations(
      GatewayConfig.Route route, Dispatch dispatch, UpstreamSockets sockets, DeviceAccess fleet) {
    this.route = route;
    this.dispatch = dispatch;
    this.fleet = fleet;
    this.bulkhead = new Bulkhead(route.upstream().concurrency(), dispatch.workers());
    this.service = new CoapDestination(route, sockets, dispatch);
  }

  @Override
  public void handle(DeviceRequest call) {
    UriSuffix tail = UriSuffix.of(call.options(), route.path().size(), route.upstream().uri());
    ObservationRelay relay = call.observes() ? admit(call, tail) : null;
    if (relay != null) {
      relay.start(bulkhead, this);
      return;
    }
    // Past the limit of observers, the device gets a plain response (RFC 7641, section 4.1).
    dispatch.answerLater(
        call,
        route.name(),
        route.upstream(),
        bulkhead.run(call.peer().device(), route.upstream().timeout(), () -> send(call, tail)));
  }

  private synchronized @Nullable ObservationRelay admit(DeviceRequest call, UriSuffix tail) {
    if (isFullFor(call)) {
      relays.removeIf(ObservationRelay::closeIfOver);
    }
    // Nothing would review or close a relay that a reload has just missed.
    if (retired || isFullFor(call)) {
      return null;
    }
    ObservationRelay relay = new ObservationRelay(call, tail, route, fleet, service, dispatch);
    relays.add(relay);
    return relay;
  }

  /** The second half is for devices that have none, so that a few cannot take all. */
  private boolean isFullFor(DeviceRequest call) {
    int limit = route.upstream().observers();
    long own = relays.stream().filter(it -> it.device().equals(call.peer().device())).count();
    return relays.size() >= (own == 0 ? limit : (limit + 1) / 2) || own >= Bulkhead.MAX_PER_DEVICE;
  }

  private CompletableFuture<Response> send(DeviceRequest call, UriSuffix tail) {
    CoapDestination.Line line = service.open();
    CompletableFuture<Response> result = new CompletableFuture<>();
    var unused = result.whenComplete((response, error) -> service.release(line, error == null));
    try {
      Request request = service.request(call.readmittedTo(this), tail, line);
      request.addMessageObserver(
          new MessageObserverAdapter() {
            @Override
            public void onResponse(Response response) {
              result.complete(response);
            }

            @Override
            protected void failed() {
              result.completeExceptionally(
                  new Failure(
                      Failure.Kind.UPSTREAM_FAILED,
                      route.upstream()
                          + " cannot be reached, or its response is broken or too long."));
            }
          });
      unused =
          result.whenComplete(
              (response, error) -> {
                if (error != null) {
                  request.cancel();
                }
              });
      line.endpoint().sendRequest(request);
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
    return Dispatch.map(result, service::response);
  }

  @Override
  public void tick() {
    relays.forEach(ObservationRelay::review);
    relays.removeIf(ObservationRelay::closeIfOver);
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
  public synchronized void retire() {
    retired = true;
    relays.forEach(
        relay ->
            relay.end(
                new Failure(
                    Failure.Kind.ROUTE_BUSY, "The route " + route.name() + " was changed.")));
    tick();
    service.retire();
  }
}
