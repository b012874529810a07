package org.ubipri.prisec.gateway.requests;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.common.Futures;

/**
 * A destination's verdict on one message, which it gives as a response, as a service would. Unlike
 * a {@link Failure}, it shows that the message did not run. The device is told the cause.
 */
public final class Undeliverable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Its payload is the gateway's own text, and so may be logged. */
  private static final class Verdict extends Response {
    Verdict(ResponseCode code) {
      super(code);
    }
  }

  private final ResponseCode code;

  public Undeliverable(ResponseCode code, String cause) {
    super(cause, null, false, false);
    this.code = code;
  }

  public Response response() {
    Response response = new Verdict(code);
    response.setPayload(getMessage());
    response.getOptions().setMaxAge(code == ResponseCode.SERVICE_UNAVAILABLE ? 1 : 0);
    return response;
  }

  /** Gives its response if the work ends with one of these. A cancellation passes back. */
  public static CompletableFuture<Response> answering(CompletableFuture<Response> work) {
    CompletableFuture<Response> answered =
        work.exceptionally(
            error -> {
              Throwable cause = Failure.causeOf(error);
              if (cause instanceof Undeliverable verdict) {
                return verdict.response();
              }
              throw new CompletionException(cause);
            });
    Futures.cancelIfFailed(answered, work);
    return answered;
  }

  /** Empty for a response that a service sent. */
  public static Optional<String> causeOf(Response response) {
    return response instanceof Verdict
        ? Optional.of(response.getPayloadString())
        : Optional.empty();
  }
}
