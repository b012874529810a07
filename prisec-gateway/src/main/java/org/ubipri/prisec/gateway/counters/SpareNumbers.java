package org.ubipri.prisec.gateway.counters;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.Batches;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;

/**
 * Keeps each device's next block of sequence numbers reserved ahead of need, for many devices in
 * one commit. The CoAP threads are few, so one that waits for the database holds up the fleet.
 */
final class SpareNumbers implements AutoCloseable {
  /** The CoAP layer asks for this many first, and then for twice as many each time. */
  private static final int FIRST_BLOCK = 4;

  /** It stays at this while its numbers follow the clock. A larger block would waste their time. */
  private static final int PACED_BLOCK = 32;

  private static final int LARGEST_BLOCK = 1 << 16;

  /** How long a caller that takes numbers before they are ready may wait for another writer. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final CompletableFuture<?> READY = CompletableFuture.completedFuture(true);

  private record Order(LoadedDevice loaded, int count) {}

  private final Counters counters;
  private final Batches<LoadedDevice> newcomers =
      new Batches<>("first-numbers", 1000, this::fillFirst);
  private final Map<String, Order> orders = new ConcurrentHashMap<>();

  /** Why the latest reservation failed. Nobody waits for another until a refill has got through. */
  private volatile @Nullable String trouble;

  SpareNumbers(Counters counters) {
    this.counters = counters;
  }

  void orderFirst(LoadedDevice loaded) {
    order(loaded, FIRST_BLOCK);
  }

  /** Completes once a device that has had no block has its first. */
  CompletableFuture<?> prepare(LoadedDevice loaded) {
    return loaded.spare().isUnused() ? newcomers.add(loaded) : READY;
  }

  private void fillFirst(List<LoadedDevice> holders) {
    // A block is told by the device's id, so of two secrets only the later may ask for one.
    Map<String, LoadedDevice> latest = new HashMap<>();
    holders.forEach(it -> latest.put(it.id(), it));
    List<Order> firsts =
        latest.values().stream()
            .filter(it -> it.spare().isUnused())
            .map(it -> new Order(it, FIRST_BLOCK))
            .toList();
    if (!firsts.isEmpty()) {
      fill(FIRST_BLOCK, firsts);
    }
  }

  private void order(LoadedDevice loaded, int count) {
    orders.put(loaded.id(), new Order(loaded, count));
  }

  /** Whether {@link #take} would not wait. If it would, the next refill brings the numbers. */
  boolean isReady(LoadedDevice loaded, int count) {
    if (loaded.spare().has(count) || trouble != null) {
      return true;
    }
    order(loaded, count);
    return false;
  }

  /** The first of {@code count} reserved numbers, or empty if the secret has been replaced. */
  OptionalLong take(LoadedDevice loaded, int count) {
    OptionalLong first = loaded.spare().take(count);
    if (first.isEmpty()) {
      try {
        first = reserveNow(loaded, count);
      } catch (UnavailableException e) {
        order(loaded, count);
        trouble = e.getMessage();
        throw e;
      }
    }
    order(loaded, count == PACED_BLOCK ? count : Math.min(2 * count, LARGEST_BLOCK));
    return first;
  }

  private OptionalLong reserveNow(LoadedDevice loaded, int count) {
    String cause = trouble;
    if (cause != null) {
      throw new UnavailableException(
          "The database is busy or failing, so no numbers can be reserved. " + cause);
    }
    Long first = counters.reserve(List.of(loaded.device()), count, PATIENCE).get(loaded.id());
    return first == null
        ? OptionalLong.empty()
        : OptionalLong.of(loaded.spare().handOut(first, count));
  }

  /** Reserves what has been ordered. If that fails, the orders stand. */
  synchronized void refill() {
    try {
      orders.values().stream().collect(Collectors.groupingBy(Order::count)).forEach(this::fill);
      trouble = null;
    } catch (RuntimeException e) {
      trouble = e.getMessage();
      throw e;
    }
  }

  private void fill(int count, List<Order> batch) {
    List<Device> devices = batch.stream().map(it -> it.loaded().device()).toList();
    Map<String, Long> firsts = counters.reserve(devices, count);
    for (Order order : batch) {
      Long first = firsts.get(order.loaded().id());
      if (first != null) {
        order.loaded().spare().fill(first, count);
      }
      orders.remove(order.loaded().id(), order);
    }
  }

  @Override
  public void close() {
    newcomers.close();
  }
}
