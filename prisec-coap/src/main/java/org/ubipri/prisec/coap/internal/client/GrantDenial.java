package org.ubipri.prisec.coap.internal.client;

import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.coap.internal.wire.Replies;

/** The server refused a grant, or could not be reached. It goes to every caller that waited. */
public final class GrantDenial extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ProtectionException exception;
  private final transient @Nullable Response response;

  private GrantDenial(ProtectionException exception, @Nullable Response response) {
    super(exception.getMessage(), null, false, false);
    this.exception = exception;
    this.response = response;
  }

  /** From a protected reply. */
  public static GrantDenial by(Response response) {
    Signal signal = Signal.decode(response.getPayload());
    if (signal == null) {
      String message = "The server refused a grant with " + response.getCode() + ".";
      return new GrantDenial(new ProtectionException(Reason.NO_GRANT, message), response);
    }
    Reason reason =
        signal.kind() == Signal.Kind.BLOCKED
            ? Reason.BLOCKED
            : signal.needsForwardSecrecy() ? Reason.NO_FORWARD_SECRECY : Reason.NO_COMMON_CIPHER;
    return new GrantDenial(new ProtectionException(reason, signal.refusal()), response);
  }

  public static GrantDenial byOutage(ProtectionException exception) {
    return new GrantDenial(exception, null);
  }

  /** For a caller that is not given the response. */
  public ProtectionException asException() {
    return exception;
  }

  /** Null in an outage. */
  public @Nullable Response response() {
    return response;
  }

  /** Null if asking again is of no use. */
  @Nullable Duration retryAfter() {
    return response == null ? Replies.SHORTEST_WAIT : Replies.retryAfter(response);
  }

  public static Throwable unwrapped(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }
}
