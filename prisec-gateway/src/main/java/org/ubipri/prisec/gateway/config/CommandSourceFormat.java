package org.ubipri.prisec.gateway.config;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.Durations;
import org.ubipri.prisec.gateway.config.GatewayConfig.CommandSource;
import org.ubipri.prisec.gateway.config.GatewayConfig.Route;
import org.ubipri.prisec.internal.text.UriParts;

/** Reads the topic that commands come from. */
record CommandSourceFormat(RouteFormat upstreams) {
  private static final Duration MAX_TTL = Duration.ofDays(30);

  /** No topic has these, so they can stand for the placeholders. */
  private static final String DEVICE = "+";

  private static final String OWNER = "#";

  CommandSource read(Setting commands, List<Route> routes) {
    commands.allowKeysBesideSecret(
        Stream.concat(Stream.of("from", "ttl", "certificates"), BrokerFormat.KEYS.stream())
            .toArray(String[]::new));
    Setting from = commands.get("from");
    URI uri = RouteFormat.uri(from, "mqtts");
    if (!(upstreams.upstream(commands, uri) instanceof Upstream.Mqtt topic)) {
      throw from.error("commands come from an mqtt:// or mqtts:// URL.");
    } else if (!from.isUnknown()) {
      check(from, uri, routes);
    }
    Setting ttl = commands.get("ttl");
    return new CommandSource(topic, ttl.isPresent() ? ttl.as(CommandSourceFormat::ttl) : null);
  }

  private static void check(Setting from, URI uri, List<Route> routes) {
    List<String> levels = levelsOf(uri);
    if (levels.stream().filter(it -> it.contains(DEVICE)).count() != 1
        || levels.stream().filter(it -> it.contains(OWNER)).count() > 1) {
      throw from.error(
          "the topic needs {device} once, as in campus/{device}/commands, and may have {owner} once.");
    } else if (levels.get(0).startsWith("$")) {
      throw from.error("a topic that starts with $ is the broker's. Replicas need no $share.");
    }
    for (Route route : routes) {
      URI to = route.upstream().uri();
      if (route.upstream() instanceof Upstream.Mqtt
          && hostOf(to).equalsIgnoreCase(hostOf(uri))
          && reachesOthers(levelsOf(to), levels)) {
        throw from.error(
            "through the route "
                + route.name()
                + ", a device could publish commands for another. Give one of them another topic.");
      }
    }
  }

  /** A device chooses every level below its route's, so only those of the route hold it back. */
  private static boolean reachesOthers(List<String> route, List<String> commands) {
    return route.size() <= commands.size()
        && IntStream.range(0, route.size()).allMatch(i -> keepsOpen(route.get(i), commands.get(i)));
  }

  private static boolean keepsOpen(String route, String commands) {
    if (route.equals(commands)) {
      return !route.contains(DEVICE);
    }
    return Stream.of(route, commands).anyMatch(it -> it.contains(DEVICE) || it.contains(OWNER));
  }

  private static List<String> levelsOf(URI uri) {
    String path = Placeholders.fill(uri.getRawPath(), DEVICE, "%23", it -> it);
    return List.of(URI.create("mqtt://broker" + path).getPath().substring(1).split("/"));
  }

  /** One broker has several ports. */
  private static String hostOf(URI uri) {
    return RouteFormat.isLoopback(uri) ? "" : Objects.requireNonNull(UriParts.hostOf(uri));
  }

  private static Duration ttl(String text) {
    Duration ttl = Durations.parse(text);
    if (ttl.compareTo(MAX_TTL) > 0) {
      throw new InvalidInputException("a command stays open for at most 30d.");
    }
    return ttl;
  }
}
