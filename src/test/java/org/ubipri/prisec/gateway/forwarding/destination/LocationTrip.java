package org.ubipri.prisec.gateway.forwarding.destination;

import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.eclipse.californium.core.coap.OptionSet;
import org.ubipri.prisec.gateway.requests.Failure;

/** Lets the fuzzer take a Location header to a device, and the device's next request back. */
public final class LocationTrip {
  private static final BaseUri BASE = new BaseUri(URI.create("http://my_host/api?key=s3cret"));

  private LocationTrip() {}

  /** The options that the device is told. */
  public static OptionSet told(String header) {
    OptionSet options = new OptionSet();
    new CreatedLocation(BASE, List.of("r")).fromHttp(header, "/api/items/new?key=s3cret", options);
    return options;
  }

  /** What the upstream is asked for when the device follows them, unless it is refused. */
  public static Optional<String> followed(OptionSet told) {
    OptionSet request = new OptionSet();
    told.getLocationPath().forEach(request::addUriPath);
    told.getLocationQuery().forEach(request::addUriQuery);
    try {
      return Optional.of(BASE.target(UriSuffix.of(request, 1, BASE)));
    } catch (Failure e) {
      return Optional.empty();
    }
  }
}
