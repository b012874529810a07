package org.ubipri.prisec.gateway.listeners;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.exchange.CopyCheck;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.gateway.activity.Recorder;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.OwnPaths;
import org.ubipri.prisec.gateway.context.DeviceAccess;
import org.ubipri.prisec.gateway.context.standing.Report;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.forwarding.Dispatch;
import org.ubipri.prisec.gateway.forwarding.RouteHandler;
import org.ubipri.prisec.gateway.inbox.InboxHandler;
import org.ubipri.prisec.gateway.queue.QueuedRoute;
import org.ubipri.prisec.gateway.queue.Queues;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.gateway.ubipri.LocationHandler;
import org.ubipri.prisec.gateway.ubipri.UbipriTokens;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.policy.Environment;

/**
 * Sends each verified request to the gateway's own resource, or to the route with the longest path.
 */
public final class Router implements CopyCheck, AutoCloseable {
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

  private final DeviceAccess deviceAccess;

  private final Recorder recorder;
  private final Dispatch dispatch;
  private final Queues queues;
  private final InboxHandler inbox;
  private final RequestHandler commands;
  private final UbipriTokens ubipriTokens;

  private final Counter requests;
  private final Map<Failure.Kind, Counter> refusals = new ConcurrentHashMap<>();
  private final MeterRegistry meters;

  /** Handlers that a reload has dropped, until their last requests are answered. */
  private final List<RequestHandler> finishing = new CopyOnWriteArrayList<>();

  private volatile Table table = new Table(false, null, null, List.of());

  public Router(
      DeviceAccess deviceAccess,
      Recorder recorder,
      Dispatch dispatch,
      Queues queues,
      InboxHandler inbox,
      RequestHandler commands,
      UbipriTokens ubipriTokens,
      MeterRegistry meters) {
    this.deviceAccess = deviceAccess;
    this.recorder = recorder;
    this.dispatch = dispatch;
    this.queues = queues;
    this.inbox = inbox;
    this.commands = commands;
    this.ubipriTokens = ubipriTokens;
    this.requests =
        Counter.builder("prisec.gateway.requests")
            .description("Verified requests")
            .register(meters);
    this.meters = meters;
    // An upstream's failures are its route's outcomes, and a series that stays 0 would mislead.
    EnumSet.complementOf(
            EnumSet.of(
                Failure.Kind.UPSTREAM_FAILED,
                Failure.Kind.UPSTREAM_TIMEOUT,
                Failure.Kind.QUEUE_FULL))
        .forEach(this::refusalsOf);
  }

  private Counter refusalsOf(Failure.Kind kind) {
    return refusals.computeIfAbsent(
        kind,
        it ->
            Counter.builder("prisec.gateway.unrouted")
                .description("Verified requests that the gateway turned away")
                .tag("reason", it.name().toLowerCase(Locale.ROOT))
                .register(meters));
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
                        .orElseGet(() -> open(route)))
            .sorted(Comparator.comparingInt(it -> -it.route().path().size()))
            .toList();
    GatewayConfig.Ubipri ubipri = config.ubipri();
    LocationHandler location =
        ubipri == null
            ? null
            : ubipri.equals(old.ubipri())
                ? old.location()
                : new LocationHandler(ubipri, dispatch, deviceAccess.reports(), ubipriTokens);
    table = new Table(config.echo(), ubipri, location, routes);
    List<RequestHandler> kept = table.handlers().toList();
    List<RequestHandler> dropped = old.handlers().filter(it -> !kept.contains(it)).toList();
    dropped.forEach(RequestHandler::retire);
    finishing.addAll(dropped);
  }

  private Entry open(GatewayConfig.Route route) {
    RouteHandler direct = new RouteHandler(route, dispatch, deviceAccess);
    return new Entry(route, route.queue() == null ? direct : queues.open(route, direct));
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
    return queues.has(device, receipt);
  }

  /** Takes a verified request from a listener, which may be tied to an environment. */
  void handle(Exchange exchange, @Nullable Environment listener) {
    Peer peer = Peer.of(exchange.getRequest());
    requests.increment();
    recorder.saw(peer, exchange.getRequest().getSourceContext().getPeerAddress(), listener);
    var unused = route(exchange, peer, null);
  }

  private Optional<DeviceRequest> review(Exchange exchange, RequestHandler waitedFor) {
    return PrisecServer.readmit(exchange).flatMap(peer -> route(exchange, peer, waitedFor));
  }

  /** Refuses a request or passes it on, but returns it if it belongs where it has waited. */
  private Optional<DeviceRequest> route(
      Exchange exchange, Peer peer, @Nullable RequestHandler waitedFor) {
    LoadedDevice loaded = deviceAccess.devices().get(peer.device());
    if (loaded == null) {
      exchange.sendResponse(new Response(ResponseCode.SERVICE_UNAVAILABLE));
      return Optional.empty();
    }
    DeviceRequest request = new DeviceRequest(exchange, peer, loaded, recorder, this::review);
    try {
      RequestHandler handler = handlerOf(request, table);
      if (PrisecServer.isCopyInDoubt(request.message()) && !(handler instanceof QueuedRoute)) {
        // A reload has just taken the queue away, and this code says that it may have run.
        throw new Failure(
            Failure.Kind.UPSTREAM_TIMEOUT, "It sent a copy to a route without a queue.");
      }
      if (handler.equals(waitedFor)) {
        return Optional.of(request);
      }
      handler.handle(request);
    } catch (Failure failure) {
      refusalsOf(failure.kind()).increment();
      request.fail(failure);
    }
    return Optional.empty();
  }

  private RequestHandler handlerOf(DeviceRequest request, Table current) {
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
    Report learnt = deviceAccess.reports().whereaboutsOf(request.loaded()).learnt();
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
