package org.ubipri.prisec.gateway.devices.cache;

import java.util.HashSet;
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
import org.ubipri.prisec.gateway.devices.OscoreCredential;
import org.ubipri.prisec.gateway.devices.PskCredential;
import org.ubipri.prisec.gateway.devices.own.OwnKeys;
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
          table.forEachHandle(
              handle -> {
                index.add(handle);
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
    String handle = change.handle();
    if (handle != null) {
      index.add(handle);
      loaded.noteHandle(handle);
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
      index.forgetShared();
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

  /** Starts to bring in the device that an OSCORE request names. Empty if there is none. */
  public Optional<CompletionStage<?>> fetch(byte[] senderId, byte @Nullable [] idContext) {
    return senderId.length >= Long.BYTES
        ? Optional.empty()
        : fetch(withSenderId(senderId, idContext), OscoreCredential.handleOf(senderId, idContext));
  }

  /** The same for a DTLS handshake. */
  public Optional<CompletionStage<?>> fetchPsk(byte[] identity) {
    return identity.length > OwnKeys.MAX_IDENTITY_BYTES
        ? Optional.empty()
        : fetch(withPskIdentity(identity), PskCredential.handleOf(identity));
  }

  private Optional<CompletionStage<?>> fetch(@Nullable LoadedDevice known, String handle) {
    if (known != null) {
      if (loaded.isUnopened(known)) {
        throw new UnavailableException("The keys that open the device's secret are missing.");
      }
      // It may have come since the look-up.
      return known.isOpen()
          ? Optional.of(CompletableFuture.completedFuture(known))
          : Optional.empty();
    } else if (!index.mayHave(handle)) {
      return Optional.empty();
    } else if (feed.isBehind()) {
      throw new UnavailableException("The database cannot be read.");
    }
    return Optional.of(fetches.add(handle));
  }

  private void fetchAll(List<String> handles) {
    Set<String> missing = new HashSet<>(handles);
    feed.inTurn(
        () -> {
          List<Device> found = table.withHandles(missing);
          loaded.put(found);
          found.forEach(device -> missing.remove(device.credential().handle()));
          missing.forEach(this::fetchSoleHolder);
        });
  }

  /** A request need not carry its ID Context (RFC 8613, section 5.1). */
  private void fetchSoleHolder(String senderId) {
    List<Device> holders = table.withBareId(senderId);
    if (holders.isEmpty()) {
      index.noteAbsent(senderId);
    } else if (holders.size() > 1) {
      index.noteShared(senderId);
    } else {
      loaded.put(holders);
      loaded.noteSoleHolder(holders.get(0).credential().handle());
    }
  }

  /** Null unless it is in memory, as is every device that has a request under way. */
  public @Nullable LoadedDevice get(String device) {
    return loaded.get(device);
  }

  public @Nullable LoadedDevice withSenderId(byte[] senderId, byte @Nullable [] idContext) {
    if (senderId.length >= Long.BYTES) {
      return null;
    }
    return idContext == null
        ? loaded.withSenderId(senderId)
        : loaded.withHandle(OscoreCredential.handleOf(senderId, idContext));
  }

  public @Nullable LoadedDevice withPskIdentity(byte[] identity) {
    return identity.length > OwnKeys.MAX_IDENTITY_BYTES
        ? null
        : loaded.withHandle(PskCredential.handleOf(identity));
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
