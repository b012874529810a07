package org.ubipri.prisec.gateway.listeners;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.Request;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.CopyCheck;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.OwnPaths;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.context.standing.Report;
import org.ubipri.prisec.gateway.forwarding.Dispatch;
import org.ubipri.prisec.gateway.forwarding.RouteHandler;
import org.ubipri.prisec.gateway.queue.QueuedRoute;
import org.ubipri.prisec.gateway.queue.Queues;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.gateway.ubipri.LocationHandler;
import org.ubipri.prisec.gateway.ubipri.UbipriTokens;
import org.ubipri.prisec.internal.text.Text;

/** Which handler has which path: the gateway's own resource, or the route with the longest one. */
public final class RouteTable implements CopyCheck, AutoCloseable {
  /** Makes the handlers that the settings name. */
  public record Openers(
      DeviceAccess access, Dispatch dispatch, Queues queues, UbipriTokens tokens) {
    RequestHandler open(GatewayConfig.Route route) {
      RouteHandler direct = new RouteHandler(route, dispatch, access);
      return route.queue() == null ? direct : queues.open(route, direct);
    }

    LocationHandler open(GatewayConfig.Ubipri ubipri) {
      return new LocationHandler(ubipri, dispatch, access.reports(), tokens);
    }
  }

  private record Entry(GatewayConfig.Route route, RequestHandler handler) {}

  /** All that a reload replaces. Routes are in order of their paths' lengths, longest first. */
  private record Table(
      boolean echo,
      GatewayConfig.@Nullable Ubipri ubipri,
      @Nullable LocationHandler location,
      List<Entry> routes) {
    Stream<RequestHandler> handlers() {
      return Stream.concat(Stream.ofNullable(location), routes.stream().map(Entry::handler));
    }

    boolean covers(List<String> path) {
      return routes.stream().anyMatch(it -> startsWith(path, it.route().path()));
    }
  }

  private final Openers openers;
  private final RequestHandler inbox;
  private final RequestHandler commands;

  /** Handlers that a reload has dropped, until their last requests are answered. */
  private final List<RequestHandler> finishing = new CopyOnWriteArrayList<>();

  private volatile Table table = new Table(false, null, null, List.of());

  public RouteTable(Openers openers, RequestHandler inbox, RequestHandler commands) {
    this.openers = openers;
    this.inbox = inbox;
    this.commands = commands;
  }

  /** A route whose settings are the same keeps its connections and its observations. */
  public synchronized void use(GatewayConfig config) {
    Table old = table;
    List<Entry> routes =
        config.routes().stream()
            .map(
                route ->
                    old.routes().stream()
                        .filter(it -> it.route().equals(route))
                        .findAny()
                        .orElseGet(() -> new Entry(route, openers.open(route))))
            .sorted(Comparator.comparingInt(it -> -it.route().path().size()))
            .toList();
    GatewayConfig.Ubipri ubipri = config.ubipri();
    LocationHandler location =
        ubipri == null ? null : ubipri.equals(old.ubipri()) ? old.location() : openers.open(ubipri);
    table = new Table(config.echo(), ubipri, location, routes);
    List<RequestHandler> kept = table.handlers().toList();
    List<RequestHandler> dropped = old.handlers().filter(it -> !kept.contains(it)).toList();
    dropped.forEach(RequestHandler::retire);
    finishing.addAll(dropped);
  }

  @Override
  public boolean covers(String device) {
    return table.routes().stream().anyMatch(it -> it.route().queue() != null);
  }

  @Override
  public boolean covers(String device, Request request) {
    Table current = table;
    List<String> path = request.getOptions().getUriPath();
    Entry entry = entryOf(path, current);
    return entry != null && entry.route().queues(request.getCode()) && !isOwn(path, current);
  }

  @Override
  public CompletionStage<Boolean> has(String device, Receipt receipt) {
    return openers.queues().has(device, receipt);
  }

  RequestHandler handlerOf(DeviceRequest request) {
    Table current = table;
    List<String> path = request.options().getUriPath();
    RequestHandler location = current.location();
    if (current.echo() && path.equals(OwnPaths.ECHO)) {
      return OwnResources::echo;
    } else if (path.equals(OwnPaths.INBOX)) {
      return inbox;
    } else if (path.equals(OwnPaths.LOCATION) && location != null) {
      return location;
    } else if (path.equals(OwnPaths.LOCATION) && isBlockedByReport(request)) {
      throw new Failure(Failure.Kind.NO_ROUTE, "The settings name no UbiPri server.");
    } else if (path.equals(OwnPaths.DISCOVERY)) {
      return it ->
          OwnResources.discover(it, !current.covers(OwnPaths.COMMANDS), pathsFor(it, current));
    } else if (startsWith(path, OwnPaths.COMMANDS) && !current.covers(path)) {
      return commands;
    }
    return routeOf(request, path, current);
  }

  /** Such a device gets this far for its exit alone, which must not fall through to a route. */
  private boolean isBlockedByReport(DeviceRequest request) {
    Report learnt = openers.access().reports().whereaboutsOf(request.loaded()).learnt();
    return learnt != null && learnt.blocks();
  }

  private static RequestHandler routeOf(DeviceRequest request, List<String> path, Table current) {
    Entry entry = entryOf(path, current);
    if (entry == null) {
      // The rest of a path may carry readings, which have no place in the log.
      throw new Failure(
          Failure.Kind.NO_ROUTE,
          "No route covers its path, which starts "
              + Text.quote("/" + (path.isEmpty() ? "" : path.get(0)))
              + ".");
    }
    GatewayConfig.Route route = entry.route();
    if (!admits(route, request)) {
      throw new Failure(
          Failure.Kind.NOT_ALLOWED, "The route " + route.name() + " is limited to other devices.");
    }
    if (!route.methods().contains(request.message().getCode())) {
      throw new Failure(
          Failure.Kind.BAD_METHOD,
          "The route " + route.name() + " takes no " + request.message().getCode() + ".");
    }
    return entry.handler() instanceof QueuedRoute queued
        ? queued.handlerFor(request.message().getCode())
        : entry.handler();
  }

  private static @Nullable Entry entryOf(List<String> path, Table current) {
    for (Entry entry : current.routes()) {
      if (startsWith(path, entry.route().path())) {
        return entry;
      }
    }
    return null;
  }

  /** Whether the gateway serves it, though it may lie below a route's path. */
  private static boolean isOwn(List<String> path, Table current) {
    return (current.echo() && path.equals(OwnPaths.ECHO))
        || (current.location() != null && path.equals(OwnPaths.LOCATION))
        || path.equals(OwnPaths.INBOX)
        || path.equals(OwnPaths.DISCOVERY);
  }

  private static boolean startsWith(List<String> path, List<String> start) {
    return path.size() >= start.size() && path.subList(0, start.size()).equals(start);
  }

  private static boolean admits(GatewayConfig.Route route, DeviceRequest request) {
    return route.admits(request.peer().device(), request.loaded().device().description().groups());
  }

  private static Stream<List<String>> pathsFor(DeviceRequest request, Table current) {
    return Stream.of(
            Stream.ofNullable(current.echo() ? OwnPaths.ECHO : null),
            Stream.ofNullable(current.location()).map(it -> OwnPaths.LOCATION),
            current.routes().stream()
                .map(Entry::route)
                .filter(route -> admits(route, request))
                .map(GatewayConfig.Route::path))
        .flatMap(paths -> paths);
  }

  /** Frees what ended observations hold. Call it about once a second. */
  public void tick() {
    inbox.tick();
    commands.tick();
    finishing.removeIf(it -> it.underWay() == 0);
    table.handlers().forEach(RequestHandler::tick);
  }

  /** Why the link to UbiPri fails, if it does. */
  public Optional<String> ubipriProblem() {
    return Optional.ofNullable(table.location()).flatMap(LocationHandler::problem);
  }

  public int underWay() {
    return working().mapToInt(RequestHandler::underWay).sum();
  }

  /** Answers the requests that are still under way, for a gateway that can wait no longer. */
  void giveUp() {
    working().forEach(RequestHandler::giveUp);
  }

  private Stream<RequestHandler> working() {
    return Stream.concat(table.handlers(), finishing.stream());
  }

  @Override
  public void close() {
    inbox.retire();
    table.handlers().forEach(RequestHandler::retire);
  }
}
