package org.ubipri.prisec.gateway.inbox;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.requests.DeviceRequest;
import org.ubipri.prisec.gateway.requests.Failure;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.gateway.requests.RequestHandler;

/** {@code /inbox}: the value that a service has put for the device, to read or to observe. */
public final class InboxHandler implements RequestHandler, ChangeFeed.Follower {
  private static final int READERS = 2;

  /** At 3 KiB each, the readers' requests take under a tenth of the heap. */
  private static final long MAX_WAITING = Math.min(50_000, Runtime.getRuntime().maxMemory() >> 16);

  private static final int MAX_UNSENT_BYTES = 2 << 20;

  /** Only a reader's own thread touches the count. */
  private record Observer(DeviceRequest request, AtomicInteger notifications) {}

  private final InboxTable table;

  /** Readers would outrun a busy CoAP stack, and fill its queue with values. */
  private final Semaphore unsentBytes = new Semaphore(MAX_UNSENT_BYTES);

  private final Map<String, List<Observer>> observers = new ConcurrentHashMap<>();

  /** The observed devices whose values have changed. Guarded by the feed's turn. */
  private final Set<String> changed = new HashSet<>();

  /** A device always has the same reader, so that an older value cannot overtake a newer one. */
  private final List<ThreadPoolExecutor> readers =
      Stream.generate(
              () ->
                  new ThreadPoolExecutor(
                      1,
                      1,
                      0,
                      TimeUnit.SECONDS,
                      new LinkedBlockingQueue<>(),
                      new DaemonThreadFactory("gateway-inbox-")))
          .limit(READERS)
          .toList();

  public InboxHandler(InboxTable table) {
    this.table = table;
  }

  @Override
  public void handle(DeviceRequest request) {
    if (request.message().getCode() != Code.GET) {
      throw new Failure(Failure.Kind.BAD_METHOD, "/inbox takes only GET.");
    }
    String device = request.peer().device();
    if (readerOf(device).getQueue().size() >= MAX_WAITING) {
      throw new Failure(Failure.Kind.ROUTE_BUSY, "Too many devices wait for their inbox.");
    }
    Observer observer = new Observer(request, new AtomicInteger());
    if (request.observes()) {
      observers.merge(
          device,
          List.of(observer),
          (known, added) -> Stream.concat(live(known), added.stream()).toList());
    }
    readerOf(device).execute(() -> deliver(device, List.of(observer)));
  }

  @Override
  public void note(Changes.Change change) {
    if (change.kind() == Changes.Kind.INBOX && observers.containsKey(change.name())) {
      changed.add(change.name());
    }
  }

  /** A value must not overtake a block, a rotation or a higher floor that came with it. */
  @Override
  public void inForce() {
    for (String device : changed) {
      readerOf(device).execute(() -> deliver(device, observers.getOrDefault(device, List.of())));
    }
    changed.clear();
  }

  private void deliver(String device, List<Observer> to) {
    Optional<Payload> value;
    try {
      value = table.of(device);
    } catch (UnavailableException e) {
      to.forEach(it -> it.request().fail(Failure.of(e, "/inbox")));
      return;
    }
    for (Observer observer : to) {
      // An empty inbox is no error, so that it can be observed before its first value.
      Response response = new Response(ResponseCode.CONTENT);
      value.ifPresent(
          it -> response.setPayload(it.bytes()).getOptions().setContentFormat(it.format()));
      int bytes = Math.min(response.getPayloadSize(), MAX_UNSENT_BYTES);
      try {
        unsentBytes.acquire(bytes);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return;
      }
      if (observer.request().observes()) {
        observer.request().notifyWith(response, observer.notifications().incrementAndGet());
      } else {
        observer.request().answer(response);
      }
      observer.request().exchange().execute(() -> unsentBytes.release(bytes));
    }
  }

  @Override
  public void tick() {
    for (String device : observers.keySet()) {
      observers.computeIfPresent(
          device,
          (id, known) -> {
            List<Observer> kept = live(known).toList();
            return kept.isEmpty() ? null : kept;
          });
    }
  }

  @Override
  public void retire() {
    readers.forEach(ExecutorService::shutdownNow);
  }

  private static Stream<Observer> live(List<Observer> all) {
    return all.stream().filter(it -> !it.request().isCancelled());
  }

  private ThreadPoolExecutor readerOf(String device) {
    return readers.get(Math.floorMod(device.hashCode(), READERS));
  }
}
