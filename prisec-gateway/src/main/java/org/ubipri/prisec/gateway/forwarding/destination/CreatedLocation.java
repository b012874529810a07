package org.ubipri.prisec.gateway.forwarding.destination;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.OptionSet;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.internal.text.UriParts;

/**
 * Rewrites the URI of a resource that an upstream created into the device's terms. One that would
 * mean something else there is left out whole: the resource was created all the same.
 */
record CreatedLocation(BaseUri upstream, List<String> routePath) {

  /** CoAP would turn it into the sign that ends the name. */
  private static final Pattern SIGN_IN_NAME = Pattern.compile("(?i)(?:^|&)[^=&]*%3d");

  /** {@code asked} is the request's target, against which the header is resolved (RFC 3986). */
  void fromHttp(String header, String asked, OptionSet to) {
    URI found;
    try {
      found = new URI(new String(header.getBytes(ISO_8859_1), UTF_8));
    } catch (URISyntaxException e) {
      return;
    }
    boolean relative = found.getScheme() == null && found.getRawAuthority() == null;
    if (!relative && !upstream.hasServerOf(found)) {
      return;
    }
    String[] request = asked.split("\\?", 2);
    String path = found.getRawPath();
    String query = found.getRawQuery();
    if (relative && path.isEmpty()) {
      path = request[0];
      query = query == null && request.length > 1 ? request[1] : query;
    } else if (relative && !path.startsWith("/")) {
      path = request[0].substring(0, request[0].lastIndexOf('/') + 1) + path;
    }
    if (query == null || !SIGN_IN_NAME.matcher(query).find()) {
      set(
          upstream.suffixOf(UriParts.segmentsOf(path)),
          UriParts.parametersOf(UriSuffix.withSpaces(query)),
          to);
    }
  }

  /** A query alone refers to the path that was asked for (RFC 7252, section 5.10.7). */
  void fromCoap(OptionSet from, UriSuffix asked, OptionSet to) {
    List<String> path = from.getLocationPath();
    if (!path.isEmpty()) {
      set(
          upstream.suffixOf(path.equals(List.of("")) ? List.of() : path),
          from.getLocationQuery(),
          to);
    } else if (!from.getLocationQuery().isEmpty()) {
      set(asked.segments(), from.getLocationQuery(), to);
    }
  }

  private void set(@Nullable List<String> below, List<String> query, OptionSet to) {
    // The route adds its own again, and they may hold a key.
    List<String> parameters = query.stream().filter(it -> !upstream.adds(it)).toList();
    if (below == null
        || below.contains(".")
        || below.contains("..")
        || parameters.stream().anyMatch(upstream::reserves)
        || !Stream.concat(below.stream(), parameters.stream()).allMatch(UriParts::fitsOption)) {
      return;
    }
    routePath.forEach(to::addLocationPath);
    below.forEach(to::addLocationPath);
    if (to.getLocationPathCount() == 0) {
      // Without a path it would refer to the request's.
      to.addLocationPath("");
    }
    parameters.forEach(to::addLocationQuery);
  }
}
