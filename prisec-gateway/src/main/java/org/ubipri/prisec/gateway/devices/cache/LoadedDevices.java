package org.ubipri.prisec.gateway.devices.cache;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.lazy.Lazy;

/**
 * The devices in memory: all that the CoAP layer retains, which it bounds, and the latest few of
 * the others. Look-ups take no lock, and nothing waits for the database under it.
 */
final class LoadedDevices {
  private static final Logger LOG = LoggerFactory.getLogger(LoadedDevices.class);

  private final Store store;
  private final int maxSpare;
  private final Map<String, LoadedDevice> byId = new ConcurrentHashMap<>();
  private final Map<Long, LoadedDevice> bySenderId = new ConcurrentHashMap<>();
  private final Set<String> retained = new HashSet<>();

  /** Those that are not retained, oldest first. */
  private final Set<String> spare = new LinkedHashSet<>();

  /** Those whose secrets were read while the keys were missing. They are refused meanwhile. */
  private final Set<String> unopened = ConcurrentHashMap.newKeySet();

  LoadedDevices(Store store, int maxSpare) {
    this.store = store;
    this.maxSpare = maxSpare;
  }

  /** As many as can wait to be fetched, so that each is still here when its request returns. */
  static int defaultSpareRoom() {
    return (int) Math.min(10_000, Runtime.getRuntime().maxMemory() >> 15);
  }

  /** How many more fit without displacing one. */
  synchronized int spareRoom() {
    return maxSpare - spare.size();
  }

  int size() {
    return byId.size();
  }

  @Nullable LoadedDevice get(String id) {
    return byId.get(id);
  }

  /** The id has under eight bytes. */
  @Nullable LoadedDevice withSenderId(byte[] senderId) {
    return bySenderId.get(keyOf(senderId));
  }

  List<String> idsOwnedBy(Set<String> owners) {
    return owners.isEmpty()
        ? List.of()
        : byId.values().stream()
            .filter(it -> owners.contains(it.owner()))
            .map(LoadedDevice::id)
            .toList();
  }

  List<String> unopened() {
    return List.copyOf(unopened);
  }

  boolean isUnopened(LoadedDevice member) {
    return unopened.contains(member.id());
  }

  /**
   * Adds or replaces devices. Call it in the transaction that read them, from one thread at a time.
   *
   * @return those whose exported secrets were not here before
   */
  List<LoadedDevice> put(List<Device> devices) {
    // Only a new secret needs the keys, so a block takes effect even if they have gone.
    Supplier<Optional<Vault>> vault = new Lazy<>(this::vaultIfAny);
    List<LoadedDevice> closed = LoadedDevice.of(store, devices);
    List<LoadedDevice> renewed = new ArrayList<>();
    for (int i = 0; i < devices.size(); i++) {
      Device device = devices.get(i);
      LoadedDevice member = closed.get(i);
      LoadedDevice known = byId.get(device.id());
      if (known != null
          && known.enrolment() != null
          && known.device().credential().equals(member.device().credential())) {
        list(member.with(known.enrolment(), known.spare()), false);
        continue;
      }
      Enrolment enrolment = vault.get().map(keys -> enrolmentOf(device, keys)).orElse(null);
      member = member.with(enrolment, member.spare());
      list(member, vault.get().isEmpty());
      if (enrolment != null && device.credential().state() == Credential.State.EXPORTED) {
        renewed.add(member);
      }
    }
    return renewed;
  }

  private Optional<Vault> vaultIfAny() {
    try {
      return Optional.of(store.vault());
    } catch (PrisecException e) {
      // It is Mirror.openSecrets that reports the cause.
      return Optional.empty();
    }
  }

  /** One damaged row shuts out its own device, and not the fleet. */
  private static @Nullable Enrolment enrolmentOf(Device device, Vault vault) {
    try {
      return device.credential().state() == Credential.State.UNSAFE
          ? null
          : new Enrolment(device.id(), vault.open(device));
    } catch (UnavailableException e) {
      LOG.error("{}", e.getMessage());
      return null;
    }
  }

  private synchronized void list(LoadedDevice member, boolean lacksKeys) {
    if (lacksKeys) {
      unopened.add(member.id());
    }
    LoadedDevice old = byId.put(member.id(), member);
    bySenderId.put(keyOf(member), member);
    if (old != null) {
      bySenderId.remove(keyOf(old), old);
    }
    if (!lacksKeys) {
      unopened.remove(member.id());
    }
    if (!retained.contains(member.id())) {
      keepSpare(member.id());
    }
  }

  synchronized void remove(String id) {
    LoadedDevice old = byId.remove(id);
    if (old != null) {
      bySenderId.remove(keyOf(old), old);
    }
    spare.remove(id);
    unopened.remove(id);
  }

  synchronized void retain(String id) {
    retained.add(id);
    spare.remove(id);
  }

  synchronized void release(String id) {
    if (retained.remove(id) && byId.containsKey(id)) {
      keepSpare(id);
    }
  }

  private void keepSpare(String id) {
    spare.add(id);
    if (spare.size() > maxSpare) {
      remove(spare.iterator().next());
    }
  }

  private static long keyOf(LoadedDevice member) {
    return keyOf(member.device().credential().senderId());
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
