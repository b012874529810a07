package org.ubipri.prisec.gateway.forwarding;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.forwarding.destination.CoapDestination;
import org.ubipri.prisec.gateway.forwarding.destination.Destination;
import org.ubipri.prisec.gateway.forwarding.downloads.Download;
import org.ubipri.prisec.gateway.forwarding.downloads.RouteDownloads;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Diverted;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.gateway.requests.Sender;
import org.ubipri.prisec.gateway.requests.Undeliverable;

/** Forwards one route's requests to its destination, within the route's bounds. */
public final class RouteHandler implements RequestHandler {
  private final GatewayConfig.Route route;
  private final Dispatch dispatch;
  private final Bulkhead bulkhead;
  private final Destination destination;
  private final RouteDownloads downloads;

  /** Null unless the destination can be observed. */
  private final @Nullable RelayedObservations observations;

  public RouteHandler(GatewayConfig.Route route, Dispatch dispatch, DeviceAccess access) {
    this.route = route;
    this.dispatch = dispatch;
    this.bulkhead = dispatch.bulkheadFor(route);
    this.destination = dispatch.open(route.upstream());
    this.downloads = new RouteDownloads(dispatch.downloads(), route, this, dispatch.loop());
    this.observations =
        destination instanceof CoapDestination coap
            ? new RelayedObservations(route, coap, dispatch, access)
            : null;
  }

  @Override
  public void handle(DeviceRequest request) {
    if (observations != null && request.observes()) {
      // It refuses a bad URI before the observation takes a place.
      var unused = destination.prepare(request.message(), route.path());
      ObservationRelay relay = observations.admit(request);
      if (relay != null) {
        relay.start(bulkhead, this);
        return;
      }
    }
    // Any other observer gets a plain response (RFC 7641, section 4.1).
    if (request.message().getCode() == Code.GET) {
      get(request);
    } else {
      send(request);
    }
  }

  private void get(DeviceRequest request) {
    Download download = downloads.of(request);
    CompletableFuture<Response> block = download.fromCopy();
    if (block != null) {
      var unused =
          block.whenComplete(
              (response, error) -> {
                if (error == null) {
                  request.answer(response);
                } else {
                  request.fail(Failure.of(error, route.upstream()));
                }
              });
      return;
    }
    Destination.Delivery delivery = destination.prepare(request.message(), route.path());
    CompletableFuture<Response> response =
        bulkhead.run(
            request.peer().device(),
            route.upstream().timeout(),
            download::deservesMoreTime,
            () -> download.fetch(delivery));
    dispatch.answerLater(request, route.name(), route.upstream(), response);
  }

  private void send(DeviceRequest request) {
    Destination.Delivery delivery = destination.prepare(request.message(), route.path());
    CompletableFuture<Response> response =
        bulkhead.run(
            request.peer().device(),
            route.upstream().timeout(),
            () -> delivery.send(() -> request.readmittedTo(this).sender()));
    if (request.message().getCode() != Code.FETCH) {
      response =
          response.whenComplete(
              (reply, error) -> {
                if (error == null ? !reply.isClientError() : !Diverted.is(error)) {
                  downloads.changedBy(request);
                }
              });
    }
    dispatch.answerLater(request, route.name(), route.upstream(), response);
  }

  /** Throws a {@link Failure} or {@link Undeliverable} if the destination could never take it. */
  public void check(Request request, Sender sender) {
    var unused = destination.prepare(request, route.path());
    destination.requireFit(sender);
  }

  /** Sends a request that no device waits for, within the route's bounds. */
  public CompletableFuture<Response> deliver(
      String device, Request request, Supplier<Sender> sender) {
    Destination.Delivery delivery = destination.prepare(request, route.path());
    return bulkhead.run(device, route.upstream().timeout(), () -> delivery.deposit(sender));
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
