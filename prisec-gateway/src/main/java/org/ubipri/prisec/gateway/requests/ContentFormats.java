package org.ubipri.prisec.gateway.requests;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Objects;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.jspecify.annotations.Nullable;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import org.springframework.util.ConcurrentLruCache;

/** Between CoAP's Content-Formats and HTTP's media types (RFC 8075, section 6). */
public final class ContentFormats {
  /** Names a Content-Format that has no known media type (section 6.2). */
  private static final String BY_NUMBER = "application/coap-payload";

  /** A format, and the charset to recode from if there is one. */
  private record Nearest(int format, @Nullable Charset charset) {}

  /** Finding a format means parsing every known type, and an upstream uses only a few. */
  private static final ConcurrentLruCache<String, Nearest> NEAREST =
      new ConcurrentLruCache<>(64, ContentFormats::nearest);

  private ContentFormats() {}

  public static String mediaTypeOf(int format) {
    if (format == MediaTypeRegistry.TEXT_PLAIN) {
      return "text/plain; charset=utf-8";
    }
    return MediaTypeRegistry.isKnown(format)
        ? MediaTypeRegistry.toString(format)
        : BY_NUMBER + "; cf=" + format;
  }

  /** The body as CoAP carries it: under the nearest format (section 6.3), and text in UTF-8. */
  public static Payload toCoap(@Nullable String mediaType, byte[] body) {
    Nearest nearest = NEAREST.get(Objects.requireNonNullElse(mediaType, ""));
    Charset charset = nearest.charset();
    return new Payload(
        nearest.format(), charset == null ? body : new String(body, charset).getBytes(UTF_8));
  }

  /** The charset that such a body must be recoded from, if any. */
  public static @Nullable Charset foreignCharsetOf(@Nullable String mediaType) {
    return NEAREST.get(Objects.requireNonNullElse(mediaType, "")).charset();
  }

  private static Nearest nearest(String mediaType) {
    MediaType type;
    try {
      type = MediaType.parseMediaType(mediaType);
    } catch (InvalidMediaTypeException e) {
      return new Nearest(MediaTypeRegistry.APPLICATION_OCTET_STREAM, null);
    }
    int format = formatOf(type);
    Charset charset = type.getCharset();
    boolean recodes =
        charset != null
            && !charset.equals(UTF_8)
            && (format == MediaTypeRegistry.TEXT_PLAIN
                || format == MediaTypeRegistry.APPLICATION_JSON);
    return new Nearest(format, recodes ? charset : null);
  }

  private static int formatOf(MediaType type) {
    String name = type.getType() + "/" + type.getSubtype();
    String number = type.getParameter("cf");
    if (name.equals(BY_NUMBER)
        && number != null
        && number.matches("\\d{1,5}")
        && Integer.parseInt(number) <= MediaTypeRegistry.MAX_TYPE) {
      return Integer.parseInt(number);
    }
    for (int format : MediaTypeRegistry.getAllMediaTypes()) {
      if (format >= 0
          && MediaType.parseMediaType(MediaTypeRegistry.toString(format)).includes(type)
          && isExact(format, type)) {
        return format;
      }
    }
    if (name.endsWith("+json")) {
      return MediaTypeRegistry.APPLICATION_JSON;
    } else if (name.endsWith("+cbor")) {
      return MediaTypeRegistry.APPLICATION_CBOR;
    } else if (name.endsWith("+xml") || name.equals("text/xml")) {
      return MediaTypeRegistry.APPLICATION_XML;
    }
    return type.getType().equals("text")
        ? MediaTypeRegistry.TEXT_PLAIN
        : MediaTypeRegistry.APPLICATION_OCTET_STREAM;
  }

  /** Some formats, such as COSE's, share a media type and differ in a parameter. */
  private static boolean isExact(int format, MediaType type) {
    return MediaType.parseMediaType(MediaTypeRegistry.toString(format))
        .getParameters()
        .entrySet()
        .stream()
        .allMatch(it -> it.getValue().equals(type.getParameter(it.getKey())));
  }
}
