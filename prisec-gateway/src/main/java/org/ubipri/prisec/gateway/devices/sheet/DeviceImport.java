package org.ubipri.prisec.gateway.devices.sheet;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.table.Sheet;

/**
 * A spreadsheet's devices, checked and with their secrets sealed. That is done before the write
 * lock is taken, since every other change waits for the lock, even a block. They wait on disk.
 */
public final class DeviceImport implements AutoCloseable {
  private final Store store;
  private final DeviceRules rules;
  private final Sheet sheet;
  private final Vault sealedBy;
  private final StagedDevices staged;
  private final int count;

  public DeviceImport(Store store, DeviceRules rules, Sheet sheet) {
    this.store = store;
    this.rules = rules;
    this.sheet = sheet;
    this.sealedBy = store.database().write(store::vault);
    this.staged = new StagedDevices();
    try {
      this.count = check(store, rules, sheet, staged, row -> staged.add(row.sealedBy(sealedBy)));
    } catch (RuntimeException e) {
      staged.close();
      throw e;
    }
  }

  /** Returns how many devices it would add. */
  public static int dryRun(Store store, DeviceRules rules, Sheet sheet) {
    try (StagedDevices lines = new StagedDevices()) {
      return check(store, rules, sheet, lines, row -> {});
    }
  }

  private static int check(
      Store store,
      DeviceRules rules,
      Sheet sheet,
      StagedDevices lines,
      Consumer<DeviceRules.Checked> action) {
    return new SheetReview(rules, ids -> enrolledAmong(store, ids), lines::earlierLine, action)
        .run(sheet);
  }

  private static Set<String> enrolledAmong(Store store, Collection<String> ids) {
    return store.devices().withIds(ids).stream().map(Device::id).collect(Collectors.toSet());
  }

  /** Enrols all or none, and returns how many there are. */
  public int commit(String actor) {
    try {
      return store.database().write(() -> addAll(actor));
    } catch (ConflictException enrolledMeanwhile) {
      // Now that nothing of the import is in the way, this names the rows.
      dryRun(store, rules, sheet);
      throw enrolledMeanwhile;
    }
  }

  private int addAll(String actor) {
    store.database().allowPauses();
    Vault vault = store.vault();
    store.keys().noteIfFirst(vault);
    staged.forEachPage(
        page -> add(vault.sealsAs(sealedBy) ? page : sealedAnew(page, vault), vault));
    store.audit().admin(actor, null, "Imported " + count + " devices");
    return count;
  }

  /** Among a million devices, two are likely to draw the same sender id. */
  private void add(List<Device> devices, Vault vault) {
    List<Device> left = store.devices().addUnexported(devices);
    while (!left.isEmpty()) {
      if (!enrolledAmong(store, left.stream().map(Device::id).toList()).isEmpty()) {
        throw new ConflictException("Some of the devices were enrolled during the import.");
      }
      left = store.devices().addUnexported(sealedAnew(left, vault));
    }
  }

  private static List<Device> sealedAnew(List<Device> devices, Vault vault) {
    return devices.stream()
        .map(it -> it.with(DeviceRules.newSecret(it.id(), it.credential().cipher(), vault)))
        .toList();
  }

  @Override
  public void close() {
    staged.close();
  }
}
