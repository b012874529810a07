package org.ubipri.prisec.gateway.keys;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.replicas.Replica;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.text.Text;

/**
 * The keyring that seals the devices' secrets. It is a file outside the database, so each replica
 * needs a copy. Their database names the key that seals, lest one seal what another cannot open.
 */
public final class Keys {
  private static final int SAMPLE = 10;
  private static final int NAMED = 3;

  /** Long enough for every replica to report twice, in case they share the file. */
  private static final Duration REPORT_TIME = Duration.ofSeconds(3);

  /** The rotation is done unless replicas are {@code lacking} the key. */
  public record Rotation(String key, List<String> lacking) {}

  private final Store store;
  private final Database database;
  private final Path file;

  public Keys(Store store) {
    this.store = store;
    this.database = store.database();
    this.file = store.home().keys();
  }

  /** The first call creates the keys, and so must be inside a write. */
  public Vault vault() {
    Optional<String> sealing = fleetKey("key_id");
    if (!Files.exists(file) && (sealing.isPresent() || store.devices().count() > 0)) {
      throw new UnavailableException(
          Text.printable(
              file
                  + " is missing, and the devices' secrets are sealed with it. "
                  + (store.isShared() ? "Copy it from another replica." : "Put it back.")));
    }
    Keyring keys = Files.exists(file) ? Keyring.load(file) : Keyring.create(file);
    if (sealing.isEmpty()) {
      if (store.isShared()) {
        database.update("UPDATE fleet SET key_id = ?", keys.sealingKeyId());
      }
      return new Vault(file, keys);
    }
    if (!keys.keyIds().contains(sealing.get())) {
      throw new UnavailableException(
          Text.printable(
              "%s lacks key %s, which seals the fleet's secrets. Copy the file from another replica."
                  .formatted(file, sealing.get())));
    }
    return new Vault(file, Keyring.parse(keys.exportSecrets(KeyChange.rotateTo(sealing.get()))));
  }

  /** Fails if the keys are not those of this database, which would shut every device out. */
  public void require() {
    database.change(
        () -> {
          database.allowPauses();
          Vault vault = vault();
          List<Device> sample = store.devices().page(null, "", SAMPLE);
          if (sample.stream().noneMatch(vault::opens)) {
            sample.forEach(vault::open);
          }
        });
  }

  /** Empty if the file cannot be read. */
  public List<String> ids() {
    try {
      return Keyring.load(file).keyIds();
    } catch (InvalidInputException e) {
      return List.of();
    }
  }

  /**
   * Seals every secret under a new key, once every running replica has it. The old keys stay, for
   * backups.
   */
  public Rotation rotate(String actor) {
    if (!store.isShared()) {
      String key = database.write(() -> sealWith(KeyChange.rotate()));
      Resealing.run(store, actor);
      return new Rotation(key, List.of());
    }
    String key = database.write(this::nextKey);
    long start = System.nanoTime();
    List<String> lacking = replicasWithout(key);
    while (!lacking.isEmpty() && System.nanoTime() - start < REPORT_TIME.toNanos()) {
      LockSupport.parkNanos(REPORT_TIME.toNanos() / 10);
      lacking = replicasWithout(key);
    }
    if (lacking.isEmpty()) {
      database.change(() -> sealWith(KeyChange.rotateTo(key)));
      Resealing.run(store, actor);
    }
    return new Rotation(key, lacking);
  }

  /**
   * For a gateway that starts: finishes a rotation that was cut short, or that a restore has
   * undone. A fleet's new key waits until every listed replica has it.
   */
  public void finishRotation() {
    database.change(
        () ->
            fleetKey("next_key_id")
                .filter(key -> ids().contains(key) && mayBeUsed(key))
                .ifPresent(key -> sealWith(KeyChange.rotateTo(key))));
    try {
      Resealing.run(store, AuditEvent.GATEWAY);
    } catch (UnavailableException e) {
      // One damaged row shuts out its own device, and not the fleet.
      LoggerFactory.getLogger(Keys.class)
          .warn("Not every secret could be sealed anew. {}", e.getMessage());
    }
  }

  /**
   * Call it in the write that adds a fleet's first devices, to spare a start from checking each.
   */
  public void noteIfFirst(Vault vault) {
    database.update(
        "UPDATE state SET sealed_under = ? WHERE NOT EXISTS (SELECT 1 FROM devices)",
        vault.sealingKey());
  }

  private boolean mayBeUsed(String key) {
    return Keyring.load(file).sealingKeyId().equals(key)
        || store.replicas().stream().allMatch(it -> it.keys().contains(key));
  }

  /** Fails if retiring the key would leave a secret that never opens again. */
  public void requireUnused(String key) {
    if (Stream.of("key_id", "next_key_id").map(this::fleetKey).anyMatch(Optional.of(key)::equals)) {
      throw new InvalidInputException(
          "The replicas seal with key %s, or are about to. Run 'prisec gateway rotate-key' first."
              .formatted(key));
    }
    List<String> some = new ArrayList<>();
    AtomicLong count = new AtomicLong();
    store
        .devices()
        .forEach(
            device -> {
              if (Vault.keyOf(device.credential()).equals(key)
                  && count.incrementAndGet() <= NAMED) {
                some.add(Text.quote(device.id()));
              }
            });
    if (count.get() > 0) {
      throw new InvalidInputException(
          "Key %s still seals the secrets of %d of the gateway's devices, such as %s. Start the gateway, or run 'prisec gateway rotate-key', to seal them anew."
              .formatted(key, count.get(), String.join(", ", some)));
    }
  }

  private String nextKey() {
    vault();
    Optional<String> pending = fleetKey("next_key_id").filter(ids()::contains);
    if (pending.isPresent()) {
      return pending.get();
    }
    List<String> ids = Keyring.update(file, KeyChange.addSpare()).keyIds();
    String added = ids.get(ids.size() - 1);
    database.update("UPDATE fleet SET next_key_id = ?", added);
    return added;
  }

  private List<String> replicasWithout(String key) {
    return store.replicas().stream()
        .filter(it -> it.status().isRunning() && !it.keys().contains(key))
        .map(Replica::name)
        .toList();
  }

  /** Call it inside a write, so that no secret is sealed under the old key after it. */
  private String sealWith(KeyChange change) {
    vault();
    String key = Keyring.update(file, change).sealingKeyId();
    if (store.isShared()) {
      database.update("UPDATE fleet SET key_id = ?, next_key_id = NULL", key);
    }
    return key;
  }

  private Optional<String> fleetKey(String column) {
    return store.isShared()
        ? database.first(
            "SELECT %1$s FROM fleet WHERE %1$s IS NOT NULL".formatted(column),
            (row, n) -> row.getString(1))
        : Optional.empty();
  }
}
