package org.ubipri.prisec.gateway.forwarding;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.californium.core.coap.Response;
import org.ubipri.prisec.gateway.requests.Failure;

/**
 * One route's timer for each outcome. They exist from the start, or a rate would miss the first.
 */
final class RouteTimers {

  /** How a request can end once its route has taken it. */
  private static final Set<Failure.Kind> FAILURES =
      EnumSet.of(
          Failure.Kind.NOT_ALLOWED,
          Failure.Kind.DEVICE_BUSY,
          Failure.Kind.ROUTE_BUSY,
          Failure.Kind.QUEUE_FULL,
          Failure.Kind.STORE_FAILED,
          Failure.Kind.TOO_LONG,
          Failure.Kind.UPSTREAM_FAILED,
          Failure.Kind.UPSTREAM_TIMEOUT);

  private final MeterRegistry meters;
  private final String route;
  private final Timer success;
  private final Timer clientError;
  private final Timer serverError;
  private final Map<Failure.Kind, Timer> failures = new ConcurrentHashMap<>();

  RouteTimers(MeterRegistry meters, String route) {
    this.meters = meters;
    this.route = route;
    this.success = timer("2.xx");
    this.clientError = timer("4.xx");
    this.serverError = timer("5.xx");
    FAILURES.forEach(this::of);
  }

  Timer of(Response response) {
    return response.isSuccess() ? success : response.isClientError() ? clientError : serverError;
  }

  Timer of(Failure.Kind kind) {
    return failures.computeIfAbsent(kind, it -> timer(it.name().toLowerCase(Locale.ROOT)));
  }

  private Timer timer(String outcome) {
    return Timer.builder("prisec.gateway.forwarded")
        .description("Requests that a route took, and the time until each was answered")
        .tags("route", route, "outcome", outcome)
        .register(meters);
  }
}
