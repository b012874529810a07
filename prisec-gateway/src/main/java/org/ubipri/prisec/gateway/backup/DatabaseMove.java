package org.ubipri.prisec.gateway.backup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.common.LastStart;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.PostgresAddress;
import org.ubipri.prisec.gateway.counters.SoleCounters;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.database.Postgres;
import org.ubipri.prisec.gateway.database.Sqlite;
import org.ubipri.prisec.gateway.devices.ChallengeWaivers;
import org.ubipri.prisec.gateway.replicas.TenureTable;
import org.ubipri.prisec.gateway.store.DatabaseChoice;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.io.ProcessLock;
import org.ubipri.prisec.internal.text.Text;

/** Moves a gateway's SQLite store to PostgreSQL, whole or not at all. */
public final class DatabaseMove {
  /** Devices and tokens come before the tables that refer to them. */
  private static final List<String> TABLES =
      List.of(
          "devices",
          "changes",
          "endings",
          "roles",
          "inbox",
          "queue",
          "queue_lanes",
          "queue_routes",
          "queue_receipts",
          "commands",
          "mqtt_session",
          "mqtt_receipts",
          "activity",
          "tokens",
          "audit",
          "policy",
          "sessions");

  private static final int ROWS_AT_ONCE = 5000;
  private static final int BYTES_AT_ONCE = 8 << 20;

  /** {@code kept} is where the SQLite file now lies. */
  public record Moved(long devices, String database, Path kept, boolean secretsRefused) {}

  private DatabaseMove() {}

  /** Moves to the database that the settings name. If it is cut short, run it again. */
  @SuppressWarnings("try") // The lock is only held.
  public static Moved toPostgres(GatewayHome home, String actor) {
    Path settings = new LastStart(home).configFile();
    PostgresAddress address = ConfigFile.readDatabase(settings);
    if (address == null || !Files.exists(home.database())) {
      throw new InvalidInputException(
          Text.printable(
              address == null
                  ? "First name the database under 'database' in " + settings + "."
                  : "There is no " + home.database() + " to move. Check PRISEC_HOME."));
    }
    try (ProcessLock lock = home.lock();
        Store to = Store.open(home, new Postgres(address, Postgres.LONG_PAUSE))) {
      boolean refused = false;
      try (Store from = Store.open(home, new Sqlite(home.database()))) {
        from.requireKeys();
        SoleCounters counters = (SoleCounters) from.counters();
        if (!isInUse(to) || !versionOf(from.database()).equals(versionOf(to.database()))) {
          refused = counters.recover();
          LostChanges.repeat(from, actor);
          if (!isInUse(to)) {
            // Their claims are in files, which stay behind.
            from.database()
                .change(() -> new ChallengeWaivers(from.devices(), from.audit()).endAll(actor));
          }
          from.database().change(() -> to.database().change(() -> copy(from, to, actor)));
        }
        // The file and its backups must never serve these secrets again.
        counters.discardMark();
      }
      Path kept = Backups.setAside(home.database(), DatabaseChoice.MOVED);
      return new Moved(
          to.devices().count(), address.toString(), Objects.requireNonNull(kept), refused);
    } catch (IOException e) {
      throw PrivateFiles.failure("move", home.database(), e);
    }
  }

  private static boolean isInUse(Store store) {
    return store.database().number("SELECT count(*) FROM changes") > 0;
  }

  private static void copy(Store from, Store to, String actor) {
    Database source = from.database();
    Database target = to.database();
    if (isInUse(to)) {
      throw new InvalidInputException(
          "The database " + target.name() + " is in use already. Move to an empty one.");
    }
    TABLES.forEach(table -> copyTable(source, target, table));
    // The devices' grants are from a gateway that may have run after those tenures began.
    TenureTable.clear(target);
    source.forEach(
        "SELECT revision, mark_id, mark_stamp, last_command FROM state",
        row ->
            target.update(
                "UPDATE state SET revision = ?, mark_id = ?, mark_stamp = ?, last_command = ?",
                row.getLong(1),
                row.getString(2),
                row.getString(3),
                row.getLong(4)));
    target.execute("SELECT setval(pg_get_serial_sequence('audit', 'id'), max(id)) FROM audit");
    target.execute("SELECT setval(pg_get_serial_sequence('queue', 'id'), max(id)) FROM queue");
    target.update(
        "UPDATE fleet SET above = (SELECT coalesce(max(next_sequence_number), 0) FROM devices), key_id = NULL");
    to.requireKeys();
    to.audit().admin(actor, null, "Moved " + to.devices().count() + " devices from SQLite");
    target.execute("ANALYZE " + String.join(", ", TABLES));
  }

  /** The same in both only if this store was copied there, and neither has changed since. */
  private static String versionOf(Database database) {
    return database
        .first(
            "SELECT mark_stamp, (SELECT max(revision) FROM changes) FROM state",
            (row, n) -> row.getString(1) + "/" + row.getLong(2))
        .orElseThrow();
  }

  private static void copyTable(Database source, Database target, String table) {
    Map<String, String> types = new LinkedHashMap<>();
    target.forEach(
        "SELECT attname, atttypid::regtype FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped",
        row -> types.put(row.getString(1), row.getString(2)),
        table);
    String columns = String.join(", ", types.keySet());
    String insert =
        "INSERT INTO %s (%s) VALUES (%s)".formatted(table, columns, Database.marks(types.size()));
    List<List<?>> rows = new ArrayList<>();
    LongAdder bytes = new LongAdder();
    source.forEach(
        "SELECT " + columns + " FROM " + table,
        row -> {
          List<?> next = valuesOf(row, types);
          rows.add(next);
          next.forEach(it -> bytes.add(it instanceof byte[] blob ? blob.length : 0));
          if (rows.size() == ROWS_AT_ONCE || bytes.sum() > BYTES_AT_ONCE) {
            bytes.reset();
            target.updateEach(insert, rows, values -> values);
            rows.clear();
          }
        });
    target.updateEach(insert, rows, values -> values);
  }

  /** SQLite keeps a boolean as a number, and its driver gives null for an empty blob. */
  private static List<?> valuesOf(ResultSet row, Map<String, String> types) throws SQLException {
    List<@Nullable Object> values = new ArrayList<>();
    for (Map.Entry<String, String> column : types.entrySet()) {
      Object value = row.getObject(column.getKey());
      values.add(
          switch (column.getValue()) {
            case "boolean" -> value == null ? null : row.getBoolean(column.getKey());
            case "bytea" -> value == null ? new byte[0] : value;
            default -> value;
          });
    }
    return values;
  }
}
