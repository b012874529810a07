package org.ubipri.prisec.gateway.replicas;

import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.database.Database;

/**
 * What a fleet's database says of itself, and of one replica.
 *
 * @param trustedLineage null once a replica has found that commits were lost
 * @param commits the replica's, or -1 if it is unknown there
 * @param missedMillis for how long others went on reporting after the replica's last report
 * @param synchronous whether a commit waits for a standby
 */
record FleetState(
    String id,
    @Nullable String trustedLineage,
    String lineage,
    long raisedTo,
    long above,
    long commits,
    boolean synchronous,
    long standbys,
    boolean durable,
    long missedMillis) {

  private static final String QUERY =
      """
      SELECT id, lineage, lineage(), raised_to, above,
        coalesce((SELECT commits FROM replicas WHERE id = ?), -1),
        current_setting('synchronous_standby_names') <> '',
        (SELECT count(*) FROM pg_stat_replication WHERE application_name <> 'pg_basebackup'
          AND NOT EXISTS (SELECT FROM pg_replication_slots WHERE active_pid = pid AND slot_type = 'logical')),
        current_setting('fsync')::boolean,
        (SELECT max(seen_at) - max(seen_at) FILTER (WHERE id = ?) FROM replicas)
      FROM fleet
      """;

  /** The fleet's id alone, which names a replica's mark and so leads to the replica's own id. */
  static String idOf(Database database) {
    return database.first("SELECT id FROM fleet", (row, n) -> row.getString(1)).orElseThrow();
  }

  static FleetState read(Database database, String replica) {
    return database
        .first(
            QUERY,
            (row, n) ->
                new FleetState(
                    row.getString(1),
                    row.getString(2),
                    row.getString(3),
                    row.getLong(4),
                    row.getLong(5),
                    row.getLong(6),
                    row.getBoolean(7),
                    row.getLong(8),
                    row.getBoolean(9),
                    row.getLong(10)),
            replica,
            replica)
        .orElseThrow();
  }

  /** Whether only the timeline can differ, so that no dump or upgrade lies between the two. */
  boolean hasTablesOf(FleetState other) {
    return withoutTimeline().equals(other.withoutTimeline());
  }

  private String withoutTimeline() {
    return lineage.replaceFirst("/[^/]*/", "/");
  }

  boolean isTrusted() {
    return lineage.equals(trustedLineage);
  }
}
