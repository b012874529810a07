package org.ubipri.prisec.gateway.admin;

import java.util.List;
import java.util.Set;
import org.ubipri.prisec.gateway.fleet.Device;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.gateway.store.Vault;
import org.ubipri.prisec.internal.table.Sheet;

/**
 * A spreadsheet's devices, checked and with their secrets sealed. That is done before the write
 * lock is taken, since every other change waits for the lock, even a block.
 */
public final class DeviceImport {
  private final Store store;
  private final DeviceRules rules;
  private final Sheet sheet;
  private final Vault sealedBy;
  private final List<Device> prepared;

  DeviceImport(Store store, DeviceRules rules, Sheet sheet) {
    this.store = store;
    this.rules = rules;
    this.sheet = sheet;
    List<DeviceRules.Checked> rows = check();
    this.sealedBy = store.database().write(store::vault);
    this.prepared = seal(rows, sealedBy);
  }

  /** Enrols all or none, and returns how many there are. */
  public int commit(String actor) {
    return store
        .database()
        .write(
            () -> {
              store.database().allowPauses();
              Vault vault = store.vault();
              List<Device> devices =
                  vault.sealsAs(sealedBy) && areStillNew() ? prepared : seal(check(), vault);
              store.devices().save(devices);
              store.audit().admin(actor, null, "Imported " + devices.size() + " devices");
              return devices.size();
            });
  }

  private boolean areStillNew() {
    Set<String> ids = store.devices().ids();
    Set<String> senderIds = store.devices().senderIds();
    return prepared.stream()
        .noneMatch(it -> ids.contains(it.id()) || senderIds.contains(it.secret().senderId()));
  }

  private List<DeviceRules.Checked> check() {
    return DeviceSheet.check(sheet, rules, store.devices().ids());
  }

  private List<Device> seal(List<DeviceRules.Checked> rows, Vault vault) {
    return Devices.withSecrets(rows, vault, store.devices().senderIds()::contains);
  }
}
