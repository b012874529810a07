package org.ubipri.prisec.gateway.forwarding.destination;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.OptionSet;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriUtils;
import org.ubipri.prisec.gateway.requests.Failure;

/**
 * The part of a request's URI that a device chooses: what lies below its route's path, and the
 * query. Nothing in it can lead out of the route, however an upstream decodes or normalises it.
 */
public record UriSuffix(List<String> segments, List<String> query) {
  /** Dots climb; a semicolon starts a path parameter; a percent sign could be decoded twice. */
  private static final Pattern UNSAFE_SEGMENT =
      Pattern.compile("[. ]+|.*[/\\\\;%\\p{Cntrl}].*", Pattern.DOTALL);

  /** Web frameworks let this replace the method, which the route may limit. */
  private static final String METHOD_OVERRIDE = "_method";

  public static UriSuffix of(OptionSet options, int routeLength, URI upstream) {
    List<String> path = options.getUriPath();
    List<String> segments = List.copyOf(path.subList(routeLength, path.size()));
    for (int i = 0; i < segments.size(); i++) {
      // Some servers fold look-alikes, such as a full-width dot, into what they look like.
      String folded = Normalizer.normalize(segments.get(i), Normalizer.Form.NFKC);
      if (UNSAFE_SEGMENT.matcher(folded).matches()
          || (folded.isEmpty() && i < segments.size() - 1)) {
        throw new Failure(
            Failure.Kind.BAD_REQUEST, "A path segment is empty, only dots, or has one of / \\ ; %");
      }
    }
    List<String> fixed =
        Stream.concat(queryOf(upstream).stream(), Stream.of(METHOD_OVERRIDE))
            .map(UriSuffix::keyOf)
            .toList();
    // A CoAP upstream may join the options and split them again.
    if (options.getUriQuery().stream()
        .flatMap(it -> Stream.of(it.split("[&;]")))
        .map(UriSuffix::keyOf)
        .anyMatch(fixed::contains)) {
      throw new Failure(
          Failure.Kind.BAD_REQUEST, "The query sets a parameter that the route reserves");
    }
    return new UriSuffix(segments, List.copyOf(options.getUriQuery()));
  }

  /** The address below an HTTP upstream's. */
  public URI below(URI upstream) {
    StringBuilder text =
        new StringBuilder(upstream.getScheme() + "://" + upstream.getRawAuthority());
    text.append(
        segments.isEmpty() ? upstream.getRawPath() : upstream.getRawPath().replaceAll("/$", ""));
    segments.forEach(segment -> text.append('/').append(encode(segment)));
    StringJoiner parameters = new StringJoiner("&", "?", "").setEmptyValue("");
    if (upstream.getRawQuery() != null) {
      parameters.add(upstream.getRawQuery());
    }
    for (String parameter : query) {
      parameters.add(
          Stream.of(parameter.split("=", 2))
              .map(UriSuffix::encode)
              .collect(Collectors.joining("=")));
    }
    return URI.create(text.append(parameters).toString());
  }

  /** Leaves only RFC 3986's unreserved characters. */
  public static String encode(String text) {
    return UriUtils.encode(text, UTF_8);
  }

  static List<String> segmentsOf(URI uri) {
    return decoded(uri.getRawPath(), "/");
  }

  static List<String> queryOf(URI uri) {
    return decoded(uri.getRawQuery(), "&");
  }

  private static List<String> decoded(@Nullable String raw, String separator) {
    return Stream.of(Objects.requireNonNullElse(raw, "").split(separator))
        .filter(part -> !part.isEmpty())
        .map(part -> UriUtils.decode(part, UTF_8))
        .toList();
  }

  /** As loosely as frameworks compare: PHP reads "a.b[]" as "a_b". */
  private static String keyOf(String parameter) {
    return parameter
        .split("[=\\[\0]", 2)[0]
        .strip()
        .replaceAll("[. ]", "_")
        .toLowerCase(Locale.ROOT);
  }
}
