package org.ubipri.prisec.gateway.requests;

import java.io.EOFException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.UnknownHostException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.error.UnavailableException;

/** Why a request got no answer from its route. The device learns only the kind. */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private static final int FULL_QUEUE_SECONDS = 30;

  public enum Kind {
    NO_ROUTE(ResponseCode.NOT_FOUND, "No such route"),
    NO_COMMAND(ResponseCode.NOT_FOUND, "No such command"),
    NOT_ALLOWED(ResponseCode.FORBIDDEN, "Not a route for this device"),
    BAD_METHOD(ResponseCode.METHOD_NOT_ALLOWED, ""),
    BAD_REQUEST(ResponseCode.BAD_REQUEST, ""),
    BAD_FORMAT(ResponseCode.UNSUPPORTED_CONTENT_FORMAT, ""),
    DEVICE_BUSY(ResponseCode.TOO_MANY_REQUESTS, ""),
    ROUTE_BUSY(ResponseCode.SERVICE_UNAVAILABLE, ""),
    QUEUE_FULL(ResponseCode.SERVICE_UNAVAILABLE, "The queue is full"),
    STORE_FAILED(ResponseCode.SERVICE_UNAVAILABLE, ""),
    TOO_LONG(ResponseCode.BAD_GATEWAY, "The response is over 16 MiB"),
    UPSTREAM_FAILED(ResponseCode.BAD_GATEWAY, ""),
    UPSTREAM_TIMEOUT(ResponseCode.GATEWAY_TIMEOUT, "");

    private final ResponseCode code;
    private final String diagnostic;

    Kind(ResponseCode code, String diagnostic) {
      this.code = code;
      this.diagnostic = diagnostic;
    }
  }

  private final Kind kind;

  public Failure(Kind kind, String detail) {
    super(detail, null, false, false);
    this.kind = kind;
  }

  /** What a failed call to {@code upstream} means for the device. */
  public static Failure of(Throwable thrown, Object upstream) {
    Throwable cause = causeOf(thrown);
    if (cause instanceof Failure failure) {
      return failure;
    } else if (cause instanceof Undeliverable) {
      return new Failure(Kind.NOT_ALLOWED, cause.getMessage() + ".");
    } else if (cause instanceof UpstreamDown) {
      return new Failure(Kind.UPSTREAM_FAILED, upstream + " " + cause.getMessage() + ".");
    } else if (cause instanceof TimeoutException) {
      return new Failure(Kind.UPSTREAM_TIMEOUT, upstream + " did not answer in time.");
    } else if (cause instanceof ConnectException) {
      return new Failure(Kind.UPSTREAM_FAILED, upstream + " cannot be reached.");
    } else if (cause instanceof UnknownHostException) {
      return new Failure(
          Kind.UPSTREAM_FAILED, upstream + " cannot be reached: its name does not resolve.");
    } else if (cause instanceof EOFException) {
      return new Failure(Kind.UPSTREAM_FAILED, upstream + " hung up before it had answered.");
    } else if (cause instanceof ProtocolException) {
      return new Failure(
          Kind.UPSTREAM_FAILED,
          upstream + " sent what is not an HTTP/1 response, or over 64 KiB of headers.");
    } else if (cause instanceof UnavailableException) {
      return new Failure(Kind.STORE_FAILED, String.valueOf(cause.getMessage()));
    }
    // Other messages may quote what the upstream sent.
    String detail =
        cause instanceof SSLException
            ? "TLS: " + cause.getMessage()
            : cause.getClass().getSimpleName();
    return new Failure(Kind.UPSTREAM_FAILED, upstream + " failed (" + detail + ").");
  }

  /** What a future has wrapped. */
  public static Throwable causeOf(Throwable thrown) {
    return thrown instanceof CompletionException && thrown.getCause() != null
        ? thrown.getCause()
        : thrown;
  }

  public Kind kind() {
    return kind;
  }

  Response response() {
    Response response = new Response(kind.code);
    // A bad request's detail is about the device's own request, and helps whoever wrote it.
    response.setPayload(kind == Kind.BAD_REQUEST ? getMessage() : kind.diagnostic);
    boolean busy =
        kind.code == ResponseCode.TOO_MANY_REQUESTS
            || kind.code == ResponseCode.SERVICE_UNAVAILABLE;
    response.getOptions().setMaxAge(kind == Kind.QUEUE_FULL ? FULL_QUEUE_SECONDS : busy ? 1 : 0);
    return response;
  }
}
