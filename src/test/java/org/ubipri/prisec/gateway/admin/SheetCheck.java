package org.ubipri.prisec.gateway.admin;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.table.Sheet;

/** Lets the fuzzer check a sheet as an import does, without a database. */
public final class SheetCheck {
  private final DeviceRules rules;

  public SheetCheck(Path home) {
    this.rules = new DeviceRules(() -> new ProfileLibrary(home, List.of()));
  }

  public List<String> idsIn(Sheet sheet) {
    return DeviceSheet.check(sheet, rules, Set.of("enrolled")).stream()
        .map(DeviceRules.Checked::id)
        .toList();
  }
}
