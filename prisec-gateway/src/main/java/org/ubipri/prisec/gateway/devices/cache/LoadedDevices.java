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
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.context.standing.RoleTable;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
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
  private final Map<Long, LoadedDevice> bySenderId = new ConcurrentHashMap<>();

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
    return bySenderId.get(keyOf(senderId));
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
          && known.enrolment() != null
          && known.device().credential().equals(loaded.device().credential())) {
        list(loaded.with(known.enrolment(), known.spare()), false);
        continue;
      }
      // Only a new secret needs the keys, so a block takes effect even if they have gone.
      Optional<Vault> vault =
          vaults.computeIfAbsent(
              SealedSecrets.keyOf(device.credential().sealed()), this::vaultIfAny);
      Enrolment enrolment = vault.map(it -> enrolmentOf(device, it)).orElse(null);
      loaded = loaded.with(enrolment, loaded.spare());
      list(loaded, vault.isEmpty());
      if (enrolment != null && device.credential().state() == Credential.State.EXPORTED) {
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
  private static @Nullable Enrolment enrolmentOf(Device device, Vault vault) {
    try {
      return device.credential().state() == Credential.State.UNSAFE
          ? null
          : new Enrolment(device.id(), device.baseContext(vault));
    } catch (UnavailableException e) {
      LOG.error("{}", e.getMessage());
      return null;
    }
  }

  private synchronized void list(LoadedDevice loaded, boolean lacksKeys) {
    if (lacksKeys) {
      unopened.add(loaded.id());
    }
    DeviceEntry entry = byId.computeIfAbsent(loaded.id(), id -> new DeviceEntry());
    LoadedDevice old = entry.current;
    entry.current = loaded;
    bySenderId.put(keyOf(loaded), loaded);
    if (old != null) {
      bySenderId.remove(keyOf(old), old);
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
      bySenderId.remove(keyOf(old), old);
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

  private static long keyOf(LoadedDevice loaded) {
    return keyOf(loaded.device().credential().identity());
  }

  static long keyOf(String senderId) {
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
