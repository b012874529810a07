package org.ubipri.prisec.gateway.devices.sheet;

import java.util.Collection;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.internal.table.Sheet;

/** Enrols devices from spreadsheets. */
public record DeviceImports(
    Database database, DeviceTable devices, AuditTable audit, Keys keys, DeviceRules rules) {
  /**
   * Enrols every device of a spreadsheet, or none.
   *
   * @return how many there are
   * @throws BadRowsException with each row that is wrong
   */
  public int run(String actor, Sheet sheet, boolean dryRun) {
    if (dryRun) {
      return dryRun(sheet);
    }
    try (DeviceImport prepared = prepare(sheet)) {
      return prepared.commit(actor);
    }
  }

  public DeviceImport prepare(Sheet sheet) {
    return new DeviceImport(this, sheet);
  }

  int dryRun(Sheet sheet) {
    try (StagedDevices lines = new StagedDevices()) {
      return check(sheet, lines, row -> {});
    }
  }

  int check(Sheet sheet, StagedDevices lines, Consumer<DeviceRules.Checked> action) {
    return new SheetReview(rules, this::enrolledAmong, lines::earlierLine, action).run(sheet);
  }

  Set<String> enrolledAmong(Collection<String> ids) {
    return devices.withIds(ids).stream().map(Device::id).collect(Collectors.toSet());
  }
}
