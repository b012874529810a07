package org.ubipri.prisec.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;

/**
 * Takes a URI apart as RFC 3986 and RFC 7252, section 6.4, do. {@link URI} follows an older RFC,
 * and decodes a path before it can be split.
 */
public final class UriParts {

  /** Of a CoAP option that holds a segment or a parameter. */
  private static final int MAX_OPTION_BYTES = 255;

  private UriParts() {}

  /** Also one with underscores, as containers have. Null if there is none, or a user's name. */
  public static @Nullable String hostOf(URI uri) {
    String host = serverOf(uri).getHost();
    return host == null || uri.getRawAuthority().contains("@")
        ? null
        : uri.getRawAuthority().substring(0, host.length());
  }

  /** -1 if it has none. */
  public static int portOf(URI uri) {
    return serverOf(uri).getPort();
  }

  private static URI serverOf(URI uri) {
    String authority = uri.getRawAuthority();
    return uri.getHost() != null || authority == null
        ? uri
        : URI.create("//" + authority.replace('_', 'x') + "/");
  }

  /** The decoded segments of an absolute path, without dots. A final slash leaves an empty one. */
  public static List<String> segmentsOf(String rawPath) {
    List<String> segments = new ArrayList<>();
    String[] parts = rawPath.split("/", -1);
    for (int i = 1; i < parts.length; i++) {
      boolean climbs = parts[i].equals("..");
      if (climbs && !segments.isEmpty()) {
        segments.remove(segments.size() - 1);
      }
      if (!climbs && !parts[i].equals(".")) {
        segments.add(decode(parts[i]));
      } else if (i == parts.length - 1) {
        segments.add("");
      }
    }
    return segments.equals(List.of("")) ? List.of() : List.copyOf(segments);
  }

  /** The decoded parameters of a query. */
  public static List<String> parametersOf(@Nullable String rawQuery) {
    return rawQuery == null || rawQuery.isEmpty()
        ? List.of()
        : Stream.of(rawQuery.split("&", -1)).map(UriParts::decode).toList();
  }

  /** Whether a decoded part was UTF-8, and is short enough for a CoAP option. */
  public static boolean fitsOption(String part) {
    return part.indexOf('\ufffd') < 0 && part.getBytes(UTF_8).length <= MAX_OPTION_BYTES;
  }

  /** Throws {@link InvalidInputException} unless CoAP's options can hold its path and query. */
  public static void requireFitForCoap(URI uri) {
    if (!segmentsOf(uri.getRawPath()).stream().allMatch(UriParts::fitsOption)
        || !parametersOf(uri.getRawQuery()).stream().allMatch(UriParts::fitsOption)) {
      throw new InvalidInputException(
          "CoAP takes only path segments and parameters of up to 255 bytes of UTF-8.");
    }
  }

  private static String decode(String part) {
    return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
  }
}
