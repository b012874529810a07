package org.ubipri.prisec.gateway.devices.sheet;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.sqlite.SQLiteConfig;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceTable;

/**
 * An import's devices before it commits, in a temporary file that SQLite removes even if the
 * process is killed. Their secrets are sealed.
 */
final class StagedDevices implements AutoCloseable {
  private static final int PAGE = 1000;

  private final Connection connection;
  private final PreparedStatement addLine;
  private final PreparedStatement findLine;
  private final PreparedStatement addDevice;

  StagedDevices() {
    SQLiteConfig config = new SQLiteConfig();
    config.setJournalMode(SQLiteConfig.JournalMode.OFF);
    config.setGetGeneratedKeys(false);
    try {
      // A file without a name, which the driver would otherwise take for memory.
      connection = config.createConnection("jdbc:sqlite:file:?mode=rwc");
      connection.setAutoCommit(false);
      try (Statement statement = connection.createStatement()) {
        statement.execute("CREATE TABLE lines (id TEXT PRIMARY KEY, line) WITHOUT ROWID");
        statement.execute("CREATE TABLE devices (" + String.join(", ", DeviceTable.COLUMNS) + ")");
      }
      addLine = connection.prepareStatement("INSERT OR IGNORE INTO lines VALUES (?, ?)");
      findLine = connection.prepareStatement("SELECT line FROM lines WHERE id = ?");
      addDevice =
          connection.prepareStatement(
              "INSERT INTO devices VALUES (" + Database.marks(DeviceTable.COLUMNS.size()) + ")");
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Notes the line that an id is on, unless it was on an earlier one, which it then returns. */
  OptionalInt earlierLine(String id, int line) {
    try {
      addLine.setString(1, id);
      addLine.setInt(2, line);
      return addLine.executeUpdate() > 0 ? OptionalInt.empty() : lineOf(id);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  OptionalInt lineOf(String id) {
    try {
      findLine.setString(1, id);
      try (ResultSet row = findLine.executeQuery()) {
        return row.next() ? OptionalInt.of(row.getInt(1)) : OptionalInt.empty();
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  void add(Device device) {
    try {
      int index = 1;
      for (Object value : DeviceTable.valuesOf(device)) {
        addDevice.setObject(index++, value);
      }
      addDevice.executeUpdate();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** In order of their ids, in which a database takes them fastest. */
  void forEachPage(boolean withOwnKeys, Consumer<List<Device>> action) {
    String which = withOwnKeys ? "IS NOT NULL" : "IS NULL";
    try (Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT * FROM devices WHERE secret_bits " + which + " ORDER BY id")) {
      List<Device> page = new ArrayList<>();
      for (boolean more = rows.next(); more; ) {
        page.add(DeviceTable.read(rows, 0));
        more = rows.next();
        if (page.size() == PAGE || !more) {
          action.accept(List.copyOf(page));
          page.clear();
        }
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Gives each device that has an exception to its floor, with the key bits that are accepted. */
  void forEachException(ObjIntConsumer<String> action) {
    try (Statement statement = connection.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT id, accept_key_bits FROM devices WHERE accept_key_bits > 0")) {
      while (rows.next()) {
        action.accept(rows.getString(1), rows.getInt(2));
      }
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private static UnavailableException failure(SQLException e) {
    return new UnavailableException(
        "The import's temporary file failed: %s. SQLITE_TMPDIR names another folder for it."
            .formatted(e.getMessage()),
        e);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }
}
