package org.ubipri.prisec.gateway.admin;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.fleet.Assignment;
import org.ubipri.prisec.gateway.fleet.Description;
import org.ubipri.prisec.gateway.fleet.Device;
import org.ubipri.prisec.gateway.fleet.Labels;
import org.ubipri.prisec.internal.table.Column;
import org.ubipri.prisec.internal.table.CsvWriter;
import org.ubipri.prisec.internal.table.Row;
import org.ubipri.prisec.internal.table.Sheet;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.policy.Environment;

/** The fleet as a spreadsheet. It never holds a secret. */
public final class DeviceSheet {
  private static final List<Column> COLUMNS =
      List.of(
          Column.required("id", "device", "device id"),
          Column.required("level", "access level"),
          Column.required("environment", "environment type"),
          Column.optional("owner"),
          Column.optional("groups", "group"),
          Column.optional("profile"),
          Column.optional("cipher", "base cipher"),
          Column.optional("ciphers", "cipher list"));

  /** What a spreadsheet makes of a long serial number, with its last digits gone. */
  private static final Pattern ROUNDED_NUMBER = Pattern.compile("\\d([.,]\\d+)?[eE]\\+\\d+");

  /** A wrong file has a fault in every row, and nobody reads a million of them. */
  private static final int MAX_PROBLEMS = 1000;

  private DeviceSheet() {}

  public static Sheet read(Path file) {
    return Sheet.read(file, COLUMNS.toArray(Column[]::new));
  }

  public static Sheet parse(byte[] upload) {
    return Sheet.parse(upload, "upload", COLUMNS.toArray(Column[]::new));
  }

  /** The headings that mean nothing here. */
  public static List<String> ignoredColumns(Sheet sheet) {
    return sheet.unknownHeadings();
  }

  /** What the operator set, in the form that an import reads. */
  public static String write(List<Device> devices) {
    CsvWriter csv = new CsvWriter(COLUMNS.stream().map(Column::name).toArray(String[]::new));
    for (Device device : devices) {
      Assignment assigned = device.whereabouts().assigned();
      Description it = device.description();
      csv.row(
          device.id(),
          assigned.levelName(),
          // A row can neither expire nor say that the device has left.
          assigned.expiresAt() == null && device.whereabouts().pushed() == null
              ? assigned.environment()
              : Environment.UNKNOWN,
          it.owner(),
          String.join("|", it.groups()),
          it.profile(),
          device.secret().cipher(),
          String.join("|", it.ciphers()));
    }
    return csv.toString();
  }

  static List<DeviceRules.Checked> check(Sheet sheet, DeviceRules rules, Set<String> enrolled) {
    List<DeviceRules.Checked> devices = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    Map<String, Integer> lines = new HashMap<>();
    sheet.forEach(
        row -> {
          if (problems.size() == MAX_PROBLEMS) {
            String last = problems.remove(MAX_PROBLEMS - 1);
            problems.add(last + " Later rows were not checked.");
            throw new BadRowsException(problems);
          }
          NewDevice typed;
          try {
            typed = typedIn(row);
          } catch (InvalidInputException e) {
            problems.add(String.valueOf(e.getMessage()));
            return;
          }
          try {
            requireNew(Labels.normalise(row.text("id")), row.line(), lines, enrolled);
            devices.add(rules.check(typed));
          } catch (InvalidInputException e) {
            problems.add(String.valueOf(row.error(String.valueOf(e.getMessage())).getMessage()));
          }
        });
    if (!problems.isEmpty()) {
      throw new BadRowsException(problems);
    }
    if (devices.isEmpty()) {
      throw new InvalidInputException("The file has a header, but no devices below it.");
    }
    return devices;
  }

  private static NewDevice typedIn(Row row) {
    return new NewDevice(
        row.text("id"),
        row.text("level"),
        row.text("environment"),
        row.text("owner"),
        List.of(row.text("groups")),
        row.text("profile"),
        row.text("cipher"),
        List.of(row.text("ciphers")));
  }

  private static void requireNew(
      String id, int line, Map<String, Integer> lines, Set<String> enrolled) {
    Integer earlier = id.isEmpty() ? null : lines.putIfAbsent(id, line);
    if (ROUNDED_NUMBER.matcher(id).matches()) {
      throw new InvalidInputException(
          "The id "
              + Text.quote(id)
              + " is a number that the spreadsheet rounded. Format the column as text.");
    } else if (earlier != null) {
      throw new InvalidInputException(
          "The id " + Text.quote(id) + " is on line " + earlier + " too.");
    } else if (enrolled.contains(id)) {
      throw new InvalidInputException("The device " + Text.quote(id) + " is enrolled already.");
    }
  }
}
