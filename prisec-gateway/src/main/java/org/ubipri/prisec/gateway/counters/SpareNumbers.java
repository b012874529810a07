package org.ubipri.prisec.gateway.counters;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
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

  /** How long a device that has outrun its spare block may wait for another writer. */
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private static final CompletableFuture<?> READY = CompletableFuture.completedFuture(true);

  private record Order(LoadedDevice loaded, int count) {}

  private final Counters counters;
  private final Batches<LoadedDevice> newcomers =
      new Batches<>("first-numbers", 1000, this::fillFirst);
  private final Map<String, Order> orders = new ConcurrentHashMap<>();

  /** Once one device has waited in vain, no other waits until a refill has got through. */
  private volatile boolean storeIsBusy;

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

  /** The first of {@code count} reserved numbers, or empty if the secret has been replaced. */
  OptionalLong take(LoadedDevice loaded, int count) {
    OptionalLong first = loaded.spare().take(count);
    if (first.isEmpty()) {
      try {
        first = reserveNow(loaded, count);
      } catch (UnavailableException e) {
        order(loaded, count);
        storeIsBusy = true;
        throw e;
      }
    }
    order(loaded, count == PACED_BLOCK ? count : Math.min(2 * count, LARGEST_BLOCK));
    return first;
  }

  private OptionalLong reserveNow(LoadedDevice loaded, int count) {
    if (storeIsBusy) {
      throw new UnavailableException("The database is busy, so no numbers can be reserved.");
    }
    Long first = counters.reserve(List.of(loaded.device()), count, PATIENCE).get(loaded.id());
    return first == null
        ? OptionalLong.empty()
        : OptionalLong.of(loaded.spare().handOut(first, count));
  }

  /** Reserves what has been ordered. If that fails, the orders stand. */
  synchronized void refill() {
    orders.values().stream().collect(Collectors.groupingBy(Order::count)).forEach(this::fill);
    storeIsBusy = false;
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
