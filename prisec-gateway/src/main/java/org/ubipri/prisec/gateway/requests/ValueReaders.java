package org.ubipri.prisec.gateway.requests;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.eclipse.californium.elements.util.DaemonThreadFactory;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Changes;

/**
 * Reads a stored value for the devices that ask for it, and again for observers when it changes.
 */
public final class ValueReaders<R extends ValueReader> implements ChangeFeed.Follower {
  private static final int THREADS = 2;

  /** At 3 KiB each, the requests that wait take under a tenth of the heap. */
  private static final long MAX_WAITING = Math.min(50_000, Runtime.getRuntime().maxMemory() >> 16);

  private static final int MAX_UNSENT_BYTES = 2 << 20;

  private final String name;
  private final Changes.Kind kind;
  private final BiConsumer<String, List<R>> deliver;

  /** The threads would outrun a busy CoAP stack, and fill its queue with values. */
  private final Semaphore unsentBytes = new Semaphore(MAX_UNSENT_BYTES);

  private final Map<String, List<R>> observers = new ConcurrentHashMap<>();

  /** The observed devices whose values have changed. Guarded by the feed's turn. */
  private final Set<String> changed = new HashSet<>();

  /** A device always has the same thread, so that an older value cannot overtake a newer one. */
  private final List<ThreadPoolExecutor> threads;

  /**
   * @param name the resource's path, without its slash
   * @param deliver reads a device's value and passes it to {@link #send}; it may wait
   */
  public ValueReaders(String name, Changes.Kind kind, BiConsumer<String, List<R>> deliver) {
    this.name = name;
    this.kind = kind;
    this.deliver = deliver;
    this.threads =
        Stream.generate(
                () ->
                    new ThreadPoolExecutor(
                        1,
                        1,
                        0,
                        TimeUnit.SECONDS,
                        new LinkedBlockingQueue<>(),
                        new DaemonThreadFactory("gateway-" + name + "-"),
                        new ThreadPoolExecutor.DiscardPolicy()))
            .limit(THREADS)
            .toList();
  }

  /** Throws {@link Failure} if too many wait, as does the next. */
  public void add(R reader) {
    String device = reader.request().peer().device();
    Executor thread = threadFor(device);
    if (reader.request().observes()) {
      observers.merge(
          device,
          List.of(reader),
          (known, added) -> Stream.concat(live(known).stream(), added.stream()).toList());
    }
    thread.execute(() -> deliverTo(device, List.of(reader)));
  }

  /** For a new request of the device that has to read the database. */
  public Executor threadFor(String device) {
    if (threadOf(device).getQueue().size() >= MAX_WAITING) {
      throw new Failure(Failure.Kind.ROUTE_BUSY, "Too many devices wait for their " + name + ".");
    }
    return threadOf(device);
  }

  /** Reads the value again, for readers that have been added. */
  public void read(String device, List<R> to) {
    threadOf(device).execute(() -> deliverTo(device, to));
  }

  @Override
  public void note(Changes.Change change) {
    if (change.kind() == kind && observers.containsKey(change.name())) {
      changed.add(change.name());
    }
  }

  /** A value must not overtake a block, a rotation or a higher floor that came with it. */
  @Override
  public void inForce() {
    changed.forEach(device -> read(device, observers.getOrDefault(device, List.of())));
    changed.clear();
  }

  private void deliverTo(String device, List<R> readers) {
    List<R> to = live(readers);
    try {
      deliver.accept(device, to);
    } catch (UnavailableException e) {
      to.forEach(it -> it.request().fail(Failure.of(e, "/" + name)));
    }
  }

  /** Runs {@code sending} on the reader's exchange, once the stack has room for so many bytes. */
  public void send(R reader, int bytes, Runnable sending) {
    int permits = Math.min(bytes, MAX_UNSENT_BYTES);
    try {
      unsentBytes.acquire(permits);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return;
    }
    reader.request().exchange().execute(sending);
    reader.request().exchange().execute(() -> unsentBytes.release(permits));
  }

  /** Frees what ended observations hold. */
  public void tick() {
    for (String device : observers.keySet()) {
      observers.computeIfPresent(
          device,
          (id, known) -> {
            List<R> kept = live(known);
            return kept.isEmpty() ? null : kept;
          });
    }
  }

  public void close() {
    threads.forEach(ExecutorService::shutdownNow);
  }

  private List<R> live(List<R> all) {
    return all.stream().filter(it -> !it.request().isCancelled()).toList();
  }

  private ThreadPoolExecutor threadOf(String device) {
    return threads.get(Math.floorMod(device.hashCode(), THREADS));
  }
}
