package org.ubipri.prisec.gateway.devices.sheet;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.gateway.devices.KeyLedger;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.table.Sheet;

/** Lets the fuzzer check a sheet as an import does, without a database. */
public final class SheetCheck {
  private final DeviceRules rules;

  private record InMemory(Map<String, Integer> lines) implements Roster {
    @Override
    public Set<String> enrolledAmong(Collection<String> ids) {
      return Set.of("enrolled");
    }

    @Override
    public Map<KeyLedger.Claim, String> holdersOf(Collection<KeyLedger.Claim> claims) {
      return Map.of(new KeyLedger.Claim(KeyLedger.Claim.Kind.HANDLE, "ee"), "enrolled");
    }

    @Override
    public void forEachExportedKey(BiConsumer<KeyLedger.Claim, String> action) {}

    @Override
    public OptionalInt earlierLine(String name, int line) {
      OptionalInt earlier = lineOf(name);
      lines.putIfAbsent(name, line);
      return earlier;
    }

    @Override
    public OptionalInt lineOf(String name) {
      return lines.containsKey(name) ? OptionalInt.of(lines.get(name)) : OptionalInt.empty();
    }
  }

  public SheetCheck(Path home) {
    this.rules = new DeviceRules(() -> new ProfileLibrary(home, List.of()));
  }

  public List<DeviceRules.Checked> devicesIn(Sheet sheet) {
    List<DeviceRules.Checked> devices = new ArrayList<>();
    new SheetReview(rules, new InMemory(new HashMap<>()), devices::add).run(sheet);
    return devices;
  }
}
