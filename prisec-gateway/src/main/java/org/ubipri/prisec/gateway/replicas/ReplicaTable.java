package org.ubipri.prisec.gateway.replicas;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.ubipri.prisec.gateway.database.Database;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** What each replica last said of itself. Times are the database's, so no two clocks need agree. */
record ReplicaTable(Database database) {
  private static final String NOW = "(extract(epoch FROM now()) * 1000)::bigint";
  static final Duration MAX_SILENCE = Duration.ofSeconds(5);
  private static final Duration LISTED_FOR = Duration.ofDays(1);

  /** A replica of a later release may say more. */
  private static final ObjectReader REPORTS =
      JsonMapper.shared()
          .readerFor(Replica.class)
          .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  /** In order of their names. One that was stopped is left out if a later one has its name. */
  List<Replica> list() {
    Set<String> names = new HashSet<>();
    return database
        .list(
            "SELECT report, seen_at, stopped, %1$s - seen_at AS silence FROM replicas WHERE report IS NOT NULL AND seen_at > %1$s - ? ORDER BY seen_at DESC"
                .formatted(NOW),
            ReplicaTable::read,
            LISTED_FOR.toMillis())
        .stream()
        .filter(it -> names.add(it.name()) || it.status() != Replica.Status.STOPPED)
        .sorted(Comparator.comparing(Replica::name))
        .toList();
  }

  private static Replica read(ResultSet row, int number) throws SQLException {
    Replica said = REPORTS.readValue(row.getString("report"));
    Replica.Status status = said.status();
    if (row.getBoolean("stopped")) {
      status = Replica.Status.STOPPED;
    } else if (row.getLong("silence") > MAX_SILENCE.toMillis()) {
      status = Replica.Status.SILENT;
    }
    return said.seen(Instant.ofEpochMilli(row.getLong("seen_at")), status);
  }

  boolean isRunning(String id) {
    return database.exists(
        "SELECT 1 FROM replicas WHERE id = ? AND NOT stopped AND seen_at > " + NOW + " - ?",
        id,
        MAX_SILENCE.toMillis());
  }

  void add(String id) {
    database.update("INSERT INTO replicas (id, seen_at) VALUES (?, " + NOW + ")", id);
  }

  void report(String id, Replica report) {
    database.update(
        "UPDATE replicas SET seen_at = " + NOW + ", report = ? WHERE id = ?",
        JsonMapper.shared().writeValueAsString(report),
        id);
  }

  /** For the earlier start of a replica that has started again. */
  void unlist(String id) {
    database.update("UPDATE replicas SET report = NULL WHERE id = ?", id);
  }

  void stopped(String id) {
    database.update("UPDATE replicas SET stopped = TRUE WHERE id = ?", id);
  }
}
