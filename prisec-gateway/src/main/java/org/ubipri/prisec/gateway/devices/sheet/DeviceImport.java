package org.ubipri.prisec.gateway.devices.sheet;

import java.util.List;
import java.util.Objects;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceRules;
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
  private final int count;

  public DeviceImport(DeviceImports imports, Sheet sheet) {
    this.imports = imports;
    this.database = imports.database();
    this.sheet = sheet;
    this.sealedBy = database.write(imports.keys()::vault);
    this.staged = new StagedDevices();
    try {
      this.count = imports.check(sheet, staged, row -> staged.add(row.sealedBy(sealedBy)));
    } catch (RuntimeException e) {
      staged.close();
      throw e;
    }
  }

  /** Enrols all or none, and returns how many there are. */
  public int commit(String actor) {
    try {
      return database.write(() -> addAll(actor));
    } catch (ConflictException enrolledMeanwhile) {
      // Now that nothing of the import is in the way, this names the rows.
      imports.dryRun(sheet);
      throw enrolledMeanwhile;
    }
  }

  private int addAll(String actor) {
    database.allowPauses();
    Vault vault = imports.keys().vault();
    // This spares a start from checking each secret of a new fleet.
    database.update(
        "UPDATE state SET sealed_under = ? WHERE NOT EXISTS (SELECT 1 FROM devices)",
        vault.sealingKey());
    boolean wasRotated = !vault.sealingKey().equals(sealedBy.sealingKey());
    staged.forEachPage(page -> add(wasRotated ? sealedAnew(page, vault) : page, vault));
    imports.audit().admin(actor, null, "Imported " + count + " devices");
    return count;
  }

  /** Among a million devices, two are likely to draw the same sender id. */
  private void add(List<Device> devices, Vault vault) {
    List<Device> left = imports.devices().addUnexported(devices);
    while (!left.isEmpty()) {
      if (!imports.enrolledAmong(left.stream().map(Device::id).toList()).isEmpty()) {
        throw new ConflictException("Some of the devices were enrolled during the import.");
      }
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
