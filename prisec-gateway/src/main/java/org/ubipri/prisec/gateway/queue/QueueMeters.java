package org.ubipri.prisec.gateway.queue;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The queues' metrics. Gauges show the database, and so the whole fleet; counters this gateway. */
final class QueueMeters {
  private static final String PREFIX = "prisec.gateway.queue.";

  record Counts(Counter copies, Map<Outcome.Kind, Counter> tries) {
    Counter of(Outcome.Kind kind) {
      return Objects.requireNonNull(tries.get(kind));
    }
  }

  private final MeterRegistry registry;
  private final Map<String, Counts> routes = new ConcurrentHashMap<>();
  private volatile Map<String, QueueState> states = Map.of();

  QueueMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  Counts of(String route) {
    return routes.computeIfAbsent(route, this::register);
  }

  void show(List<QueueState> all) {
    states = all.stream().collect(Collectors.toMap(QueueState::route, it -> it));
    states.keySet().forEach(this::of);
  }

  private Counts register(String route) {
    gauge(route, "waiting", "Messages that wait to be delivered", QueueState::waiting);
    gauge(route, "set.aside", "Messages that were refused or have expired", QueueState::setAside);
    gauge(route, "bytes", "What the messages count for against max-size", QueueState::bytes);
    gauge(route, "age.seconds", "The age of the message that has waited longest", QueueMeters::age);
    Map<Outcome.Kind, Counter> tries = new EnumMap<>(Outcome.Kind.class);
    for (Outcome.Kind kind : Outcome.Kind.values()) {
      tries.put(
          kind,
          Counter.builder(PREFIX + "tries")
              .description("Tries to deliver a queued message")
              .tags("route", route, "outcome", kind.name().toLowerCase(Locale.ROOT))
              .register(registry));
    }
    return new Counts(
        Counter.builder(PREFIX + "copies")
            .description("Messages that were dropped because they had been stored before")
            .tag("route", route)
            .register(registry),
        tries);
  }

  private static double age(QueueState state) {
    Instant oldest = state.oldest();
    return oldest == null
        ? 0
        : Math.max(0, System.currentTimeMillis() - oldest.toEpochMilli()) / 1000.0;
  }

  private void gauge(String route, String name, String help, Function<QueueState, Number> value) {
    Gauge.builder(
            PREFIX + name, () -> value.apply(states.getOrDefault(route, QueueState.empty(route))))
        .description(help)
        .tag("route", route)
        .register(registry);
  }
}
