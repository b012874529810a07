package org.ubipri.prisec.gateway.forwarding.destination;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.Normalizer;
import java.util.List;
import java.util.regex.Pattern;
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

  static UriSuffix of(OptionSet options, int routeLength, BaseUri upstream) {
    List<String> path = options.getUriPath();
    List<String> segments = List.copyOf(path.subList(routeLength, path.size()));
    for (int i = 0; i < segments.size(); i++) {
      if (segments.get(i).isEmpty() ? i < segments.size() - 1 : isUnsafe(segments.get(i))) {
        throw new Failure(
            Failure.Kind.BAD_REQUEST, "A path segment is empty, only dots, or has one of / \\ ; %");
      }
    }
    List<String> query = List.copyOf(options.getUriQuery());
    for (String parameter : query) {
      if (upstream.reserves(parameter)) {
        throw new Failure(
            Failure.Kind.BAD_REQUEST, "The query sets a parameter that the route reserves");
      }
    }
    return new UriSuffix(segments, query);
  }

  private static boolean isUnsafe(String segment) {
    // Some servers fold look-alikes, such as a full-width dot, into what they look like.
    return (segment.charAt(0) == '.' || !isUnreserved(segment))
        && UNSAFE_SEGMENT.matcher(Normalizer.normalize(segment, Normalizer.Form.NFKC)).matches();
  }

  /** Leaves only RFC 3986's unreserved characters. */
  public static String encode(String text) {
    return isUnreserved(text) ? text : UriUtils.encode(text, UTF_8);
  }

  /** The same, but for the equals sign that ends its name. */
  static String encodeParameter(String parameter) {
    int sign = parameter.indexOf('=');
    return sign < 0
        ? encode(parameter)
        : encode(parameter.substring(0, sign)) + '=' + encode(parameter.substring(sign + 1));
  }

  /** An HTTP service reads a plus in a query as a space, and CoAP has no such rule. */
  static @Nullable String withSpaces(@Nullable String rawQuery) {
    return rawQuery == null ? null : rawQuery.replace("+", "%20");
  }

  private static boolean isUnreserved(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c > 'z' ? c != '~' : !Character.isLetterOrDigit(c) && c != '-' && c != '.' && c != '_') {
        return false;
      }
    }
    return true;
  }
}
