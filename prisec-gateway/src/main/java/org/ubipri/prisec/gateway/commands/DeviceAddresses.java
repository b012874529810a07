package org.ubipri.prisec.gateway.commands;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.EndpointContext;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.exchange.SessionContext;

/** Where a request reaches a device: at its last address, and from the listener that it used. */
final class DeviceAddresses {
  /** Another listener would not pass the device's NAT, and may be tied to a lower floor. */
  record Way(Endpoint listener, EndpointContext destination) {}

  private record Sighting(InetSocketAddress address, Endpoint listener) {}

  private final PrisecServer protection;
  private final List<Endpoint> listeners;

  /** Empty if there is only one listener. */
  private final Map<String, Sighting> sightings = new ConcurrentHashMap<>();

  DeviceAddresses(PrisecServer protection, List<Endpoint> listeners) {
    this.protection = protection;
    this.listeners = listeners;
  }

  void heard(String device, InetSocketAddress address, Endpoint listener) {
    if (listeners.size() > 1) {
      Sighting now = new Sighting(address, listener);
      if (!now.equals(sightings.get(device))) {
        sightings.put(device, now);
      }
    }
  }

  /** Empty until this gateway has heard the device. */
  Optional<Way> wayTo(String device) {
    Optional<EndpointContext> destination = protection.destinationOf(device);
    if (destination.orElse(null) instanceof SessionContext session) {
      return Optional.of(new Way(session.endpoint(), session));
    } else if (listeners.size() == 1) {
      return destination.map(it -> new Way(listeners.get(0), it));
    }
    Sighting last = sightings.get(device);
    return last == null
        ? Optional.empty()
        : destination
            .filter(it -> it.getPeerAddress().equals(last.address()))
            .map(it -> new Way(last.listener(), it));
  }

  /** Forgets the devices that have left memory. */
  void prune() {
    sightings.forEach(
        (device, last) -> {
          if (protection.destinationOf(device).isEmpty()) {
            sightings.remove(device, last);
          }
        });
  }
}
