package org.ubipri.prisec.gateway.devices.sheet;

import java.util.List;
import java.util.Objects;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.gateway.devices.KeyLedger;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.internal.table.Sheet;

/**
 * A spreadsheet's devices, checked and with their secrets sealed. That is done before the write
 * lock is taken, since every other change waits for the lock, even a block. They wait on disk.
 */
public final class DeviceImport implements AutoCloseable {
  private final DeviceImports imports;
  private final Database database;
  private final Sheet sheet;
  private final Vault sealedBy;
  private final StagedDevices staged;
  private final Imported result;

  public DeviceImport(DeviceImports imports, Sheet sheet) {
    this.imports = imports;
    this.database = imports.database();
    this.sheet = sheet;
    this.sealedBy = database.write(imports.keys()::vault);
    this.staged = new StagedDevices();
    try {
      this.result = imports.check(sheet, staged, row -> staged.add(row.sealedBy(sealedBy)));
    } catch (RuntimeException e) {
      staged.close();
      throw e;
    }
  }

  /** Enrols all or none. */
  public Imported commit(String actor) {
    if (result.withOwnKeys() > 0) {
      imports.beforeKeys().run();
    }
    try {
      return database.write(() -> addAll(actor));
    } catch (ConflictException enrolledMeanwhile) {
      // Now that nothing of the import is in the way, this names the rows.
      imports.dryRun(sheet);
      throw enrolledMeanwhile;
    }
  }

  private Imported addAll(String actor) {
    database.allowPauses();
    Vault vault = imports.keys().vault();
    // This spares a start from checking each secret of a new fleet.
    database.update(
        "UPDATE state SET sealed_under = ? WHERE NOT EXISTS (SELECT 1 FROM devices)",
        vault.sealingKey());
    boolean wasRotated = !vault.sealingKey().equals(sealedBy.sealingKey());
    KeyLedger ledger = imports.ledger().forOneWrite();
    // Own keys come first, since a sender id that is drawn can make way.
    staged.forEachPage(
        true,
        page ->
            addOwn(
                ledger,
                wasRotated
                    ? page.stream().map(it -> it.resealed(sealedBy, vault)).toList()
                    : page));
    staged.forEachPage(false, page -> add(wasRotated ? sealedAnew(page, vault) : page, vault));
    staged.forEachException(
        (id, bits) ->
            imports
                .audit()
                .admin(actor, id, "Imported; as an exception, " + bits + " key bits are accepted"));
    String own =
        result.withOwnKeys() == 0 ? "" : ", " + result.withOwnKeys() + " with their own keys";
    imports.audit().admin(actor, null, "Imported " + result.devices() + " devices" + own);
    return result;
  }

  private void addOwn(KeyLedger ledger, List<Device> devices) {
    requireNew(devices);
    if (ledger.anyClashes(devices)) {
      throw new ConflictException("Some of the keys were enrolled during the import.");
    }
    ledger.save(devices);
  }

  private void requireNew(List<Device> devices) {
    if (!imports.enrolledAmong(devices.stream().map(Device::id).toList()).isEmpty()) {
      throw new ConflictException("Some of the devices were enrolled during the import.");
    }
  }

  /** Among a million devices, two are likely to draw the same sender id. */
  private void add(List<Device> devices, Vault vault) {
    List<Device> left = imports.devices().addUnexported(devices);
    while (!left.isEmpty()) {
      requireNew(left);
      left = imports.devices().addUnexported(sealedAnew(left, vault));
    }
  }

  private static List<Device> sealedAnew(List<Device> devices, Vault vault) {
    return devices.stream()
        .map(
            it ->
                new Device(
                    it.id(),
                    it.description(),
                    it.whereabouts(),
                    DeviceRules.newSecret(
                        it.id(), Objects.requireNonNull(it.credential().cipher()), vault)))
        .toList();
  }

  @Override
  public void close() {
    staged.close();
  }
}
