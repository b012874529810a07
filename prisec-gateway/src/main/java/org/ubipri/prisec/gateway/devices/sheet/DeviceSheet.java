package org.ubipri.prisec.gateway.devices.sheet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.context.standing.Assignment;
import org.ubipri.prisec.gateway.devices.Description;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.gateway.devices.Waivers;
import org.ubipri.prisec.gateway.devices.own.TypedKeys;
import org.ubipri.prisec.internal.table.Column;
import org.ubipri.prisec.internal.table.CsvWriter;
import org.ubipri.prisec.internal.table.Row;
import org.ubipri.prisec.internal.table.Sheet;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.policy.Environment;

/**
 * The fleet as a spreadsheet. One that is read may hold keys, and one that is written never does.
 */
public final class DeviceSheet {
  private static final Column[] WRITTEN = {
    Column.required("id", "device", "device id"),
    Column.required("level", "access level"),
    Column.required("environment", "environment type"),
    Column.optional("owner"),
    Column.optional("groups", "group"),
    Column.optional("profile"),
    Column.optional("cipher", "base cipher"),
    Column.optional("ciphers", "cipher list"),
    Column.optional("accept_key_bits"),
    KeyColumns.INTENT
  };

  private static final Column[] COLUMNS =
      Stream.concat(Stream.of(WRITTEN), KeyColumns.COLUMNS.stream()).toArray(Column[]::new);

  /** One device's keys from a file. {@code cipher} is null unless one is named. */
  public record KeysOfOne(@Nullable String cipher, TypedKeys keys) {}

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

  /**
   * Reads a file with an import's columns, of which it needs only the keys. It has one row, or the
   * column id.
   *
   * @param cipher the one that the operator has named apart from the file, if any
   */
  public static KeysOfOne keysOf(String id, Path file, @Nullable String cipher) {
    Sheet sheet =
        Sheet.read(
            file,
            Stream.of(COLUMNS)
                .map(it -> new Column(it.name(), false, it.heading()))
                .toArray(Column[]::new));
    KeyColumns columns = new KeyColumns(sheet);
    Row row = rowOf(Labels.normalise(id), sheet);
    TypedKeys keys = columns.keysIn(row);
    String named = row.text("cipher");
    if (keys == null) {
      throw row.error(
          "It has no keys. Give master_secret, or psk_identity with psk_hex or psk_text.");
    } else if (cipher != null && !named.isEmpty() && Cipher.parse(cipher) != Cipher.parse(named)) {
      throw row.error("It names another cipher than --cipher does.");
    }
    return new KeysOfOne(named.isEmpty() ? cipher : named, keys);
  }

  private static Row rowOf(String id, Sheet sheet) {
    boolean hasIds = sheet.heading("id").isPresent();
    List<Row> found = new ArrayList<>();
    sheet.forEach(
        row -> {
          if (!hasIds || Labels.normalise(row.text("id")).equals(id)) {
            if (!found.isEmpty()) {
              throw row.error(
                  "Line %d could be the keys of %s too. Keep one row, or give each its id."
                      .formatted(found.get(0).line(), Text.quote(id)));
            }
            found.add(row);
          }
        });
    if (found.isEmpty()) {
      throw sheet.error("no row below the header is for " + Text.quote(id) + ".");
    }
    return found.get(0);
  }

  /** What the operator set, in the form that an import reads. */
  public static void write(Iterable<List<Device>> pages, Appendable out) {
    CsvWriter csv = new CsvWriter(Stream.of(WRITTEN).map(Column::name).toArray(String[]::new));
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
          String.join("|", it.ciphers()),
          it.waivers().keyBits() == 0 ? null : it.waivers().keyBits(),
          KeyColumns.intentOf(device));
    }
  }

  static NewDevice typedIn(Row row, @Nullable TypedKeys keys) {
    int keyBits = Waivers.parseKeyBits(row.text("accept_key_bits"));
    return new NewDevice(
        row.text("id"),
        row.text("level"),
        row.text("environment"),
        row.text("owner"),
        List.of(row.text("groups")),
        row.text("profile"),
        row.text("cipher"),
        List.of(row.text("ciphers")),
        keyBits == 0 ? null : keyBits,
        keys);
  }
}
