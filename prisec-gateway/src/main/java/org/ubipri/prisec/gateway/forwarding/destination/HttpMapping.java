package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.HexFormat;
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
import org.ubipri.prisec.gateway.requests.Undeliverable;

/** Turns CoAP requests into HTTP's and the responses back: RFC 8075's tables, read in reverse. */
public final class HttpMapping {
  private static final HexFormat HEX = HexFormat.of();

  /** A CoAP ETag has at most eight bytes, so only an entity tag of this form maps both ways. */
  private static final Pattern SHORT_TAG = Pattern.compile("\"(?:[0-9a-f]{2}){1,8}\"");

  private static final Pattern MAX_AGE = Pattern.compile("(?i)(?:^|[ ,])max-age=(\\d{1,9})");

  private static final Pattern UNCACHED = Pattern.compile("(?i)no-(cache|store)");
  private static final Pattern SECONDS = Pattern.compile("\\d{1,9}");

  /** HTTP's 408 or 425, which ask for the same request again. CoAP has no code for them. */
  public static final class Untimely extends Response {
    private Untimely(ResponseCode code) {
      super(code);
    }
  }

  private HttpMapping() {}

  static ServiceRequest request(Request coap, String target) {
    OptionSet options = coap.getOptions();
    ServiceRequest request =
        new ServiceRequest(methodOf(coap.getCode()), target, coap.getPayload());
    HttpHeaders http = request.headers();
    if (options.hasContentFormat()) {
      http.add("Content-Type", ContentFormats.mediaTypeOf(options.getContentFormat()));
    } else if (coap.getPayloadSize() > 0) {
      http.add("Content-Type", "application/octet-stream");
    }
    if (options.hasAccept()) {
      http.add("Accept", ContentFormats.mediaTypeOf(options.getAccept()));
    }
    options.getIfMatch().forEach(tag -> http.add("If-Match", tag.length == 0 ? "*" : quoted(tag)));
    options.getETags().forEach(tag -> http.add("If-None-Match", quoted(tag)));
    if (options.hasIfNoneMatch()) {
      http.set("If-None-Match", "*");
    }
    return request;
  }

  private static String methodOf(Code code) {
    return switch (code) {
      case GET, POST, PUT, DELETE, PATCH -> code.name();
      case IPATCH -> "PATCH";
      default -> throw new Failure(Failure.Kind.BAD_METHOD, "HTTP has no method for " + code + ".");
    };
  }

  public static Response response(Code method, ServiceReply http) {
    HttpHeaders headers = http.headers();
    ResponseCode code = codeOf(method, http.status());
    Response coap =
        http.status() == 408 || http.status() == 425 ? new Untimely(code) : new Response(code);
    OptionSet options = coap.getOptions();
    if (http.body().length > 0 || http.streamed()) {
      Payload body = ContentFormats.toCoap(headers.get(HttpHeaderNames.CONTENT_TYPE), http.body());
      options.setContentFormat(body.format());
      coap.setPayload(body.bytes());
    }
    String tag = headers.get(HttpHeaderNames.ETAG);
    if (tag != null && SHORT_TAG.matcher(tag).matches()) {
      options.addETag(HEX.parseHex(tag, 1, tag.length() - 1));
    }
    // CoAP's default is a minute, and HTTP's is not to cache.
    options.setMaxAge(freshnessOf(headers, coap.isSuccess()));
    return coap;
  }

  /**
   * For a queued message. A redirect may follow its success, or lead to a login, so it can be
   * neither sent again nor deleted.
   */
  static Response receipt(Code method, ServiceReply http) {
    return http.status() / 100 == 3
        ? new Undeliverable(
                ResponseCode.BAD_REQUEST,
                "It answered "
                    + http.status()
                    + ", and redirects are not followed. The message may have run")
            .response()
        : response(method, http);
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
      String wait = headers.get(HttpHeaderNames.RETRY_AFTER);
      return wait != null && SECONDS.matcher(wait).matches() ? Long.parseLong(wait) : 0;
    } else if (!headers.contains(HttpHeaderNames.CACHE_CONTROL)) {
      return 0;
    }
    String control = String.join(",", headers.getAll(HttpHeaderNames.CACHE_CONTROL));
    Matcher age = MAX_AGE.matcher(control);
    return age.find() && !UNCACHED.matcher(control).find() ? Long.parseLong(age.group(1)) : 0;
  }

  private static String quoted(byte[] tag) {
    return '"' + HEX.formatHex(tag) + '"';
  }
}
