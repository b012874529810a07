package org.ubipri.prisec.e2e.fuzz;

import static org.ubipri.prisec.e2e.fuzz.Checks.parsed;
import static org.ubipri.prisec.e2e.fuzz.Checks.require;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.ubipri.prisec.gateway.common.BadRowsException;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.gateway.devices.KeyLedger;
import org.ubipri.prisec.gateway.devices.own.OwnKeys;
import org.ubipri.prisec.gateway.devices.sheet.DeviceSheet;
import org.ubipri.prisec.gateway.devices.sheet.SheetCheck;
import org.ubipri.prisec.internal.table.Column;
import org.ubipri.prisec.internal.table.CsvWriter;
import org.ubipri.prisec.internal.table.Row;
import org.ubipri.prisec.internal.table.Sheet;

/** A sheet of devices, and with it the reader and the writer of every table. */
final class DevicesTarget implements Target {
  private static final Pattern FORMULA = Pattern.compile("\\s*[=+@-]");

  private final SheetCheck check = new SheetCheck(Inputs.scratch());

  DevicesTarget() throws IOException {}

  @Override
  public boolean test(byte[] input) throws IOException {
    Sheet sheet = parsed(() -> DeviceSheet.parse(input)).orElse(null);
    List<Row> rows = sheet == null ? null : parsed(sheet::rows).orElse(null);
    if (rows == null) {
      return false;
    }
    for (Row row : rows) {
      requireRoundTrip(row.cells());
    }
    try {
      List<DeviceRules.Checked> devices = parsed(() -> check.devicesIn(sheet)).orElse(List.of());
      List<String> ids = devices.stream().map(DeviceRules.Checked::id).toList();
      require(ids.isEmpty() || Set.copyOf(ids).size() == rows.size(), "a row is lost or doubled");
      ids.forEach(id -> require(!id.contains("/") && !id.equals(".."), "an id is a path"));
      ids.forEach(Checks::requirePrintable);
      requireSoundKeys(devices, rows);
      return !ids.isEmpty();
    } catch (BadRowsException refusal) {
      refusal.problems().forEach(Checks::requireFitMessage);
      return false;
    }
  }

  private static void requireSoundKeys(List<DeviceRules.Checked> devices, List<Row> rows) {
    Set<KeyLedger.Claim> taken = new HashSet<>();
    for (int i = 0; i < devices.size(); i++) {
      OwnKeys keys = devices.get(i).keys();
      Row row = rows.get(i);
      String typed = row.text("master_secret") + row.text("psk_hex") + row.text("psk_text");
      require(typed.isEmpty() == (keys == null), "a secret is lost or made up");
      if (keys != null) {
        require(keys.bits() >= 128, "a secret is too short");
        KeyLedger.claimsOf(keys).stream()
            .filter(KeyLedger.Claim::isExclusive)
            .forEach(claim -> require(taken.add(claim), "two devices share a key or a name"));
      }
    }
  }

  private static void requireRoundTrip(List<String> cells) throws IOException {
    String csv = new CsvWriter("first", "second").row(cells).toString();
    Sheet again =
        Sheet.parse(csv.getBytes(StandardCharsets.UTF_8), "again", Column.required("first"));
    require(again.rows().get(0).cells().equals(cells), "a row reads as another once written");
    try (CSVParser spreadsheet = CSVParser.parse(csv, CSVFormat.EXCEL)) {
      for (String cell : spreadsheet.getRecords().get(1)) {
        require(!FORMULA.matcher(cell).lookingAt(), "a spreadsheet would run a cell");
      }
    }
  }
}
