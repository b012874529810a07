package org.ubipri.prisec.gateway.listeners;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.SessionContext;
import org.ubipri.prisec.gateway.activity.Recorder;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.queue.QueuedRoute;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.policy.Environment;

/** Takes each verified request from the listeners to its handler, or refuses it. */
public final class Router {
  private final RouteTable routes;
  private final DeviceCache devices;
  private final Recorder recorder;
  private final MeterRegistry meters;
  private final Counter requests;
  private final Counter forwardSecret;
  private final Counter notForwardSecret;
  private final Map<Failure.Kind, Counter> refusals = new ConcurrentHashMap<>();

  public Router(RouteTable routes, DeviceCache devices, Recorder recorder, MeterRegistry meters) {
    this.routes = routes;
    this.devices = devices;
    this.recorder = recorder;
    this.requests =
        Counter.builder("prisec.gateway.requests")
            .description("Verified requests")
            .register(meters);
    this.forwardSecret = bySecrecy(true, meters);
    this.notForwardSecret = bySecrecy(false, meters);
    this.meters = meters;
    // An upstream's failures are its route's outcomes, and a series that stays 0 would mislead.
    EnumSet.complementOf(
            EnumSet.of(
                Failure.Kind.UPSTREAM_FAILED,
                Failure.Kind.UPSTREAM_TIMEOUT,
                Failure.Kind.QUEUE_FULL))
        .forEach(this::refusalsOf);
  }

  private static Counter bySecrecy(boolean hasIt, MeterRegistry meters) {
    return Counter.builder("prisec.gateway.secrecy")
        .description("Verified requests, by whether they had forward secrecy")
        .tag("forward_secret", Boolean.toString(hasIt))
        .register(meters);
  }

  private Counter refusalsOf(Failure.Kind kind) {
    return refusals.computeIfAbsent(
        kind,
        it ->
            Counter.builder("prisec.gateway.unrouted")
                .description("Verified requests that the gateway turned away")
                .tag("reason", it.name().toLowerCase(Locale.ROOT))
                .register(meters));
  }

  RouteTable routes() {
    return routes;
  }

  /** Takes a verified request from a listener, which may be tied to an environment. */
  void handle(Exchange exchange, @Nullable Environment listener) {
    Peer peer = Peer.of(exchange.getRequest());
    requests.increment();
    (peer.forwardSecret() ? forwardSecret : notForwardSecret).increment();
    recorder.saw(
        peer, SessionContext.addressOf(exchange.getRequest().getSourceContext()), listener);
    var unused = route(exchange, peer, null);
  }

  private Optional<DeviceRequest> review(Exchange exchange, RequestHandler waitedFor) {
    return PrisecServer.readmit(exchange).flatMap(peer -> route(exchange, peer, waitedFor));
  }

  /** Refuses a request or passes it on, but returns it if it belongs where it has waited. */
  private Optional<DeviceRequest> route(
      Exchange exchange, Peer peer, @Nullable RequestHandler waitedFor) {
    LoadedDevice loaded = devices.get(peer.device());
    if (loaded == null) {
      exchange.sendResponse(new Response(ResponseCode.SERVICE_UNAVAILABLE));
      return Optional.empty();
    }
    DeviceRequest request = new DeviceRequest(exchange, peer, loaded, recorder, this::review);
    try {
      RequestHandler handler = routes.handlerOf(request);
      if (PrisecServer.isCopyInDoubt(request.message()) && !(handler instanceof QueuedRoute)) {
        // A reload has just taken the queue away, and this code says that it may have run.
        throw new Failure(
            Failure.Kind.UPSTREAM_TIMEOUT, "It sent a copy to a route without a queue.");
      }
      if (handler.equals(waitedFor)) {
        return Optional.of(request);
      }
      handler.handle(request);
    } catch (Failure failure) {
      refusalsOf(failure.kind()).increment();
      request.fail(failure);
    }
    return Optional.empty();
  }
}
