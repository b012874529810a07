package org.ubipri.prisec.gateway.devices.sheet;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.table.Sheet;

/** Lets the fuzzer check a sheet as an import does, without a database. */
public final class SheetCheck {
  private final DeviceRules rules;

  public SheetCheck(Path home) {
    this.rules = new DeviceRules(() -> new ProfileLibrary(home, List.of()));
  }

  public List<String> idsIn(Sheet sheet) {
    List<String> ids = new ArrayList<>();
    Map<String, Integer> lines = new HashMap<>();
    new SheetReview(
            rules,
            among -> Set.of("enrolled"),
            (id, line) -> {
              Integer earlier = lines.putIfAbsent(id, line);
              return earlier == null ? OptionalInt.empty() : OptionalInt.of(earlier);
            },
            device -> ids.add(device.id()))
        .run(sheet);
    return ids;
  }
}
