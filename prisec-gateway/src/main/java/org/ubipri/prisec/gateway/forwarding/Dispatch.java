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
import java.util.function.Function;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Diverted;
import org.ubipri.prisec.gateway.requests.Failure;

/** The threads and meters that all routes share, and the course of a forwarded request. */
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

  /** Answers the device when the response comes, and acknowledges its request if that is slow. */
  public void answerLater(
      DeviceRequest call, String route, Object upstream, CompletableFuture<Response> coming) {
    Timer.Sample sample = Timer.start(meters);
    Future<?> acknowledgement = acknowledgeSoon(call);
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
                  call.note("UPSTREAM_ERROR", upstream + " answered " + response.getCode() + ".");
                }
                call.answer(response);
              } else {
                Failure failure = Failure.of(error, upstream);
                outcome = failure.kind().name().toLowerCase(Locale.ROOT);
                call.fail(failure);
              }
              sample.stop(
                  meters.timer("prisec.gateway.forwarded", "route", route, "outcome", outcome));
            });
  }

  Future<?> acknowledgeSoon(DeviceRequest call) {
    Exchange exchange = call.exchange();
    return timer.schedule(
        () -> exchange.execute(exchange::sendAccept),
        PIGGYBACK_TIME.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  /** Maps a result, and unlike {@code thenApply} passes a cancellation back to its source. */
  public static <T, R> CompletableFuture<R> map(
      CompletableFuture<T> source, Function<T, R> mapping) {
    CompletableFuture<R> mapped = source.thenApply(mapping);
    var unused = mapped.whenComplete((value, error) -> source.cancel(true));
    return mapped;
  }

  @Override
  public void close() {
    timer.shutdownNow();
    workers.shutdownNow();
    writer.shutdownNow();
  }
}
