package org.ubipri.prisec.coap.internal.session;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;

/**
 * The devices that a server holds state for, within a share of the heap.
 *
 * <p>Anyone can name a device or replay its requests, so one that has not yet proved itself by an
 * Echo only displaces its like. The proven ones make way for each other, once they are idle.
 */
final class Residents {
  /** With what a gateway's store keeps of it. */
  static final int DEVICE_BYTES = 1400;

  static final int GRANT_BYTES = 650;

  /** A small heap is mostly taken by the application itself. */
  private static final long RESERVED_BYTES = 32 << 20;

  private static final long MIN_BYTES = 2 << 20;

  /** This part of the room is kept free for newcomers. */
  private static final int NEWCOMERS_DIVISOR = 16;

  private record Idle(DeviceState device, boolean hasLiveGrant, long nanos) {}

  private final Map<String, DeviceState> devices = new ConcurrentHashMap<>();

  /** Those for which no tag has verified, oldest first. Guarded by this, as is the next. */
  private final Set<DeviceState> named = new LinkedHashSet<>();

  private final Set<DeviceState> challenged = new LinkedHashSet<>();
  private final AtomicBoolean shedding = new AtomicBoolean();

  private final IntSupplier grants;
  private final long maxBytes;

  Residents(IntSupplier grants, long maxBytes) {

    this.grants = grants;
    this.maxBytes = maxBytes;
  }

  static long shareOfHeap() {
    return Math.max(MIN_BYTES, (Runtime.getRuntime().maxMemory() - RESERVED_BYTES) / 2);
  }

  @Nullable DeviceState get(String device) {
    return devices.get(device);
  }

  Collection<DeviceState> all() {
    return devices.values();
  }

  /** The device's state, which is made if it has none and there is room. */
  DeviceState admit(String device, Supplier<DeviceState> create) {
    while (true) {
      DeviceState oldest;
      synchronized (this) {
        DeviceState known = devices.get(device);
        if (known != null) {
          return known;
        } else if (bytesOf(devices.size() + 1) <= maxBytes) {
          DeviceState added = create.get();

          devices.put(device, added);
          named.add(added);
          return added;
        }
        Set<DeviceState> weakest = named.isEmpty() ? challenged : named;
        if (weakest.isEmpty()) {
          throw noRoom();
        }
        oldest = weakest.iterator().next();
        weakest.remove(oldest);
      }
      // Outside the lock, which a device takes while it holds its own.
      oldest.evictIfUnproven();
    }
  }

  static ProtectionException noRoom() {
    return new ProtectionException(
        Reason.NO_ROOM, "The server's heap is full of active devices. Raise its -Xmx.");
  }

  synchronized void challenged(DeviceState device) {
    if (named.remove(device)) {
      challenged.add(device);
    }
  }

  synchronized void proven(DeviceState device) {
    named.remove(device);
    challenged.remove(device);
  }

  synchronized void remove(DeviceState device) {
    proven(device);
    if (devices.remove(device.name(), device)) {
      device.retention().release();
    }
  }

  /** Frees the newcomers' room: of replaced grants, then of devices without a live one, and on. */
  void shed(long now) {
    if (!isCrowded() || !shedding.compareAndSet(false, true)) {
      return;
    }
    try {
      List<Idle> idle = new ArrayList<>();
      for (DeviceState device : devices.values()) {
        device.dropRetiredGrants(now);
        if (device.isIdle(now)) {
          idle.add(new Idle(device, device.hasLiveGrant(now), now - device.usedAt()));
        }
      }
      idle.sort(Comparator.comparing(Idle::hasLiveGrant).thenComparingLong(it -> -it.nanos()));
      for (int i = 0; i < idle.size() && isCrowded(); i++) {
        idle.get(i).device().evictIfIdle(now);
      }
    } finally {
      shedding.set(false);
    }
  }

  private synchronized boolean isCrowded() {
    int proven = devices.size() - named.size() - challenged.size();
    return bytesOf(proven) > maxBytes - maxBytes / NEWCOMERS_DIVISOR;
  }

  private long bytesOf(int count) {
    return (long) count * DEVICE_BYTES + (long) grants.getAsInt() * GRANT_BYTES;
  }
}
