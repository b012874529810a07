package org.ubipri.prisec.gateway.queue;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.forwarding.Dispatch;
import org.ubipri.prisec.gateway.forwarding.RouteHandler;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.gateway.requests.Sender;
import org.ubipri.prisec.gateway.requests.Undeliverable;

/** Stores a route's POSTs and PUTs for its courier. */
public final class QueuedRoute implements RequestHandler {
  private final GatewayConfig.Route route;
  private final String name;
  private final RouteHandler direct;
  private final Dispatch dispatch;
  private final QueueWriter writer;
  private final Courier courier;
  private final QueueMeters.Counts counts;
  private final AtomicInteger storing = new AtomicInteger();

  QueuedRoute(
      GatewayConfig.Route route,
      RouteHandler direct,
      Dispatch dispatch,
      QueueWriter writer,
      Courier courier,
      QueueMeters.Counts counts) {
    this.route = route;
    this.name = route.name();
    this.direct = direct;
    this.dispatch = dispatch;
    this.writer = writer;
    this.courier = courier;
    this.counts = counts;
  }

  /** Only POST and PUT are for this one. */
  public RequestHandler handlerFor(Code method) {
    return route.queues(method) ? this : direct;
  }

  @Override
  public void handle(DeviceRequest request) {
    Request message = request.message();
    if (request.options().getIfMatchCount() > 0 || request.options().hasIfNoneMatch()) {
      // The device would hear of success before anyone had looked at its condition.
      throw new Failure(Failure.Kind.BAD_REQUEST, "A queue takes no If-Match or If-None-Match");
    }
    Sender sender = request.sender();
    try {
      direct.check(message, sender);
    } catch (Undeliverable e) {
      dispatch.answerLater(
          request, name, route.upstream(), CompletableFuture.completedFuture(e.response()));
      return;
    }
    Intake.Entrant entrant =
        new Intake.Entrant(
            name,
            Objects.requireNonNull(route.queue()),
            QueuedMessage.of(message, sender),
            PrisecServer.receiptOf(message).orElse(null));
    storing.incrementAndGet();
    CompletableFuture<Response> response =
        writer
            .store(entrant)
            .whenComplete((it, error) -> storing.decrementAndGet())
            .thenApply(this::responseTo);
    dispatch.answerLater(request, name, route.upstream(), response);
  }

  private Response responseTo(Intake.Result result) {
    switch (result) {
      case STORED -> courier.wake();
      case COPY -> counts.copies().increment();
      case NO_ROOM ->
          throw new Failure(
              Failure.Kind.QUEUE_FULL,
              "The queue of " + name + ", or the device's share of it, is full.");
    }
    return new Response(ResponseCode.CHANGED);
  }

  @Override
  public int underWay() {
    return storing.get() + direct.underWay();
  }

  @Override
  public void giveUp() {
    direct.giveUp();
  }

  @Override
  public void tick() {
    direct.tick();
  }

  @Override
  public void retire() {
    courier.stop();
    direct.retire();
  }
}
