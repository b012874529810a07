package org.ubipri.prisec.gateway.forwarding.downloads;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.OptionSet;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.RequestHandler;

/** One route's view of the {@link Downloads}. */
public final class RouteDownloads {
  final Downloads all;
  final Upstream upstream;
  final RequestHandler handler;
  final ScheduledExecutorService timer;

  /** How many bytes of long bodies have arrived. */
  final AtomicLong spilled = new AtomicLong();

  /** Not this object, which would keep a retired route's connections alive. */
  private final Object identity = new Object();

  private final int pathLength;
  private final String origin;
  private final List<String> basePath;

  public RouteDownloads(
      Downloads all,
      GatewayConfig.Route route,
      RequestHandler handler,
      ScheduledExecutorService timer) {
    this.all = all;
    this.upstream = route.upstream();
    this.handler = handler;
    this.timer = timer;
    this.pathLength = route.path().size();
    this.origin = upstream.origin();
    this.basePath =
        Stream.of(Objects.toString(upstream.uri().getPath(), "").split("/"))
            .filter(it -> !it.isEmpty())
            .toList();
  }

  /** Starts on a GET. */
  public Download of(DeviceRequest request) {
    OptionSet options = request.options();
    return new Download(
        this, new DownloadTarget(identity, addressOf(options), options.getAccept()), request);
  }

  /** Drops the copies that an unsafe request may have outdated. */
  public void changedBy(DeviceRequest request) {
    DownloadTarget.Address address = addressOf(request.options());
    all.shared.invalidate(address);
    all.transfers.forget(request.peer().device(), address);
  }

  private DownloadTarget.Address addressOf(OptionSet options) {
    List<String> asked = options.getUriPath();
    List<String> path = new ArrayList<>(basePath);
    path.addAll(asked.subList(pathLength, asked.size()));
    return new DownloadTarget.Address(origin, path, List.copyOf(options.getUriQuery()));
  }
}
