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
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.forwarding.destination.CoapDestination;
import org.ubipri.prisec.gateway.forwarding.destination.UriSuffix;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Diverted;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;

/** One device's observation of a CoAP upstream. It is not shared, as it carries the identity. */
final class ObservationRelay implements CoapHandler {
  /** Lets the upstream hear the cancellation before the socket closes. */
  private static final Duration LINGER = Duration.ofSeconds(1);

  private volatile DeviceRequest call;
  private final UriSuffix tail;
  private final GatewayConfig.Route route;
  private final GatewayConfig.Upstream upstream;
  private final DeviceAccess fleet;
  private final CoapDestination service;
  private final Dispatch dispatch;
  private final CompletableFuture<Boolean> first = new CompletableFuture<>();
  private CoapDestination.@Nullable Line line;
  private @Nullable CoapObserveRelation relation;
  private @Nullable Request registration;
  private int notifications;
  private boolean ended;

  ObservationRelay(
      DeviceRequest call,
      UriSuffix tail,
      GatewayConfig.Route route,
      DeviceAccess fleet,
      CoapDestination service,
      Dispatch dispatch) {
    this.call = call;
    this.tail = tail;
    this.route = route;
    this.upstream = route.upstream();
    this.fleet = fleet;
    this.service = service;
    this.dispatch = dispatch;
  }

  String device() {
    return call.peer().device();
  }

  /** Until its first response, it counts as one of the route's requests. */
  void start(Bulkhead bulkhead, RequestHandler target) {
    Future<?> acknowledgement = dispatch.acknowledgeSoon(call);
    try {
      var unused =
          bulkhead
              .run(device(), upstream.timeout(), () -> register(target))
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

  private CompletableFuture<Boolean> register(RequestHandler target) {
    CoapDestination.Line opened = service.open();
    synchronized (this) {
      if (ended || !isReadmittedTo(target)) {
        service.release(opened, true);
        return CompletableFuture.completedFuture(false);
      }
      line = opened;
      observe(opened);
    }
    return first;
  }

  private boolean isReadmittedTo(RequestHandler target) {
    try {
      call = call.readmittedTo(target);
    } catch (Diverted e) {
      ended = true;
    }
    return !ended;
  }

  /** Californium's client drops late notifications, and registers again when Max-Age runs out. */
  private void observe(CoapDestination.Line on) {
    registration = service.request(call, tail, on).setObserve();
    relation =
        new CoapClient()
            .setEndpoint(on.endpoint())
            .setExecutors(dispatch.timer(), dispatch.timer(), true)
            .observe(registration, this);
  }

  /**
   * Registers anew if the upstream's idea of the device is out of date. The environment never
   * becomes more private here, since the device's listener may have set it.
   */
  private synchronized void follow(LoadedDevice member, AccessContext own) {
    Peer peer = call.peer();
    AccessContext access =
        AccessContext.of(
            own.level(), Collections.max(List.of(own.environment(), peer.access().environment())));
    boolean same =
        access.equals(peer.access()) && Objects.equals(member.owner(), call.member().owner());
    if (!same && !ended && own.level() != AccessLevel.BLOCKED && line != null && relation != null) {
      call = call.with(new Peer(peer.device(), access, peer.cipher()), member);
      relation.proactiveCancel();
      observe(line);
    }
  }

  @Override
  public void onLoad(CoapResponse received) {
    review();
    Response response = service.response(received.advanced());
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
        call.notifyWith(response, ++notifications);
      } else {
        ended = true;
        call.answer(response);
      }
    }
    first.complete(true);
  }

  @Override
  public void onError() {
    end(
        new Failure(
            Failure.Kind.UPSTREAM_FAILED, upstream + " no longer answers the observation."));
    first.complete(false);
  }

  /** Ends the observation if the device may no longer use the route, and else follows it. */
  void review() {
    LoadedDevice member = fleet.mirror().member(device());
    if (member != null && !route.admits(member.id(), member.device().description().groups())) {
      end(new Failure(Failure.Kind.NOT_ALLOWED, "It may no longer observe " + route.name() + "."));
    } else if (member != null) {
      follow(member, fleet.standingOf(member).access());
    }
  }

  synchronized void end(Failure failure) {
    if (!ended) {
      ended = true;
      call.fail(failure);
    }
  }

  /** Once either end is done, tells the upstream and frees the line. */
  synchronized boolean closeIfOver() {
    if (!ended && !call.isCancelled()) {
      return false;
    }
    ended = true;
    // Or one that ends before its first response would keep its turn until the timeout.
    first.complete(false);
    CoapDestination.Line used = line;
    line = null;
    if (used != null) {
      if (relation != null && !relation.isCanceled()) {
        relation.proactiveCancel();
      }
      var unused =
          dispatch
              .timer()
              .schedule(
                  () -> service.release(used, false), LINGER.toMillis(), TimeUnit.MILLISECONDS);
    }
    return true;
  }
}
