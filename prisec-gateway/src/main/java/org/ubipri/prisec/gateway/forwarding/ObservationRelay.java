package org.ubipri.prisec.gateway.forwarding;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.CoapHandler;
import org.eclipse.californium.core.CoapObserveRelation;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.gateway.common.Futures;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.forwarding.destination.CoapDestination;
import org.ubipri.prisec.gateway.forwarding.destination.UriSuffix;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Diverted;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.gateway.requests.Undeliverable;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;

/** One device's observation of a CoAP upstream. It is not shared, as it carries the identity. */
final class ObservationRelay implements CoapHandler {
  /** Lets the upstream hear the cancellation before the socket closes. */
  private static final Duration LINGER = Duration.ofSeconds(1);

  private volatile DeviceRequest request;
  private final UriSuffix suffix;
  private final GatewayConfig.Route route;
  private final Upstream upstream;
  private final DeviceAccess deviceAccess;
  private final CoapDestination destination;
  private final Dispatch dispatch;

  /** Cancelled if it ends without a response. */
  private final CompletableFuture<Boolean> first = new CompletableFuture<>();

  private CoapDestination.@Nullable Line line;
  private @Nullable CoapObserveRelation relation;
  private @Nullable Request registration;
  private int notifications;
  private boolean ended;

  ObservationRelay(
      DeviceRequest request,
      GatewayConfig.Route route,
      DeviceAccess deviceAccess,
      CoapDestination destination,
      Dispatch dispatch) {
    this.request = request;
    this.suffix = destination.suffixOf(request.message(), route.path());
    this.route = route;
    this.upstream = route.upstream();
    this.deviceAccess = deviceAccess;
    this.destination = destination;
    this.dispatch = dispatch;
  }

  String device() {
    return request.peer().device();
  }

  /** Until its first response, it counts as one of the route's requests. */
  void start(Bulkhead bulkhead, RequestHandler handler) {
    Future<?> acknowledgement = dispatch.acknowledgeSoon(request);
    try {
      var unused =
          bulkhead
              .run(device(), upstream.timeout(), () -> register(handler))
              .whenComplete(
                  (registered, error) -> {
                    acknowledgement.cancel(false);
                    if (error != null) {
                      end(Failure.of(error, upstream));
                    }
                  });
    } catch (Failure e) {
      acknowledgement.cancel(false);
      end(e);
    }
  }

  private CompletableFuture<Boolean> register(RequestHandler handler) {
    Futures.failWith(destination.open().thenAccept(opened -> register(handler, opened)), first);
    return first;
  }

  private synchronized void register(RequestHandler handler, CoapDestination.Line opened) {
    if (ended || !isReadmittedTo(handler)) {
      destination.release(opened, true);
      first.cancel(false);
    } else {
      line = opened;
      observe(registrationOf(request, opened), opened);
    }
  }

  private boolean isReadmittedTo(RequestHandler handler) {
    try {
      request = request.readmittedTo(handler);
    } catch (Diverted e) {
      ended = true;
    }
    return !ended;
  }

  private Request registrationOf(DeviceRequest current, CoapDestination.Line on) {
    return destination.request(current.message(), suffix, current.sender(), on).setObserve();
  }

  /** Californium's client drops late notifications, and registers again when Max-Age runs out. */
  private void observe(Request next, CoapDestination.Line on) {
    registration = next;
    relation =
        new CoapClient()
            .setEndpoint(on.endpoint())
            .setExecutors(dispatch.loop(), dispatch.timer(), true)
            .observe(registration, this);
  }

  /**
   * Registers anew if the upstream's idea of the device is out of date. The environment never
   * becomes more private here, since the device's listener may have set it.
   */
  private synchronized void follow(LoadedDevice loaded, AccessContext own) {
    Peer peer = request.peer();
    AccessContext access =
        AccessContext.of(
            own.level(), Collections.max(List.of(own.environment(), peer.access().environment())));
    boolean same =
        access.equals(peer.access()) && Objects.equals(loaded.owner(), request.loaded().owner());
    if (!same && !ended && own.level() != AccessLevel.BLOCKED && line != null && relation != null) {
      DeviceRequest changed =
          request.with(
              new Peer(peer.device(), access, peer.cipher(), peer.suite(), peer.forwardSecret()),
              loaded);
      try {
        Request next = registrationOf(changed, line);
        request = changed;
        relation.proactiveCancel();
        observe(next, line);
      } catch (Undeliverable e) {
        end(Failure.of(e, upstream));
      }
    }
  }

  @Override
  public void onLoad(CoapResponse received) {
    review();
    Response response =
        destination.response(received.advanced(), suffix, request.sender(), route.path());
    synchronized (this) {
      // The reply to a cancellation has the earlier registration's token.
      if (ended
          || !received
              .advanced()
              .getToken()
              .equals(Objects.requireNonNull(registration).getToken())) {
        return;
      }
      if (received.advanced().isNotification() && received.isSuccess()) {
        request.notifyWith(response, ++notifications);
      } else {
        ended = true;
        request.answer(response);
      }
    }
    first.complete(true);
  }

  @Override
  public void onError() {
    end(
        new Failure(
            Failure.Kind.UPSTREAM_FAILED, upstream + " no longer answers the observation."));
    first.cancel(false);
  }

  /** Ends the observation if the device may no longer use the route, and else follows it. */
  void review() {
    LoadedDevice loaded = deviceAccess.devices().get(device());
    if (loaded != null && !route.admits(loaded.id(), loaded.device().description().groups())) {
      end(new Failure(Failure.Kind.NOT_ALLOWED, "It may no longer observe " + route.name() + "."));
    } else if (loaded != null) {
      follow(loaded, deviceAccess.standingOf(loaded).access());
    }
  }

  synchronized void end(Failure failure) {
    if (!ended) {
      ended = true;
      request.fail(failure);
    }
  }

  /** Once either end is done, tells the upstream and frees the line. */
  synchronized boolean closeIfOver() {
    if (!ended && !request.isCancelled()) {
      return false;
    }
    ended = true;
    // Or one that ends before its first response would keep its turn until the timeout.
    first.cancel(false);
    CoapDestination.Line used = line;
    line = null;
    if (used != null) {
      if (relation != null && !relation.isCanceled()) {
        relation.proactiveCancel();
      }
      var unused =
          dispatch
              .loop()
              .schedule(
                  () -> destination.release(used, false), LINGER.toMillis(), TimeUnit.MILLISECONDS);
    }
    return true;
  }
}
