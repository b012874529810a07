package org.ubipri.prisec.gateway.endings;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.database.Engine;
import org.ubipri.prisec.gateway.database.SetupLock;
import org.ubipri.prisec.gateway.database.Sqlite;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.text.Text;

/**
 * A home's copy of the {@link Endings}. It is a small SQLite file whatever the database is, since
 * the gateway and its commands write it side by side. It holds no secret.
 */
record EndingsFile(Path file) {
  private static final String TABLE =
      """
      CREATE TABLE IF NOT EXISTS endings (
        kind TEXT, name TEXT, stamp INTEGER NOT NULL, holds BOOLEAN NOT NULL,
        PRIMARY KEY (kind, name)) WITHOUT ROWID
      """;

  private static final String KEEP_THE_LATER =
      """
      INSERT INTO endings VALUES (?, ?, ?, ?) ON CONFLICT (kind, name)
      DO UPDATE SET stamp = excluded.stamp, holds = excluded.holds WHERE excluded.stamp > stamp
      """;

  boolean exists() {
    return Files.exists(file);
  }

  /** They are on stable storage when this returns. */
  void add(List<Ending> endings) {
    try (Connection connection = open();
        PreparedStatement insert = connection.prepareStatement(KEEP_THE_LATER)) {
      connection.setAutoCommit(false);
      for (Ending ending : endings) {
        insert.setString(1, ending.kind().name());
        insert.setString(2, ending.name());
        insert.setLong(3, ending.stamp());
        insert.setBoolean(4, ending.holds());
        insert.executeUpdate();
      }
      connection.commit();
    } catch (SQLException e) {
      throw failure("written", e);
    }
  }

  /** In order of kind and name, from the one that follows {@code after}. */
  List<Ending> page(@Nullable Ending after, int limit) {
    try (Connection connection = open();
        PreparedStatement query =
            connection.prepareStatement(
                "SELECT * FROM endings WHERE (kind, name) > (?, ?) ORDER BY kind, name LIMIT ?")) {
      query.setString(1, after == null ? "" : after.kind().name());
      query.setString(2, after == null ? "" : after.name());
      query.setInt(3, limit);
      List<Ending> endings = new ArrayList<>();
      try (ResultSet rows = query.executeQuery()) {
        while (rows.next()) {
          endings.add(Ending.read(rows));
        }
      }
      return endings;
    } catch (SQLException e) {
      throw failure("read", e);
    }
  }

  Map<String, Long> stampsOf(Ending.Kind kind, List<String> names) {
    try (Connection connection = open();
        PreparedStatement query =
            connection.prepareStatement("SELECT stamp FROM endings WHERE kind = ? AND name = ?")) {
      connection.setAutoCommit(false);
      Map<String, Long> stamps = new HashMap<>();
      query.setString(1, kind.name());
      for (String name : names) {
        query.setString(2, name);
        try (ResultSet row = query.executeQuery()) {
          if (row.next()) {
            stamps.put(name, row.getLong(1));
          }
        }
      }
      return stamps;
    } catch (SQLException e) {
      throw failure("read", e);
    }
  }

  private Connection open() throws SQLException {
    create();
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout((int) Engine.LOCK_PATIENCE.toMillis());
    config.setGetGeneratedKeys(false);
    Connection connection = config.createConnection(new Sqlite(file).url());
    try (Statement statement = connection.createStatement()) {
      // It also syncs the folder, without which a power cut could undo the last commit.
      statement.execute("PRAGMA synchronous = EXTRA");
      statement.execute(TABLE);
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /** SQLite would let everybody read it. */
  @SuppressWarnings("try") // The lock is only held.
  private void create() {
    if (!exists()) {
      try (SetupLock lock = SetupLock.beside(file)) {
        if (!exists()) {
          PrivateFiles.create(file, new byte[0]);
        }
      }
    }
  }

  private UnavailableException failure(String done, SQLException cause) {
    return new UnavailableException(
        Text.printable(
            "%s, which keeps blocks and revocations in force through a restore, cannot be %s: %s. If it is damaged, delete it, and the next start copies it from the database."
                .formatted(file, done, cause.getMessage())),
        cause);
  }
}
