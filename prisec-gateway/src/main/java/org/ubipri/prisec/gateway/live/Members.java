package org.ubipri.prisec.gateway.live;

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
import org.ubipri.prisec.gateway.fleet.Device;
import org.ubipri.prisec.gateway.fleet.Secret;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.gateway.store.Vault;
import org.ubipri.prisec.internal.lazy.Lazy;

/**
 * The devices in memory: all that the CoAP layer retains, which it bounds, and the latest few of
 * the others. Look-ups take no lock, and nothing waits for the database under it.
 */
final class Members {
  private static final Logger LOG = LoggerFactory.getLogger(Members.class);

  private final Store store;
  private final int maxSpare;
  private final Map<String, Member> byId = new ConcurrentHashMap<>();
  private final Map<Long, Member> bySenderId = new ConcurrentHashMap<>();
  private final Set<String> retained = new HashSet<>();

  /** Those that are not retained, oldest first. */
  private final Set<String> spare = new LinkedHashSet<>();

  /** Those whose secrets were read while the keys were missing. They are refused meanwhile. */
  private final Set<String> unopened = ConcurrentHashMap.newKeySet();

  Members(Store store, int maxSpare) {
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

  @Nullable Member get(String id) {
    return byId.get(id);
  }

  /** The id has under eight bytes. */
  @Nullable Member withSenderId(byte[] senderId) {
    return bySenderId.get(keyOf(senderId));
  }

  List<String> idsOwnedBy(Set<String> owners) {
    return owners.isEmpty()
        ? List.of()
        : byId.values().stream().filter(it -> owners.contains(it.owner())).map(Member::id).toList();
  }

  List<String> unopened() {
    return List.copyOf(unopened);
  }

  boolean isUnopened(Member member) {
    return unopened.contains(member.id());
  }

  /**
   * Adds or replaces devices. Call it in the transaction that read them, from one thread at a time.
   *
   * @return those whose exported secrets were not here before
   */
  List<Member> put(List<Device> devices) {
    // Only a new secret needs the keys, so a block takes effect even if they have gone.
    Supplier<Optional<Vault>> vault = new Lazy<>(this::vaultIfAny);
    List<Member> closed = Member.of(store, devices);
    List<Member> renewed = new ArrayList<>();
    for (int i = 0; i < devices.size(); i++) {
      Device device = devices.get(i);
      Member member = closed.get(i);
      Member known = byId.get(device.id());
      if (known != null
          && known.enrolment() != null
          && known.device().secret().equals(member.device().secret())) {
        list(member.with(known.enrolment(), known.spare()), false);
        continue;
      }
      Enrolment enrolment = vault.get().map(keys -> enrolmentOf(device, keys)).orElse(null);
      member = member.with(enrolment, member.spare());
      list(member, vault.get().isEmpty());
      if (enrolment != null && device.secret().state() == Secret.State.EXPORTED) {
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
      return device.secret().state() == Secret.State.UNSAFE
          ? null
          : new Enrolment(device.id(), vault.open(device));
    } catch (UnavailableException e) {
      LOG.error("{}", e.getMessage());
      return null;
    }
  }

  private synchronized void list(Member member, boolean lacksKeys) {
    if (lacksKeys) {
      unopened.add(member.id());
    }
    Member old = byId.put(member.id(), member);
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
    Member old = byId.remove(id);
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

  private static long keyOf(Member member) {
    return keyOf(member.device().secret().senderId());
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
