package org.ubipri.prisec.gateway.devices.sheet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.context.standing.Assignment;
import org.ubipri.prisec.gateway.devices.Description;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.internal.table.Column;
import org.ubipri.prisec.internal.table.CsvWriter;
import org.ubipri.prisec.internal.table.Row;
import org.ubipri.prisec.internal.table.Sheet;
import org.ubipri.prisec.policy.Environment;

/** The fleet as a spreadsheet. It never holds a secret. */
public final class DeviceSheet {
  private static final Column[] COLUMNS = {
    Column.required("id", "device", "device id"),
    Column.required("level", "access level"),
    Column.required("environment", "environment type"),
    Column.optional("owner"),
    Column.optional("groups", "group"),
    Column.optional("profile"),
    Column.optional("cipher", "base cipher"),
    Column.optional("ciphers", "cipher list")
  };

  private DeviceSheet() {}

  public static Sheet read(Path file) {
    return Sheet.read(file, COLUMNS);
  }

  public static Sheet parse(byte[] upload) {
    return Sheet.parse(upload, "upload", COLUMNS);
  }

  public static Sheet parse(Sheet.Content upload) {
    return Sheet.of(upload, "upload", COLUMNS);
  }

  /** What the operator set, in the form that an import reads. */
  public static void write(Iterable<List<Device>> pages, Appendable out) {
    CsvWriter csv = new CsvWriter(Stream.of(COLUMNS).map(Column::name).toArray(String[]::new));
    try {
      for (List<Device> page : pages) {
        addRows(page, csv);
        out.append(csv.drain());
      }
      out.append(csv.drain());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void addRows(List<Device> devices, CsvWriter csv) {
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
          device.credential().cipher(),
          String.join("|", it.ciphers()));
    }
  }

  static NewDevice typedIn(Row row) {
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
}
