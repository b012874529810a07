package org.ubipri.prisec.gateway.devices.cache;

import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.Batches;
import org.ubipri.prisec.gateway.context.standing.RoleTable;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.keys.Keys;

/**
 * The active devices in memory, so that no thread that serves a message waits for the database.
 * Others are fetched when they are heard.
 */
public final class DeviceCache implements ChangeFeed.Follower, AutoCloseable {
  /** As many as can wait to be fetched, so that each is still here when its request returns. */
  public static final int DEFAULT_SPARE_ROOM =
      (int) Math.min(10_000, Runtime.getRuntime().maxMemory() >> 15);

  /** Changed devices are read so many at a time. */
  private static final int AT_ONCE = 500;

  /** Counting more would hold up the next change. */
  private static final int COUNTED_AT_ONCE = 10_000;

  private final ChangeFeed feed;
  private final DeviceTable table;
  private final Keys keys;
  private final LoadedDevices loaded;
  private final SenderIndex index = new SenderIndex();
  private final Batches<String> fetches = new Batches<>("fetches", AT_ONCE, this::fetchAll);
  private final AtomicBoolean countIsDue = new AtomicBoolean();

  /** Guarded by the feed's turn, as are the next two. */
  private final Set<String> changedDevices = new HashSet<>();

  private final Set<String> changedOwners = new HashSet<>();
  private Consumer<LoadedDevice> onNewSecret = device -> {};
  private volatile int size;

  /** It keeps up to {@code spareRoom} devices besides those that are retained. */
  public DeviceCache(
      ChangeFeed feed, DeviceTable table, RoleTable roles, Keys keys, int spareRoom) {
    this.feed = feed;
    this.table = table;
    this.keys = keys;
    this.loaded = new LoadedDevices(roles, keys, spareRoom);
  }

  /**
   * Starts to follow the database. A small fleet is read whole, to be ready for a busy or a full
   * disk.
   *
   * @param listener hears of each exported secret that comes in before its device is heard
   */
  public void load(Consumer<LoadedDevice> listener) {
    feed.inTurn(
        () -> {
          onNewSecret = listener;
          LongAdder count = new LongAdder();
          table.forEachSenderId(
              senderId -> {
                index.add(senderId);
                count.increment();
              });
          size = count.intValue();
          if (size <= loaded.spareRoom()) {
            table.pages(null).forEach(page -> loaded.put(page).forEach(onNewSecret));
          }
        });
    feed.add(this);
  }

  @Override
  public void note(Changes.Change change) {
    String senderId = change.senderId();
    if (senderId != null) {
      index.add(senderId);
    }
    if (change.kind() == Changes.Kind.ROLES) {
      changedOwners.add(change.name());
    } else if (change.kind() == Changes.Kind.DEVICE
        && (loaded.get(change.name()) != null || changedDevices.size() < loaded.spareRoom())) {
      changedDevices.add(change.name());
    }
  }

  @Override
  public void catchUp(Set<Changes.Kind> kinds) {
    changedDevices.addAll(loaded.idsOwnedBy(changedOwners));
    List<String> due = List.copyOf(changedDevices);
    changedDevices.clear();
    changedOwners.clear();
    readAgain(due);
    if (kinds.contains(Changes.Kind.DEVICE) || kinds.contains(Changes.Kind.IMPORT)) {
      countIsDue.set(true);
    }
    if (size < COUNTED_AT_ONCE) {
      count();
    }
  }

  private void readAgain(List<String> ids) {
    for (int start = 0; start < ids.size(); start += AT_ONCE) {
      Set<String> gone = new HashSet<>(ids.subList(start, Math.min(start + AT_ONCE, ids.size())));
      List<Device> found = table.withIds(gone);
      found.forEach(device -> gone.remove(device.id()));
      gone.forEach(loaded::remove);
      loaded.put(found).forEach(onNewSecret);
    }
  }

  /** Brings {@link #size} up to date. */
  public void count() {
    synchronized (countIsDue) {
      if (countIsDue.getAndSet(false)) {
        try {
          size = (int) table.count();
        } catch (RuntimeException e) {
          countIsDue.set(true);
          throw e;
        }
      }
    }
  }

  /** Opens the secrets that came while the keys were missing, and fails for as long as they are. */
  public void openSecrets() {
    List<String> ids = loaded.unopened();
    if (!ids.isEmpty()) {
      keys.vault();
      feed.inTurn(() -> readAgain(ids));
    }
  }

  /** Starts to bring in the device with a sender id. Empty if there is none. */
  public Optional<CompletionStage<?>> fetch(byte[] senderId) {
    if (senderId.length >= Long.BYTES) {
      return Optional.empty();
    }
    LoadedDevice known = loaded.withSenderId(senderId);
    if (known != null) {
      if (loaded.isUnopened(known)) {
        throw new UnavailableException("The keys that open the device's secret are missing.");
      }
      // It may have come since the look-up.
      return Optional.ofNullable(known.enrolment()).map(CompletableFuture::completedFuture);
    }
    String hex = HexFormat.of().formatHex(senderId);
    if (!index.mayHave(hex)) {
      return Optional.empty();
    } else if (feed.isBehind()) {
      throw new UnavailableException("The database cannot be read.");
    }
    return Optional.of(fetches.add(hex));
  }

  private void fetchAll(List<String> senderIds) {
    Set<String> missing = new HashSet<>(senderIds);
    feed.inTurn(
        () -> {
          List<Device> found = table.withSenderIds(missing);
          loaded.put(found);
          found.forEach(device -> missing.remove(device.credential().identity()));
          missing.forEach(index::noteAbsent);
        });
  }

  /** Null unless it is in memory, as is every device that has a request under way. */
  public @Nullable LoadedDevice get(String device) {
    return loaded.get(device);
  }

  public @Nullable LoadedDevice withSenderId(byte[] senderId) {
    return senderId.length < Long.BYTES ? loaded.withSenderId(senderId) : null;
  }

  /** It follows the device for as long as that is retained. */
  public DeviceEntry entryOf(String device) {
    return loaded.entryOf(device);
  }

  public DeviceEntry retain(String device) {
    return loaded.retain(device);
  }

  public void release(DeviceEntry entry) {
    loaded.release(entry);
  }

  /** How many devices are enrolled. In a large fleet it is as old as the last {@link #count}. */
  public int size() {
    return size;
  }

  public int inMemory() {
    return loaded.size();
  }

  @Override
  public void close() {
    fetches.close();
  }
}
