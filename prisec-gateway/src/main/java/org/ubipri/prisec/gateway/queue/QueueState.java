package org.ubipri.prisec.gateway.queue;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.database.Columns;
import org.ubipri.prisec.gateway.database.Database;

/**
 * How one route's queue stands.
 *
 * @param bytes what its messages count for, those that are set aside included
 * @param maxBytes null if the settings give the route no queue any more, so that nothing delivers
 * @param oldest when the message arrived that has waited longest
 * @param problem why the last try to deliver failed, if it did and messages still wait
 */
public record QueueState(
    String route,
    long waiting,
    long setAside,
    long bytes,
    @Nullable Long maxBytes,
    @Nullable Instant oldest,
    @Nullable String problem) {

  /** Those that hold a message, without their bounds. */
  static List<QueueState> all(Database database) {
    return database.list(
        """
        SELECT route, waiting, aside, bytes, CASE WHEN waiting > 0 THEN problem END AS problem,
          (SELECT received_at FROM queue WHERE route = r.route AND aside_at = 0 ORDER BY expires_at LIMIT 1) AS oldest
        FROM queue_routes r WHERE bytes > 0
        """,
        (row, n) ->
            new QueueState(
                row.getString("route"),
                row.getLong("waiting"),
                row.getLong("aside"),
                row.getLong("bytes"),
                null,
                Columns.instant(row, "oldest"),
                row.getString("problem")));
  }

  static QueueState empty(String route) {
    return new QueueState(route, 0, 0, 0, null, null, null);
  }

  QueueState within(long bound) {
    return new QueueState(route, waiting, setAside, bytes, bound, oldest, problem);
  }
}
