package org.ubipri.prisec.coap.internal.bounds;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;

/**
 * What devices have an endpoint keep, bounded for each and in all. The device that takes the most
 * memory gives up its oldest, so that a few cannot crowd out the rest. It is safe for concurrent
 * use.
 */
public final class QuotaMap<K, V> {
  /** CoAP's MAX_TRANSMIT_SPAN: a device that is silent for longer has stopped retransmitting. */
  public static final Duration GIVEN_UP = Duration.ofSeconds(45);

  /** CoAP's EXCHANGE_LIFETIME, after which a caller no longer waits for its response. */
  public static final Duration EXCHANGE_LIFETIME = Duration.ofSeconds(247);

  /** An item that has not been put again for {@code idle}, if that is given, makes way first. */
  public record Limits(int forEach, int inAll, LongSupplier bytes, @Nullable Duration idle) {}

  private final class Item {
    final K key;
    final V value;
    final Holder holder;
    final long size;
    final long order = puts++;
    final long putAt = ClockUtil.nanoRealtime();

    /** Among the same device's. */
    @Nullable Item older;

    @Nullable Item newer;

    Item(K key, V value, Holder holder, long size) {
      this.key = key;
      this.value = value;
      this.holder = holder;
      this.size = size;
    }
  }

  private final class Holder {
    final String device;
    @Nullable Item first;
    @Nullable Item last;
    int count;
    long bytes;
    boolean isRanked;
    long oldestOrder;

    Holder(String device) {
      this.device = device;
    }

    Item oldest() {
      return Objects.requireNonNull(first);
    }

    void add(Item item) {
      item.older = last;
      if (last == null) {
        first = item;
      } else {
        last.newer = item;
      }
      last = item;
      count++;
      bytes += item.size;
    }

    void remove(Item item) {
      if (item.older == null) {
        first = item.newer;
      } else {
        item.older.newer = item.newer;
      }
      if (item.newer == null) {
        last = item.older;
      } else {
        item.newer.older = item.older;
      }
      // Or one that has reached the old generation would keep every later one from dying young.
      item.older = null;
      item.newer = null;
      count--;
      bytes -= item.size;
    }
  }

  /** Oldest first. */
  private final Map<K, Item> items = new LinkedHashMap<>();

  private final Map<String, Holder> holders = new HashMap<>();

  /** A holder is taken out when its items change, and put back only when the order is needed. */
  private final TreeSet<Holder> ranked =
      new TreeSet<>(
          (a, b) ->
              a.bytes != b.bytes
                  ? Long.compare(b.bytes, a.bytes)
                  : Long.compare(a.oldestOrder, b.oldestOrder));

  private final Set<Holder> unranked = new LinkedHashSet<>();
  private final Limits limits;
  private final Consumer<V> drop;
  private long bytes;
  private long puts;

  /** {@code drop} gets each item that makes way or expires, outside any lock. */
  public QuotaMap(Limits limits, Consumer<V> drop) {
    this.limits = limits;
    this.drop = drop;
  }

  /** Adds or replaces an item. Others make way for it, and it is kept however large it is. */
  public void put(String device, K key, V value, long size) {
    List<V> displaced = new ArrayList<>();
    synchronized (this) {
      remove(key);
      Holder holder = holders.computeIfAbsent(device, this::newHolder);
      Item item = new Item(key, value, holder, weightOf(size));
      unrank(holder);
      holder.add(item);
      items.put(key, item);
      bytes += item.size;
      if (holder.count > limits.forEach()) {
        displaced.add(take(holder.oldest()));
      }
      while (items.size() > 1 && !fits(0, 0)) {
        displaced.add(take(nextToGo(item)));
      }
    }
    displaced.forEach(drop);
  }

  /**
   * Whether one more item would displace none, or only those of a device that would keep as much.
   */
  public synchronized boolean hasRoomFor(String device, long size) {
    Holder holder = holders.get(device);
    long own = holder == null ? 0 : holder.bytes;
    long weight = weightOf(size);
    return countOf(device) < limits.forEach()
        && (items.isEmpty() || fits(1, weight) || largestFirst().first().bytes >= own + 2 * weight);
  }

  synchronized int countOf(String device) {
    Holder holder = holders.get(device);
    return holder == null ? 0 : holder.count;
  }

  public synchronized @Nullable V get(K key) {
    Item item = items.get(key);
    return item == null ? null : item.value;
  }

  public synchronized List<V> of(String device) {
    Holder holder = holders.get(device);
    return Stream.iterate(holder == null ? null : holder.first, Objects::nonNull, it -> it.newer)
        .map(it -> it.value)
        .toList();
  }

  public synchronized List<V> all() {
    return items.values().stream().map(it -> it.value).toList();
  }

  public synchronized void remove(K key) {
    Item item = items.get(key);
    if (item != null) {
      take(item);
    }
  }

  /** Drops the items that were last put so long ago. */
  public void expire(Duration age) {
    List<V> expired = new ArrayList<>();
    synchronized (this) {
      while (!items.isEmpty() && isOlder(oldest(), age)) {
        expired.add(take(oldest()));
      }
    }
    expired.forEach(drop);
  }

  private boolean fits(int moreItems, long moreBytes) {
    return items.size() + moreItems <= limits.inAll()
        && bytes + moreBytes <= limits.bytes().getAsLong();
  }

  /** Where places run out before memory does, a small item takes as much as any. */
  private long weightOf(long size) {
    return Math.max(size, limits.bytes().getAsLong() / limits.inAll());
  }

  private Item nextToGo(Item kept) {
    Duration idle = limits.idle();
    if (idle != null && isOlder(oldest(), idle)) {
      return oldest();
    }
    Iterator<Holder> largest = largestFirst().iterator();
    Item first = largest.next().oldest();
    return first.equals(kept) ? largest.next().oldest() : first;
  }

  private Holder newHolder(String device) {
    Holder holder = new Holder(device);
    unranked.add(holder);
    return holder;
  }

  private void unrank(Holder holder) {
    if (holder.isRanked) {
      holder.isRanked = false;
      ranked.remove(holder);
      unranked.add(holder);
    }
  }

  private SortedSet<Holder> largestFirst() {
    for (Iterator<Holder> each = unranked.iterator(); each.hasNext(); each.remove()) {
      Holder holder = each.next();
      holder.isRanked = true;
      holder.oldestOrder = holder.oldest().order;
      ranked.add(holder);
    }
    return ranked;
  }

  private Item oldest() {
    return items.values().iterator().next();
  }

  private boolean isOlder(Item item, Duration age) {
    return ClockUtil.nanoRealtime() - item.putAt >= age.toNanos();
  }

  private V take(Item item) {
    Holder holder = item.holder;
    unrank(holder);
    holder.remove(item);
    if (holder.count == 0) {
      holders.remove(holder.device);
      unranked.remove(holder);
    }
    items.remove(item.key);
    bytes -= item.size;
    return item.value;
  }
}
