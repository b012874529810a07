package org.ubipri.prisec.gateway.keys;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.internal.text.Text;

/** Replaces the key that seals, and tells when the old one can go. */
public final class KeyRotation {
  private static final int NAMED = 3;

  /** Long enough for every replica to report twice, in case they share the file. */
  private static final Duration REPORT_TIME = Duration.ofSeconds(3);

  /** The rotation is done unless replicas are {@code lacking} the key. */
  public record Result(String key, List<String> lacking) {}

  private final KeyAgreement agreement;
  private final Database database;
  private final AuditTable audit;
  private final Keys keys;
  private final List<SealedRows> tables;

  public KeyRotation(Database database, AuditTable audit, Keys keys, List<SealedRows> tables) {
    this.database = database;
    this.audit = audit;
    this.keys = keys;
    this.tables = tables;
    this.agreement = keys.agreement();
  }

  /**
   * Seals everything under a new key, once every running replica has it. The old keys stay, for
   * backups.
   */
  public Result rotate(String actor) {
    String key = database.write(this::nextKey);
    long start = System.nanoTime();
    List<String> lacking = agreement.lacking(key, true);
    while (!lacking.isEmpty() && System.nanoTime() - start < REPORT_TIME.toNanos()) {
      LockSupport.parkNanos(REPORT_TIME.toNanos() / 10);
      lacking = agreement.lacking(key, true);
    }
    if (lacking.isEmpty()) {
      database.change(() -> sealWith(key));
      reseal(actor);
    }
    return new Result(key, lacking);
  }

  /**
   * For a gateway that starts: finishes a rotation that was cut short, or that a restore has
   * undone. A fleet's new key waits until every listed replica has it.
   */
  public void finish() {
    database.change(() -> agreement.nextKey().filter(this::mayBeUsed).ifPresent(this::sealWith));
    try {
      reseal(AuditEvent.GATEWAY);
    } catch (UnavailableException e) {
      // One damaged row shuts out its own device, and not the fleet.
      LoggerFactory.getLogger(KeyRotation.class)
          .warn("Not every secret could be sealed anew. {}", e.getMessage());
    }
  }

  /**
   * Brings every value under the key that seals, unless that has been done. Each page is a
   * transaction, so it holds up no other change for long, and a run that is cut short is run again.
   *
   * @throws UnavailableException if a value does not open, once all the others are done
   */
  public void reseal(String actor) {
    String key = database.write(() -> keys.vault().sealingKey());
    if (database.number("SELECT count(*) FROM state WHERE sealed_under = ?", key) > 0) {
      return;
    }
    AtomicReference<@Nullable UnavailableException> failure = new AtomicReference<>();
    AtomicBoolean resealed = new AtomicBoolean();
    for (SealedRows table : tables) {
      forEachPage(
          table,
          other -> !other.equals(key),
          outdated -> {
            List<UnavailableException> failures = database.write(() -> resealAll(table, outdated));
            failures.forEach(it -> failure.compareAndSet(null, it));
            resealed.compareAndSet(false, failures.size() < outdated.size());
          });
    }
    database.change(
        () -> {
          if (failure.get() == null && keys.vault().sealingKey().equals(key)) {
            database.update("UPDATE state SET sealed_under = ?", key);
          }
          if (resealed.get()) {
            audit.admin(actor, null, "Sealed every secret under key " + key);
          }
        });
    if (resealed.get()) {
      database.dropOldPages();
    }
    UnavailableException first = failure.get();
    if (first != null) {
      throw first;
    }
  }

  private List<UnavailableException> resealAll(SealedRows table, List<String> devices) {
    database.allowPauses();
    return table.reseal(devices, keys.vault());
  }

  /** Fails if retiring the key would leave a value that never opens again. */
  public void requireUnused(String key) {
    if (List.of(agreement.sealingKey(), agreement.nextKey()).contains(Optional.of(key))) {
      throw new InvalidInputException(
          "The replicas seal with key %s, or are about to. Run 'prisec gateway rotate-key' first."
              .formatted(key));
    }
    for (SealedRows table : tables) {
      List<String> some = new ArrayList<>();
      AtomicLong count = new AtomicLong();
      forEachPage(
          table,
          key::equals,
          devices -> {
            count.addAndGet(devices.size());
            devices.stream().limit(NAMED - some.size()).map(Text::quote).forEach(some::add);
          });
      if (count.get() > 0) {
        throw new InvalidInputException(
            "Key %s still seals the %s of %d of the gateway's %s, such as %s. Start the gateway, or run 'prisec gateway rotate-key', to seal them anew."
                .formatted(
                    key, table.name(), count.get(), table.holders(), String.join(", ", some)));
      }
    }
  }

  private static void forEachPage(
      SealedRows table, Predicate<String> key, Consumer<List<String>> action) {
    List<SealedRows.Row> page = table.page("");
    while (!page.isEmpty()) {
      List<String> devices =
          page.stream().filter(it -> key.test(it.key())).map(SealedRows.Row::device).toList();
      if (!devices.isEmpty()) {
        action.accept(devices);
      }
      page = table.page(page.get(page.size() - 1).device());
    }
  }

  private boolean mayBeUsed(String key) {
    return keys.ids().contains(key)
        && (Keyring.load(keys.file()).sealingKeyId().equals(key)
            || agreement.lacking(key, false).isEmpty());
  }

  private String nextKey() {
    keys.vault();
    List<String> known = keys.ids();
    Optional<String> pending = agreement.nextKey().filter(known::contains);
    if (pending.isPresent()) {
      return pending.get();
    }
    String added =
        Keyring.update(keys.file(), agreement.addition()).keyIds().stream()
            .filter(it -> !known.contains(it))
            .findFirst()
            .orElseThrow();
    agreement.propose(added);
    return added;
  }

  /** Call it inside a write, so that no secret is sealed under the old key after it. */
  private void sealWith(String key) {
    keys.vault();
    Keyring.update(keys.file(), KeyChange.rotateTo(key));
    agreement.sealWith(key);
  }
}
