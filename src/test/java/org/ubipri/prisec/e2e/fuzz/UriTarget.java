package org.ubipri.prisec.e2e.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import org.eclipse.californium.core.coap.OptionSet;
import org.ubipri.prisec.gateway.forwarding.destination.LocationTrip;

/** An upstream's Location header, on its way to a device and back. */
final class UriTarget implements Target {
  @Override
  public boolean test(byte[] input) {
    OptionSet told = LocationTrip.told(new String(input, ISO_8859_1));
    if (told.getLocationPathCount() == 0) {
      require(told.getLocationQuery().isEmpty(), "a query without its path");
      return false;
    }
    require(!told.getLocationQuery().contains("key=s3cret"), "the device learns the route's key");
    LocationTrip.followed(told)
        .ifPresent(
            target -> {
              require(target.matches("/api[/?][!-~]*"), "it leaves the route");
              OptionSet again = LocationTrip.told(target);
              require(again.asSortedList().equals(told.asSortedList()), "its meaning changes");
            });
    return true;
  }
}
