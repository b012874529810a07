package org.ubipri.prisec.gateway.devices.sheet;

import java.util.Collection;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.gateway.devices.DeviceTable;
import org.ubipri.prisec.gateway.devices.KeyLedger;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.internal.table.Sheet;

/**
 * Enrols devices from spreadsheets.
 *
 * @param beforeKeys runs before a device's own keys are taken in
 */
public record DeviceImports(
    Database database,
    DeviceTable devices,
    AuditTable audit,
    Keys keys,
    DeviceRules rules,
    KeyLedger ledger,
    Runnable beforeKeys,
    Supplier<RefusalCount> refusals) {

  /**
   * Enrols every device of a spreadsheet, or none.
   *
   * @throws BadRowsException with each row that is wrong
   */
  public Imported run(String actor, Sheet sheet, boolean dryRun) {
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

  Imported dryRun(Sheet sheet) {
    try (StagedDevices lines = new StagedDevices()) {
      return check(sheet, lines, row -> {});
    }
  }

  Imported check(Sheet sheet, StagedDevices lines, Consumer<DeviceRules.Checked> action) {
    RefusalCount count = refusals.get();
    return new SheetReview(rules, new StoredRoster(this, lines), action.andThen(count::add))
        .run(sheet)
        .with(count);
  }

  Set<String> enrolledAmong(Collection<String> ids) {
    return devices.withIds(ids).stream().map(Device::id).collect(Collectors.toSet());
  }

  private record StoredRoster(DeviceImports imports, StagedDevices lines) implements Roster {
    @Override
    public Set<String> enrolledAmong(Collection<String> ids) {
      return imports.enrolledAmong(ids);
    }

    @Override
    public Map<KeyLedger.Claim, String> holdersOf(Collection<KeyLedger.Claim> claims) {
      return imports.database().read(() -> imports.ledger().holdersOf(claims));
    }

    @Override
    public void forEachExportedKey(BiConsumer<KeyLedger.Claim, String> action) {
      if (imports.devices().hasAny()) {
        imports
            .ledger()
            .forEachExportedKey(imports.database().write(imports.keys()::vault), action);
      }
    }

    @Override
    public OptionalInt earlierLine(String name, int line) {
      return lines.earlierLine(name, line);
    }

    @Override
    public OptionalInt lineOf(String name) {
      return lines.lineOf(name);
    }
  }
}
