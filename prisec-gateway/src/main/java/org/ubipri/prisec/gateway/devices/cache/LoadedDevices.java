package org.ubipri.prisec.gateway.devices.cache;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.context.standing.RoleTable;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.OscoreCredential;
import org.ubipri.prisec.gateway.devices.PskCredential;
import org.ubipri.prisec.gateway.devices.SealedSecrets;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.keys.Vault;

/**
 * The devices in memory: all that the CoAP layer retains, which it bounds, and the latest few of
 * the others. Look-ups take no lock, and nothing waits for the database under it.
 */
final class LoadedDevices {
  private static final Logger LOG = LoggerFactory.getLogger(LoadedDevices.class);

  private static final DeviceEntry ABSENT = new DeviceEntry();

  private final RoleTable roles;
  private final Keys keys;
  private final int maxSpare;
  private final Map<String, DeviceEntry> byId = new ConcurrentHashMap<>();

  /** Those that a sender id alone names, which is nearly all. */
  private final Map<Long, LoadedDevice> bySenderId = new ConcurrentHashMap<>();

  /** Those with an ID Context or a PSK identity. */
  private final Map<String, LoadedDevice> byHandle = new ConcurrentHashMap<>();

  /** The handles of devices with an ID Context whose sender id no other device has. */
  private final Map<Long, String> soleHolders = new ConcurrentHashMap<>();

  /** Those that are not retained, oldest first. */
  private final Set<String> spare = new LinkedHashSet<>();

  /** Those whose secrets were read while the keys were missing. They are refused meanwhile. */
  private final Set<String> unopened = ConcurrentHashMap.newKeySet();

  LoadedDevices(RoleTable roles, Keys keys, int maxSpare) {
    this.roles = roles;
    this.keys = keys;
    this.maxSpare = maxSpare;
  }

  /** How many more fit without displacing one. */
  synchronized int spareRoom() {
    return maxSpare - spare.size();
  }

  int size() {
    return byId.size();
  }

  @Nullable LoadedDevice get(String id) {
    return entryOf(id).current;
  }

  /** One that stays empty if the device is not here. */
  DeviceEntry entryOf(String id) {
    return byId.getOrDefault(id, ABSENT);
  }

  /** The id has under eight bytes. */
  @Nullable LoadedDevice withSenderId(byte[] senderId) {
    Long key = keyOf(senderId);
    LoadedDevice found = bySenderId.get(key);
    String handle = found == null ? soleHolders.get(key) : null;
    return handle == null ? found : byHandle.get(handle);
  }

  /** For a handle that is more than a sender id. */
  @Nullable LoadedDevice withHandle(String handle) {
    return byHandle.get(handle);
  }

  /** Lets requests without an ID Context find a device that is here. */
  synchronized void noteSoleHolder(String handle) {
    if (byHandle.containsKey(handle)) {
      soleHolders.put(keyOf(OscoreCredential.bareIdIn(handle)), handle);
    }
  }

  /** A device has this handle, so no other is the sole holder of its sender id. */
  void noteHandle(String handle) {
    if (!soleHolders.isEmpty() && !PskCredential.isHandle(handle)) {
      soleHolders.computeIfPresent(
          keyOf(OscoreCredential.bareIdIn(handle)),
          (id, known) -> known.equals(handle) ? known : null);
    }
  }

  List<String> idsOwnedBy(Set<String> owners) {
    return owners.isEmpty()
        ? List.of()
        : byId.values().stream()
            .map(DeviceEntry::current)
            .filter(Objects::nonNull)
            .filter(it -> owners.contains(it.owner()))
            .map(LoadedDevice::id)
            .toList();
  }

  List<String> unopened() {
    return List.copyOf(unopened);
  }

  boolean isUnopened(LoadedDevice loaded) {
    return unopened.contains(loaded.id());
  }

  /**
   * Adds or replaces devices. Call it in the transaction that read them, from one thread at a time.
   *
   * @return those whose exported secrets were not here before
   */
  List<LoadedDevice> put(List<Device> devices) {
    Map<String, Optional<Vault>> vaults = new HashMap<>();
    List<LoadedDevice> closed = LoadedDevice.of(roles, devices);
    List<LoadedDevice> renewed = new ArrayList<>();
    for (int i = 0; i < devices.size(); i++) {
      Device device = devices.get(i);
      LoadedDevice loaded = closed.get(i);
      LoadedDevice known = get(device.id());
      if (known != null
          && known.isOpen()
          && known.device().credential().equals(loaded.device().credential())) {
        list(loaded.withSecretOf(known), false);
        continue;
      }
      // Only a new secret needs the keys, so a block takes effect even if they have gone.
      Optional<Vault> vault =
          vaults.computeIfAbsent(
              SealedSecrets.keyOf(device.credential().sealed()), this::vaultIfAny);
      loaded = vault.isEmpty() ? loaded : opened(loaded, device, vault.get());
      list(loaded, vault.isEmpty());
      if (loaded.enrolment() != null && device.credential().state() == Credential.State.EXPORTED) {
        renewed.add(loaded);
      }
    }
    return renewed;
  }

  private Optional<Vault> vaultIfAny(String key) {
    try {
      return keys.arePresent() ? Optional.of(keys.vaultFor(key)) : Optional.empty();
    } catch (PrisecException e) {
      // It is DeviceCache.openSecrets that reports the cause.
      return Optional.empty();
    }
  }

  /** One damaged row shuts out its own device, and not the fleet. */
  private static LoadedDevice opened(LoadedDevice closed, Device device, Vault vault) {
    try {
      return device.credential().state() == Credential.State.UNSAFE
          ? closed
          : closed.opened(device, vault);
    } catch (UnavailableException e) {
      LOG.error("{}", e.getMessage());
      return closed;
    }
  }

  private synchronized void list(LoadedDevice loaded, boolean lacksKeys) {
    if (lacksKeys) {
      unopened.add(loaded.id());
    }
    DeviceEntry entry = byId.computeIfAbsent(loaded.id(), id -> new DeviceEntry());
    LoadedDevice old = entry.current;
    entry.current = loaded;
    if (isBare(loaded)) {
      bySenderId.put(keyOf(loaded.handle()), loaded);
    } else {
      byHandle.put(loaded.handle(), loaded);
    }
    if (old != null && !old.handle().equals(loaded.handle())) {
      unlist(old);
    }
    if (!lacksKeys) {
      unopened.remove(loaded.id());
    }
    if (entry.retentions == 0) {
      keepSpare(loaded.id());
    }
  }

  synchronized void remove(String id) {
    DeviceEntry entry = byId.remove(id);
    if (entry != null) {
      LoadedDevice old = Objects.requireNonNull(entry.current);
      entry.current = null;
      unlist(old);
    }
    spare.remove(id);
    unopened.remove(id);
  }

  /** Keeps a device from making way, until its entry is released. */
  synchronized DeviceEntry retain(String id) {
    DeviceEntry entry = entryOf(id);
    entry.retentions++;
    spare.remove(id);
    return entry;
  }

  synchronized void release(DeviceEntry entry) {
    LoadedDevice device = entry.current;
    if (--entry.retentions == 0 && device != null) {
      keepSpare(device.id());
    }
  }

  private void keepSpare(String id) {
    spare.add(id);
    if (spare.size() > maxSpare) {
      remove(spare.iterator().next());
    }
  }

  /** Another device may have taken its handle already. */
  private void unlist(LoadedDevice old) {
    if (isBare(old)) {
      bySenderId.remove(keyOf(old.handle()), old);
    } else if (byHandle.remove(old.handle(), old)
        && old.device().credential() instanceof OscoreCredential it) {
      soleHolders.remove(keyOf(it.identity()), old.handle());
    }
  }

  private static boolean isBare(LoadedDevice loaded) {
    return loaded.device().credential() instanceof OscoreCredential it && it.idContext() == null;
  }

  private static long keyOf(String senderId) {
    return keyOf(HexFormat.of().parseHex(senderId));
  }

  /** The leading one keeps ids of different lengths apart. */
  private static long keyOf(byte[] senderId) {
    long key = 1;
    for (byte part : senderId) {
      key = key << Byte.SIZE | Byte.toUnsignedInt(part);
    }
    return key;
  }
}
