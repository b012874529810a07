package org.ubipri.prisec.gateway.devices;

import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.own.OwnKeys;
import org.ubipri.prisec.gateway.endings.Ending;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.internal.text.Text;

/**
 * Keeps the keys that devices bring from repeating a nonce: no two devices share one, and one that
 * comes again starts above all that the gateway has sent under it.
 *
 * @param highWater a counter that no secret of this gateway has reached
 */
public record KeyLedger(Database database, DeviceTable table, LongSupplier highWater) {
  /** Two of the largest blocks: what a replica can still reserve while the keys are replaced. */
  private static final long UNPACED_MARGIN = 1 << 17;

  /** For one write of many devices, which then reads the high-water mark only once. */
  public KeyLedger forOneWrite() {
    return new KeyLedger(database, table, new Lazy<>(highWater::getAsLong)::get);
  }

  /** Something about a device's keys that another device may have too. */
  public record Claim(Kind kind, String value) {
    public enum Kind {
      HANDLE,
      KEY,
      /** With an ID Context or without. Devices may share it. */
      SENDER_ID,
      /** The gateway's key, which any device has had at any time. */
      PAST_KEY
    }

    public boolean isExclusive() {
      return kind == Kind.HANDLE || kind == Kind.KEY;
    }

    /** Says what is wrong if {@code other} has it too, and names no key. */
    public String clashWith(String other) {
      if (kind == Kind.KEY) {
        return "It derives the same key as %s, so their nonces would repeat. Devices that share a secret and a salt need different ID Contexts, or no id in common."
            .formatted(other);
      } else if (PskCredential.isHandle(value)) {
        return "It has the same psk_identity as " + other + ".";
      }
      return OscoreCredential.idContextIn(value) == null
          ? "It has the same sender_id as %s, and no id_context tells their requests apart."
              .formatted(other)
          : "It has the same sender_id and id_context as " + other + ".";
    }
  }

  public static List<Claim> claimsOf(OwnKeys keys) {
    if (keys instanceof OwnKeys.Psk psk) {
      return List.of(
          new Claim(
              Claim.Kind.HANDLE,
              PskCredential.handleOf(psk.identity().getBytes(StandardCharsets.UTF_8))));
    }
    Credentials context = ((OwnKeys.Oscore) keys).context();
    List<Claim> claims = new ArrayList<>();
    claims.add(
        new Claim(
            Claim.Kind.HANDLE, OscoreCredential.handleOf(context.senderId(), context.idContext())));
    List<Claim> keysOfBoth = keysOf(context);
    claims.addAll(keysOfBoth);
    claims.add(
        new Claim(Claim.Kind.SENDER_ID, OscoreCredential.handleOf(context.senderId(), null)));
    claims.add(new Claim(Claim.Kind.PAST_KEY, keysOfBoth.get(1).value()));
    return claims;
  }

  /** Whether an enrolled device has what one of these has, and may not share. */
  public boolean anyClashes(List<Device> devices) {
    List<Claim> claims = new ArrayList<>();
    for (Device device : devices) {
      claims.add(new Claim(Claim.Kind.HANDLE, device.credential().handle()));
      if (device.credential() instanceof OscoreCredential it && it.own() != null) {
        claims.add(new Claim(Claim.Kind.KEY, it.own().deviceKey()));
        claims.add(new Claim(Claim.Kind.KEY, it.own().serverKey()));
      }
    }
    return !holdersOf(claims).isEmpty();
  }

  /** The device's, and then the gateway's. */
  private static List<Claim> keysOf(Credentials context) {
    return Stream.of(context.senderId(), context.recipientId())
        .map(id -> new Claim(Claim.Kind.KEY, context.keyFingerprint(id)))
        .toList();
  }

  /**
   * The id of the enrolled device that has each of these, if one does. A past key has an empty one.
   */
  public Map<Claim, String> holdersOf(Collection<Claim> claims) {
    Map<Claim, String> holders = new HashMap<>();
    findHolders(Claim.Kind.HANDLE, "sender_id", claims, holders);
    findHolders(Claim.Kind.KEY, "device_key", claims, holders);
    findHolders(Claim.Kind.KEY, "server_key", claims, holders);
    findHolders(Claim.Kind.SENDER_ID, "sender_id", claims, holders);
    // One at a time, since a whole fleet can share one.
    for (String id : valuesOf(Claim.Kind.SENDER_ID, claims)) {
      table.withBareId(id).forEach(it -> holders.put(new Claim(Claim.Kind.SENDER_ID, id), it.id()));
    }
    earlierOffsets(valuesOf(Claim.Kind.PAST_KEY, claims))
        .keySet()
        .forEach(key -> holders.put(new Claim(Claim.Kind.PAST_KEY, key), ""));
    return holders;
  }

  private void findHolders(
      Claim.Kind kind, String column, Collection<Claim> claims, Map<Claim, String> holders) {
    database
        .listAmong(
            "SELECT " + column + ", id FROM devices WHERE " + column + " IN (%s)",
            (row, n) -> Map.entry(new Claim(kind, row.getString(1)), row.getString(2)),
            valuesOf(kind, claims))
        .forEach(it -> holders.put(it.getKey(), it.getValue()));
  }

  private static List<String> valuesOf(Claim.Kind kind, Collection<Claim> claims) {
    return claims.stream().filter(it -> it.kind() == kind).map(Claim::value).distinct().toList();
  }

  /** Whether they could be from an export, whose keys only {@link #forEachExportedKey} knows. */
  public static boolean resemblesAnExport(OwnKeys keys) {
    return keys instanceof OwnKeys.Oscore it
        && it.bits() == OscoreCredential.GENERATED_BITS
        && it.context().idContext() == null
        // HKDF pads a salt with zeros.
        && new BigInteger(1, it.context().masterSalt()).signum() == 0;
  }

  /** Gives each key of a secret that the gateway made, with its device. It opens them all. */
  public void forEachExportedKey(Vault vault, BiConsumer<Claim, String> action) {
    table.forEach(
        device -> {
          Credential credential = device.credential();
          if (!credential.isOwn() && credential.state() != Credential.State.NOT_EXPORTED) {
            try {
              keysOf(device.baseContext(vault)).forEach(key -> action.accept(key, device.id()));
            } catch (UnavailableException damaged) {
              // The gateway sends nothing under a secret that does not open.
            }
          }
        });
  }

  /** Call it inside the write that gives them to the device with this id. */
  void requireUnshared(String id, OwnKeys keys, Vault vault) {
    List<Claim> claims = claimsOf(keys).stream().filter(Claim::isExclusive).toList();
    Map<Claim, String> holders = holdersOf(claims);
    if (resemblesAnExport(keys)) {
      forEachExportedKey(
          vault,
          (key, holder) -> {
            if (claims.contains(key)) {
              holders.put(key, holder);
            }
          });
    }
    for (Claim claim : claims) {
      String holder = holders.get(claim);
      if (holder != null && !holder.equals(id)) {
        throw new ConflictException(claim.clashWith("the device " + Text.quote(holder)));
      }
    }
  }

  /** Of these fingerprints, those that the gateway has had as its own key before. */
  private Map<String, Long> earlierOffsets(List<String> serverKeys) {
    return table.endings().stampsOf(Ending.Kind.KEY, serverKeys);
  }

  /**
   * Saves devices with keys that they have just brought. Call it inside a write.
   *
   * @return the devices as they are stored
   */
  public List<Device> save(List<Device> devices) {
    List<String> serverKeys =
        devices.stream().map(KeyLedger::serverKeyOf).filter(Objects::nonNull).toList();
    if (serverKeys.isEmpty()) {
      table.save(devices);
      return devices;
    }
    long now = SequenceClock.now();
    if (now == 0) {
      throw new UnavailableException(
          "This machine's clock is not set, and only the clock lies above an earlier server's numbers. Set it first.");
    }
    long margin = marginAt(now);
    Map<String, Long> earlier = earlierOffsets(serverKeys);
    List<Device> raised = new ArrayList<>();
    List<Ending> offsets = new ArrayList<>();
    for (Device device : devices) {
      String key = serverKeyOf(device);
      if (key != null && device.credential() instanceof OscoreCredential it) {
        long offset = Math.max(it.offset(), earlier.getOrDefault(key, 0L)) + margin;
        offsets.add(new Ending(Ending.Kind.KEY, key, offset, true));
        raised.add(device.with(it.withOffset(offset)));
      } else {
        raised.add(device);
      }
    }
    table.save(raised);
    table.endings().record(offsets);
    // A gateway's own floor is only as high as the clock stood when it started.
    database.updateEach(
        "UPDATE devices SET next_sequence_number = ? WHERE server_key = ?",
        serverKeys,
        key -> List.of(now, key));
    return raised;
  }

  /**
   * How far past the clock an earlier enrolment can have counted. It includes what a gateway still
   * sends before it hears of the change.
   */
  private long marginAt(long now) {
    long lead = Math.max(0, highWater.getAsLong() - now);
    return lead + (lead > SequenceClock.MAX_LEAD ? UNPACED_MARGIN : SequenceClock.MAX_LEAD);
  }

  private static @Nullable String serverKeyOf(Device device) {
    return device.credential() instanceof OscoreCredential it && it.own() != null
        ? it.own().serverKey()
        : null;
  }
}
