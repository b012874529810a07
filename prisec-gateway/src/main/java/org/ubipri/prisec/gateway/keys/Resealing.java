package org.ubipri.prisec.gateway.keys;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.store.Store;

/**
 * Brings every secret under the key that seals. Each page is a transaction of its own, so it holds
 * up no other change for long, and one that is cut short is simply run again.
 */
public final class Resealing {
  private static final int PAGE = 2000;

  private final Store store;
  private final Database database;
  private final List<UnavailableException> failures = new ArrayList<>();
  private long resealed;

  private Resealing(Store store) {
    this.store = store;
    this.database = store.database();
  }

  /**
   * Does nothing if it has been done for this key.
   *
   * @throws UnavailableException if a secret does not open, once all the others are done
   */
  public static void run(Store store, String actor) {
    new Resealing(store).run(actor);
  }

  private void run(String actor) {
    String key = database.write(() -> store.vault().sealingKey());
    if (database.number("SELECT count(*) FROM state WHERE sealed_under = ?", key) > 0) {
      return;
    }
    List<Device> page = store.devices().page(null, "", PAGE);
    while (!page.isEmpty()) {
      List<String> outdated =
          page.stream()
              .filter(it -> !Vault.keyOf(it.credential()).equals(key))
              .map(Device::id)
              .toList();
      if (!outdated.isEmpty()) {
        database.change(() -> reseal(outdated));
      }
      page = store.devices().page(null, page.get(page.size() - 1).id(), PAGE);
    }
    database.change(
        () -> {
          if (failures.isEmpty() && store.vault().sealingKey().equals(key)) {
            database.update("UPDATE state SET sealed_under = ?", key);
          }
          if (resealed > 0) {
            store.audit().admin(actor, null, "Sealed every secret under key " + key);
          }
        });
    if (resealed > 0 && !store.isShared()) {
      // The log and the main file still hold pages from before.
      database.execute("PRAGMA wal_checkpoint(TRUNCATE)");
    }
    if (!failures.isEmpty()) {
      throw failures.get(0);
    }
  }

  /** They are read again, since an export may have come in between. */
  private void reseal(List<String> ids) {
    database.allowPauses();
    Vault vault = store.vault();
    List<Map.Entry<String, String>> sealed = new ArrayList<>();
    store
        .devices()
        .forEachOf(
            ids,
            device -> {
              Credential old = device.credential();
              try {
                Credential anew =
                    vault.seal(device.id(), vault.open(device), old.state(), old.since());
                sealed.add(Map.entry(device.id(), anew.sealed()));
              } catch (UnavailableException e) {
                if (failures.isEmpty()) {
                  failures.add(e);
                }
              }
            });
    database.updateEach(
        "UPDATE devices SET sealed_secret = ? WHERE id = ?",
        sealed,
        it -> List.of(it.getValue(), it.getKey()));
    resealed += sealed.size();
  }
}
