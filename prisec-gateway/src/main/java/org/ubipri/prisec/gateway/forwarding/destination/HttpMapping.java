package org.ubipri.prisec.gateway.forwarding.destination;

import java.net.URI;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.requests.ContentFormats;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Payload;

/** Turns CoAP requests into HTTP's and the responses back: RFC 8075's tables, read in reverse. */
public final class HttpMapping {
  private static final HexFormat HEX = HexFormat.of();

  /** A CoAP ETag has at most eight bytes, so only an entity tag of this form maps both ways. */
  private static final Pattern SHORT_TAG = Pattern.compile("\"((?:[0-9a-f]{2}){1,8})\"");

  private static final Pattern MAX_AGE = Pattern.compile("(?i)(?:^|[ ,])max-age=(\\d{1,9})");

  private HttpMapping() {}

  public static HttpRequest.Builder request(Request coap, URI target) {
    OptionSet options = coap.getOptions();
    HttpRequest.Builder http =
        HttpRequest.newBuilder(target)
            .method(
                methodOf(coap.getCode()),
                coap.getPayloadSize() == 0
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofByteArray(coap.getPayload()));
    if (options.hasContentFormat()) {
      http.header("Content-Type", ContentFormats.mediaTypeOf(options.getContentFormat()));
    } else if (coap.getPayloadSize() > 0) {
      http.header("Content-Type", "application/octet-stream");
    }
    if (options.hasAccept()) {
      http.header("Accept", ContentFormats.mediaTypeOf(options.getAccept()));
    }
    options
        .getIfMatch()
        .forEach(tag -> http.header("If-Match", tag.length == 0 ? "*" : quoted(tag)));
    options.getETags().forEach(tag -> http.header("If-None-Match", quoted(tag)));
    if (options.hasIfNoneMatch()) {
      http.setHeader("If-None-Match", "*");
    }
    return http;
  }

  private static String methodOf(Code code) {
    return switch (code) {
      case GET, POST, PUT, DELETE, PATCH -> code.name();
      case IPATCH -> "PATCH";
      default -> throw new Failure(Failure.Kind.BAD_METHOD, "HTTP has no method for " + code + ".");
    };
  }

  /** Maps a response. A new resource's location is kept if it lies within the route. */
  public static Response response(
      Code method, HttpResponse<byte[]> http, URI upstream, List<String> routePath) {
    HttpHeaders headers = http.headers();
    if (!headers.firstValue("Content-Encoding").orElse("identity").equalsIgnoreCase("identity")) {
      throw new Failure(
          Failure.Kind.UPSTREAM_FAILED, "The upstream compressed its response, unasked.");
    }
    Response coap = new Response(codeOf(method, http.statusCode()));
    OptionSet options = coap.getOptions();
    if (http.body().length > 0) {
      Payload body =
          ContentFormats.toCoap(headers.firstValue("Content-Type").orElse(null), http.body());
      options.setContentFormat(body.format());
      coap.setPayload(body.bytes());
    }
    headers
        .firstValue("ETag")
        .map(SHORT_TAG::matcher)
        .filter(Matcher::matches)
        .ifPresent(it -> options.addETag(HEX.parseHex(it.group(1))));
    // CoAP's default is a minute, and HTTP's is not to cache.
    options.setMaxAge(freshnessOf(headers, coap.isSuccess()));
    if (coap.getCode() == ResponseCode.CREATED) {
      headers
          .firstValue("Location")
          .ifPresent(it -> locate(options, http.uri(), it, upstream, routePath));
    }
    return coap;
  }

  static ResponseCode codeOf(Code method, int status) {
    return switch (status) {
      case 201 -> ResponseCode.CREATED;
      case 304 -> ResponseCode.VALID;
      case 401 -> ResponseCode.UNAUTHORIZED;
      case 403 -> ResponseCode.FORBIDDEN;
      case 404, 410 -> ResponseCode.NOT_FOUND;
      case 405 -> ResponseCode.METHOD_NOT_ALLOWED;
      case 406 -> ResponseCode.NOT_ACCEPTABLE;
      case 409 -> ResponseCode.CONFLICT;
      case 412 -> ResponseCode.PRECONDITION_FAILED;
      case 413 -> ResponseCode.REQUEST_ENTITY_TOO_LARGE;
      case 415 -> ResponseCode.UNSUPPORTED_CONTENT_FORMAT;
      case 422 -> ResponseCode.UNPROCESSABLE_ENTITY;
      case 429 -> ResponseCode.TOO_MANY_REQUESTS;
      case 501 -> ResponseCode.NOT_IMPLEMENTED;
      case 502 -> ResponseCode.BAD_GATEWAY;
      case 503 -> ResponseCode.SERVICE_UNAVAILABLE;
      case 504 -> ResponseCode.GATEWAY_TIMEOUT;
      default ->
          switch (status / 100) {
            case 2 ->
                method == Code.GET
                    ? ResponseCode.CONTENT
                    : method == Code.DELETE ? ResponseCode.DELETED : ResponseCode.CHANGED;
            case 4 -> ResponseCode.BAD_REQUEST;
            case 5 -> ResponseCode.INTERNAL_SERVER_ERROR;
            // CoAP has no redirects, and following one would leave the route.
            default ->
                throw new Failure(
                    Failure.Kind.UPSTREAM_FAILED,
                    "The upstream answered " + status + ". Redirects are not followed.");
          };
    };
  }

  private static long freshnessOf(HttpHeaders headers, boolean success) {
    if (!success) {
      return headers
          .firstValue("Retry-After")
          .filter(it -> it.matches("\\d{1,9}"))
          .map(Long::parseLong)
          .orElse(0L);
    }
    String control = String.join(",", headers.allValues("Cache-Control"));
    Matcher age = MAX_AGE.matcher(control);
    return age.find() && !control.matches("(?i).*no-(cache|store).*")
        ? Long.parseLong(age.group(1))
        : 0;
  }

  private static void locate(
      OptionSet options, URI asked, String location, URI upstream, List<String> routePath) {
    try {
      URI found = asked.resolve(location).normalize();
      if (upstream.getRawAuthority().equals(found.getRawAuthority())) {
        CreatedLocation.set(options, UriSuffix.segmentsOf(found), upstream, routePath);
      }
    } catch (IllegalArgumentException e) {
      // The resource was created all the same, and its location is optional.
      options.clearLocationPath();
    }
  }

  private static String quoted(byte[] tag) {
    return '"' + HEX.formatHex(tag) + '"';
  }
}
