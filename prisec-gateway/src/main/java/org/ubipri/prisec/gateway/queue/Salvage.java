package org.ubipri.prisec.gateway.queue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.database.Sqlite;

/** Carries the messages that a backup lacks over from the database that it replaces. */
public final class Salvage {
  private static final List<String> COLUMNS =
      List.of(
          "device",
          "route",
          "received_at",
          "expires_at",
          "aside_at",
          "cause",
          "size",
          "sealed_under",
          "content");
  private static final String INSERT =
      "INSERT INTO queue (%s) VALUES (%s)"
          .formatted(String.join(", ", COLUMNS), Database.marks(COLUMNS.size()));

  /**
   * What became of the messages that the backup lacks.
   *
   * @param orphaned messages that stay behind, since the backup lacks their devices
   * @param incomplete whether the replaced database is too damaged to be read to its end
   */
  public record Result(long carried, long orphaned, boolean incomplete) {}

  private final Database restored;
  private final long lastInBackup;
  private final Sums sums = new Sums();
  private long carried;
  private long orphaned;

  private Salvage(Database restored) {
    this.restored = restored;
    this.lastInBackup = restored.number("SELECT coalesce(max(id), 0) FROM queue");
  }

  /** They go behind the backup's own, in their order. {@code replaced} is only read. */
  public static Result run(Path replaced, Database restored) {
    if (!Files.exists(replaced)) {
      return new Result(0, 0, false);
    }
    return restored.write(() -> new Salvage(restored).from(replaced));
  }

  private Result from(Path replaced) {
    SQLiteConfig readOnly = new SQLiteConfig();
    readOnly.setReadOnly(true);
    boolean incomplete = false;
    try (Connection connection = readOnly.createConnection(new Sqlite(replaced).url());
        Statement statement = connection.createStatement()) {
      if (statement.executeQuery("SELECT 1 FROM sqlite_master WHERE name = 'queue'").next()) {
        ResultSet row = statement.executeQuery("SELECT * FROM queue ORDER BY id");
        while (row.next()) {
          take(row);
        }
      }
    } catch (SQLException e) {
      incomplete = true;
    }
    sums.write(restored, restored.now());
    return new Result(carried, orphaned, incomplete);
  }

  private void take(ResultSet row) throws SQLException {
    Lane lane = new Lane(row.getString("device"), row.getString("route"));
    long id = row.getLong("id");
    // An id alone proves nothing, since an earlier restore may have given it again.
    if (id <= lastInBackup
        && restored.exists(
            "SELECT 1 FROM queue WHERE id = ? AND device = ? AND route = ? AND received_at = ?",
            id,
            lane.device(),
            lane.route(),
            row.getLong("received_at"))) {
      return;
    } else if (!restored.exists("SELECT 1 FROM devices WHERE id = ?", lane.device())) {
      orphaned++;
      return;
    }
    List<@Nullable Object> values = new ArrayList<>();
    for (String column : COLUMNS) {
      values.add(row.getObject(column));
    }
    int aside = row.getLong("aside_at") > 0 ? 1 : 0;
    sums.add(lane, 1 - aside, aside, row.getLong("size"));
    restored.update(INSERT, values.toArray());
    carried++;
  }
}
