package org.ubipri.prisec.gateway.forwarding.destination;

import java.net.URI;
import java.util.Collections;
import java.util.List;
import org.eclipse.californium.core.coap.OptionSet;

/** Rewrites the path of a resource that an upstream created into the device's terms. */
final class CreatedLocation {
  private CreatedLocation() {}

  /** Sets nothing if the path lies outside the route. */
  static void set(OptionSet options, List<String> path, URI upstream, List<String> routePath) {
    List<String> base = UriSuffix.segmentsOf(upstream);
    if (Collections.indexOfSubList(path, base) == 0) {
      routePath.forEach(options::addLocationPath);
      path.subList(base.size(), path.size()).forEach(options::addLocationPath);
    }
  }
}
