package org.ubipri.prisec.gateway.forwarding;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.ubipri.prisec.gateway.config.Upstream;
import org.ubipri.prisec.gateway.forwarding.destination.CoapDestination;
import org.ubipri.prisec.gateway.forwarding.destination.Destination;
import org.ubipri.prisec.gateway.forwarding.destination.HttpDestination;
import org.ubipri.prisec.gateway.forwarding.destination.UpstreamSockets;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Diverted;
import org.ubipri.prisec.gateway.requests.Failure;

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
      new ScheduledThreadPoolExecutor(2, new DaemonThreadFactory("gateway-timer-"));
  private final UpstreamSockets sockets = new UpstreamSockets();
  private final MeterRegistry meters;
  private final int maxBodyBytes;

  public Dispatch(MeterRegistry meters, int maxBodyBytes) {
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

  public ScheduledThreadPoolExecutor timer() {
    return timer;
  }

  public int maxBodyBytes() {
    return maxBodyBytes;
  }

  Destination open(Upstream upstream) {
    return upstream instanceof Upstream.Http http
        ? new HttpDestination(http, maxBodyBytes, workers)
        : new CoapDestination((Upstream.Coap) upstream, maxBodyBytes, sockets, timer);
  }

  /** Answers the device when the response comes, and acknowledges its request if that is slow. */
  public void answerLater(
      DeviceRequest request, String route, Object upstream, CompletableFuture<Response> coming) {
    Timer.Sample sample = Timer.start(meters);
    Future<?> acknowledgement = acknowledgeSoon(request);
    var unused =
        coming.whenComplete(
            (response, error) -> {
              acknowledgement.cancel(false);
              if (Diverted.is(error)) {
                return;
              }
              String outcome;
              if (error == null) {
                outcome = response.getCode().codeClass + ".xx";
                if (response.isError()) {
                  request.note(
                      "UPSTREAM_ERROR", upstream + " answered " + response.getCode() + ".");
                }
                request.answer(response);
              } else {
                Failure failure = Failure.of(error, upstream);
                outcome = failure.kind().name().toLowerCase(Locale.ROOT);
                request.fail(failure);
              }
              sample.stop(
                  meters.timer("prisec.gateway.forwarded", "route", route, "outcome", outcome));
            });
  }

  Future<?> acknowledgeSoon(DeviceRequest request) {
    Exchange exchange = request.exchange();
    return timer.schedule(
        () -> exchange.execute(exchange::sendAccept),
        PIGGYBACK_TIME.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    timer.shutdownNow();
    workers.shutdownNow();
    writer.shutdownNow();
    sockets.close();
  }
}
