package org.ubipri.prisec.gateway.forwarding.downloads;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import org.eclipse.californium.core.coap.OptionSet;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.Placeholders;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.forwarding.destination.UriSuffix;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.RequestHandler;
import org.ubipri.prisec.internal.text.UriParts;

/** One route's view of the {@link Downloads}. */
public final class RouteDownloads {
  final Downloads all;
  final Upstream upstream;
  final RequestHandler handler;
  final ScheduledExecutorService timer;

  /** Whether its URL names the device or the owner. No response is shared then. */
  final boolean personal;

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
    this.personal = Placeholders.areIn(upstream.uri());
    this.basePath = segmentsOf(upstream.uri().getRawPath());
  }

  private static List<String> segmentsOf(String rawPath) {
    return UriParts.segmentsOf(rawPath).stream().filter(it -> !it.isEmpty()).toList();
  }

  /** Starts on a GET. */
  public Download of(DeviceRequest request) {
    OptionSet options = request.options();
    return new Download(
        this, new DownloadTarget(identity, addressOf(request), options.getAccept()), request);
  }

  /** Drops the copies that an unsafe request may have outdated. */
  public void changedBy(DeviceRequest request) {
    DownloadTarget.Address address = addressOf(request);
    all.shared.invalidate(address);
    all.transfers.forget(request.peer().device(), address);
  }

  private DownloadTarget.Address addressOf(DeviceRequest request) {
    OptionSet options = request.options();
    List<String> asked = options.getUriPath();
    List<String> path = new ArrayList<>(personal ? basePathOf(request) : basePath);
    path.addAll(asked.subList(pathLength, asked.size()));
    return new DownloadTarget.Address(origin, path, List.copyOf(options.getUriQuery()));
  }

  private List<String> basePathOf(DeviceRequest request) {
    return segmentsOf(
        Placeholders.fill(
            upstream.uri().getRawPath(),
            request.peer().device(),
            request.loaded().owner(),
            UriSuffix::encode));
  }
}
