package org.ubipri.prisec.gateway.forwarding.downloads;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What is kept for downloads, within a bound. Room is made from what is finished or idle, and then
 * from a device that has far more than the one that asks. Otherwise the newcomer is refused: if
 * equals displaced each other, each would have to fetch again for its next block.
 */
final class Shelf<K, V> {
  /** CoAP's MAX_TRANSMIT_SPAN: a device that is silent for longer has stopped retransmitting. */
  static final long IDLE_NANOS = Duration.ofSeconds(45).toNanos();

  private static final long PAUSE_NANOS = Duration.ofMinutes(5).toNanos();

  private final class Item {
    final K key;
    final V value;
    final long size;
    String device = "";
    long usedAt;

    Item(K key, V value, long size) {
      this.key = key;
      this.value = value;
      this.size = size;
    }
  }

  private final class Holder {
    final String device;
    final Set<Item> items = new LinkedHashSet<>(2);
    long bytes;

    Holder(String device) {
      this.device = device;
    }
  }

  /** Both have the least recently used first. */
  private final Map<K, Item> active = new LinkedHashMap<>();

  private final Map<K, Item> finished = new LinkedHashMap<>();
  private final Map<String, Holder> holders = new HashMap<>();

  /** A holder is taken out while its items change. */
  private final TreeSet<Holder> largestFirst =
      new TreeSet<>(
          Comparator.comparingLong((Holder it) -> -it.bytes).thenComparing(it -> it.device));

  private final LongSupplier capacity;
  private final LongSupplier clock;
  private final Consumer<V> drop;
  private long bytes;

  /** {@code drop} gets each item that makes way or expires, under this object's lock. */
  Shelf(LongSupplier capacity, LongSupplier clock, Consumer<V> drop) {
    this.capacity = capacity;
    this.clock = clock;
    this.drop = drop;
  }

  /** Adds or replaces an item, unless there is no room for it. */
  synchronized boolean put(String device, K key, V value, long size) {
    remove(key);
    long limit = capacity.getAsLong();
    while (bytes + size > limit) {
      Item next = size > limit ? null : nextToGo(device, size);
      if (next == null) {
        return false;
      }
      drop.accept(take(next));
    }
    add(new Item(key, value, size), device, active);
    return true;
  }

  private @Nullable Item nextToGo(String device, long size) {
    if (!finished.isEmpty()) {
      return finished.values().iterator().next();
    }
    Item oldest = active.values().iterator().next();
    if (clock.getAsLong() - oldest.usedAt >= IDLE_NANOS) {
      return oldest;
    }
    Holder own = holders.get(device);
    Holder largest = largestFirst.first();
    return largest.bytes >= 2 * (size + (own == null ? 0 : own.bytes))
        ? largest.items.iterator().next()
        : null;
  }

  /** Returns an item, which from now on counts against this device. */
  synchronized @Nullable V use(String device, K key) {
    Item item = takeOut(key);
    if (item != null) {
      add(item, device, active);
    }
    return item == null ? null : item.value;
  }

  /** Lets an item make way first, until it is used again. */
  synchronized void finish(K key) {
    Item item = takeOut(key);
    if (item != null) {
      add(item, item.device, finished);
    }
  }

  /** Returns the item, and does not drop it. */
  synchronized @Nullable V remove(K key) {
    Item item = takeOut(key);
    return item == null ? null : item.value;
  }

  /** The least recently used first. */
  synchronized List<V> of(String device) {
    Holder holder = holders.get(device);
    return holder == null ? List.of() : holder.items.stream().map(it -> it.value).toList();
  }

  synchronized void expire(Predicate<V> isWanted) {
    expire(active, PAUSE_NANOS, isWanted);
    expire(finished, IDLE_NANOS, isWanted);
  }

  private void expire(Map<K, Item> items, long age, Predicate<V> isWanted) {
    long now = clock.getAsLong();
    items.values().stream()
        .takeWhile(it -> now - it.usedAt >= age)
        .filter(it -> !isWanted.test(it.value))
        .toList()
        .forEach(it -> drop.accept(take(it)));
  }

  synchronized long bytes() {
    return bytes;
  }

  private @Nullable Item takeOut(K key) {
    Item item = active.containsKey(key) ? active.get(key) : finished.get(key);
    if (item != null) {
      take(item);
    }
    return item;
  }

  private void add(Item item, String device, Map<K, Item> items) {
    item.device = device;
    item.usedAt = clock.getAsLong();
    items.put(item.key, item);
    Holder holder = holders.computeIfAbsent(device, Holder::new);
    largestFirst.remove(holder);
    holder.items.add(item);
    holder.bytes += item.size;
    largestFirst.add(holder);
    bytes += item.size;
  }

  private V take(Item item) {
    active.remove(item.key);
    finished.remove(item.key);
    Holder holder = Objects.requireNonNull(holders.get(item.device));
    largestFirst.remove(holder);
    holder.items.remove(item);
    holder.bytes -= item.size;
    if (holder.items.isEmpty()) {
      holders.remove(item.device);
    } else {
      largestFirst.add(holder);
    }
    bytes -= item.size;
    return item.value;
  }
}
