package org.ubipri.prisec.gateway.queue;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.forwarding.destination.HttpMapping;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Undeliverable;

/**
 * What came of one try to deliver a message.
 *
 * @param cause in the gateway's own words, so that it may be logged
 * @param retryAfter what the upstream has asked for, or zero
 */
record Outcome(Kind kind, String cause, Duration retryAfter) {
  enum Kind {
    DELIVERED,
    /** For good: the message is set aside. */
    REFUSED,
    /** The message is tried again, and those behind it wait. */
    FAILED
  }

  private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
  static final Duration LONGEST_RETRY_AFTER = Duration.ofMinutes(5);

  /** They blame the moment or the route's credentials, and not the message. */
  private static final Set<ResponseCode> PASSING =
      Set.of(ResponseCode.TOO_MANY_REQUESTS, ResponseCode.UNAUTHORIZED);

  /** What a destination throws for a message that it could never take. */
  private static final Set<Failure.Kind> UNFIT =
      Set.of(
          Failure.Kind.NOT_ALLOWED,
          Failure.Kind.BAD_REQUEST,
          Failure.Kind.BAD_FORMAT,
          Failure.Kind.BAD_METHOD);

  static Outcome refused(String cause) {
    return new Outcome(Kind.REFUSED, cause, Duration.ZERO);
  }

  static Outcome of(Response response, Upstream upstream) {
    if (response.isSuccess()) {
      return new Outcome(Kind.DELIVERED, "", Duration.ZERO);
    }
    String cause =
        Undeliverable.causeOf(response)
            .map(it -> "For " + upstream + ": " + it + ".")
            .orElseGet(() -> upstream + " answered " + response.getCode() + ".");
    if (response.isClientError()
        && !PASSING.contains(response.getCode())
        && !(response instanceof HttpMapping.Untimely)) {
      return refused(cause);
    }
    OptionSet options = response.getOptions();
    return new Outcome(
        Kind.FAILED, cause, Duration.ofSeconds(options.hasMaxAge() ? options.getMaxAge() : 0));
  }

  static Outcome of(Throwable error, Upstream upstream) {
    Failure failure = Failure.of(error, upstream);
    return new Outcome(
        UNFIT.contains(failure.kind()) ? Kind.REFUSED : Kind.FAILED,
        String.valueOf(failure.getMessage()),
        Duration.ZERO);
  }

  /**
   * The pause doubles, and is spread so that lanes which failed together do not return together.
   */
  long pauseMillis(int earlierFailures) {
    if (kind != Kind.FAILED) {
      return 0;
    }
    long pause =
        Math.min(
            LONGEST_PAUSE.toMillis(),
            FIRST_PAUSE.toMillis() << Math.min(earlierFailures, Short.SIZE));
    return Math.max(
        ThreadLocalRandom.current().nextLong(pause / 2, pause + 1),
        Math.min(retryAfter.toMillis(), LONGEST_RETRY_AFTER.toMillis()));
  }
}
