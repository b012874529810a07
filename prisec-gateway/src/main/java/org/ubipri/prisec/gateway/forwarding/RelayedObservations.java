package org.ubipri.prisec.gateway.forwarding;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.forwarding.destination.CoapDestination;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;

/** The observations that one route relays, within its limit. */
final class RelayedObservations {
  private final Set<ObservationRelay> relays = ConcurrentHashMap.newKeySet();
  private final GatewayConfig.Route route;
  private final CoapDestination destination;
  private final Dispatch dispatch;
  private final DeviceAccess access;
  private boolean ended;

  RelayedObservations(
      GatewayConfig.Route route,
      CoapDestination destination,
      Dispatch dispatch,
      DeviceAccess access) {
    this.route = route;
    this.destination = destination;
    this.dispatch = dispatch;
    this.access = access;
  }

  /** Null if there is no room. */
  synchronized @Nullable ObservationRelay admit(DeviceRequest request) {
    if (isFullFor(request.peer().device())) {
      relays.removeIf(ObservationRelay::closeIfOver);
    }
    // Nothing would review or close a relay that a reload has just missed.
    if (ended || isFullFor(request.peer().device())) {
      return null;
    }
    ObservationRelay relay = new ObservationRelay(request, route, access, destination, dispatch);
    relays.add(relay);
    return relay;
  }

  /** The second half is for devices that have none, so that a few cannot take all. */
  private boolean isFullFor(String device) {
    int limit = destination.settings().observers();
    long own = relays.stream().filter(it -> it.device().equals(device)).count();
    return relays.size() >= (own == 0 ? limit : (limit + 1) / 2) || own >= Bulkhead.MAX_PER_DEVICE;
  }

  void review() {
    relays.forEach(ObservationRelay::review);
    relays.removeIf(ObservationRelay::closeIfOver);
  }

  synchronized void endAll() {
    ended = true;
    Failure changed =
        new Failure(Failure.Kind.ROUTE_BUSY, "The route " + route.name() + " was changed.");
    relays.forEach(relay -> relay.end(changed));
    review();
  }
}
