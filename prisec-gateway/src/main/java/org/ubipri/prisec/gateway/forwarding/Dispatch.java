package org.ubipri.prisec.gateway.forwarding;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.forwarding.destination.CoapDestination;
import org.ubipri.prisec.gateway.forwarding.destination.Destination;
import org.ubipri.prisec.gateway.forwarding.destination.HttpDestination;
import org.ubipri.prisec.gateway.forwarding.destination.MqttDestination;
import org.ubipri.prisec.gateway.forwarding.destination.UpstreamLoop;
import org.ubipri.prisec.gateway.forwarding.downloads.Downloads;
import org.ubipri.prisec.gateway.forwarding.mqtt.BrokerSession;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Diverted;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Undeliverable;

/** The threads, sockets and meters that all routes share, and the course of a forwarded request. */
public final class Dispatch implements AutoCloseable {
  /** Well before a device's first retransmission, which comes after two seconds. */
  private static final Duration PIGGYBACK_TIME = Duration.ofMillis(500);

  /** Not bounded here: each route's bulkhead bounds its share, name look-ups included. */
  private final ExecutorService workers =
      Executors.newCachedThreadPool(new DaemonThreadFactory("gateway-route-"));

  /** The database takes one writer at a time, and more threads would only wait for it. */
  private final ExecutorService writer =
      Executors.newSingleThreadExecutor(new DaemonThreadFactory("gateway-writer-"));

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(1, new DaemonThreadFactory("gateway-timer-"));
  private final UpstreamLoop loop = new UpstreamLoop(workers);
  private final Map<String, RouteTimers> routeTimers = new ConcurrentHashMap<>();
  private final MeterRegistry meters;
  private final int maxBodyBytes;
  private final Downloads downloads;

  public Dispatch(MeterRegistry meters, int maxBodyBytes, Downloads downloads) {
    this.downloads = downloads;
    this.meters = meters;
    this.maxBodyBytes = maxBodyBytes;
    timer.setRemoveOnCancelPolicy(true);
  }

  public ExecutorService workers() {
    return workers;
  }

  public ExecutorService writer() {
    return writer;
  }

  /** The thread that serves the upstreams' sockets. Its timers are cheap, and nothing may block. */
  public ScheduledExecutorService loop() {
    return loop.executor();
  }

  /** For Californium's observations, which take no other kind of executor. */
  public ScheduledThreadPoolExecutor timer() {
    return timer;
  }

  public int maxBodyBytes() {
    return maxBodyBytes;
  }

  Downloads downloads() {
    return downloads;
  }

  Destination open(Upstream upstream) {
    if (upstream instanceof Upstream.Http http) {
      return open(http);
    } else if (upstream instanceof Upstream.Mqtt mqtt) {
      return new MqttDestination(mqtt, maxBodyBytes, loop);
    }
    return new CoapDestination((Upstream.Coap) upstream, maxBodyBytes, loop);
  }

  public HttpDestination open(Upstream.Http upstream) {
    return new HttpDestination(upstream, maxBodyBytes, loop);
  }

  public BrokerSession.Opener sessionsAt(Upstream.Mqtt broker) {
    return MqttDestination.sessionsAt(broker, loop);
  }

  /** Sets up a route's queue and meters, and the log of its upstream's outages. */
  Bulkhead bulkheadFor(GatewayConfig.Route route) {
    return bulkheadFor(
        route.name(), route.upstream(), new UpstreamLog(route.name(), route.upstream()));
  }

  /** The same for a path whose handler logs outages itself. */
  public Bulkhead bulkheadFor(String path, Upstream upstream) {
    return bulkheadFor(path, upstream, null);
  }

  private Bulkhead bulkheadFor(String path, Upstream upstream, @Nullable UpstreamLog log) {
    routeTimers.computeIfAbsent(path, it -> new RouteTimers(meters, it));
    return new Bulkhead(upstream.concurrency(), loop(), loop(), log);
  }

  /** Answers the device when the response comes, and acknowledges its request if that is slow. */
  public void answerLater(
      DeviceRequest request, String route, Object upstream, CompletableFuture<Response> coming) {
    long start = System.nanoTime();
    RouteTimers timers = Objects.requireNonNull(routeTimers.get(route));
    Future<?> acknowledgement = acknowledgeSoon(request);
    var unused =
        coming.whenComplete(
            (response, error) -> {
              acknowledgement.cancel(false);
              if (Diverted.is(error)) {
                return;
              }
              Timer outcome;
              if (error == null) {
                outcome = timers.of(response);
                if (response.isError()) {
                  request.note(
                      "UPSTREAM_ERROR",
                      Undeliverable.causeOf(response)
                          .map(cause -> "For " + upstream + ": " + cause + ".")
                          .orElseGet(() -> upstream + " answered " + response.getCode() + "."));
                }
                request.answer(response);
              } else {
                Failure failure = Failure.of(error, upstream);
                outcome = timers.of(failure.kind());
                request.fail(failure);
              }
              outcome.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
            });
  }

  Future<?> acknowledgeSoon(DeviceRequest request) {
    Exchange exchange = request.exchange();
    return loop()
        .schedule(
            () -> exchange.execute(exchange::sendAccept),
            PIGGYBACK_TIME.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    loop.close();
    timer.shutdownNow();
    workers.shutdownNow();
    writer.shutdownNow();
  }
}
