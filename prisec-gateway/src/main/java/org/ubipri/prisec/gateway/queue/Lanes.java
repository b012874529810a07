package org.ubipri.prisec.gateway.queue;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.ubipri.prisec.gateway.database.Database;

/**
 * Hands out one route's lanes. Whoever takes a lane puts its due time off, which keeps every other
 * courier away until it gives the lane back or must have died.
 */
record Lanes(Database database, String route) {
  /**
   * A lane's oldest message. {@code until} is the lane's due time for as long as the turn is ours.
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Turn(
      Lane lane,
      int failures,
      long until,
      long id,
      boolean isExpired,
      String sealedUnder,
      byte[] content) {}

  record Ended(Turn turn, Outcome outcome) {}

  boolean anyDue() {
    return database.exists(
        "SELECT 1 FROM queue_lanes WHERE route = ? AND due_at <= ?", route, database.now());
  }

  /** Takes the lanes that have been due for longest. Call it inside a write, as the next. */
  List<Turn> take(int most, Duration term, long now) {
    List<Turn> turns = new ArrayList<>();
    List<List<?>> changes = new ArrayList<>();
    long until = now + term.toMillis();
    // Ordered by aside_at, and not filtered by it, so that no planner walks the table by its ids.
    database.forEach(
        """
        SELECT l.device, l.route, l.failures, q.id, q.expires_at, q.sealed_under, q.content
        FROM (SELECT * FROM queue_lanes WHERE route = ? AND due_at <= ? ORDER BY due_at LIMIT ?) l
        LEFT JOIN queue q ON q.cause IS NULL AND q.id =
          (SELECT id FROM queue WHERE device = l.device AND route = l.route ORDER BY aside_at, id LIMIT 1)
        """,
        row -> {
          Lane lane = Lane.read(row);
          String key = row.getString("sealed_under");
          int failures = key == null ? 0 : row.getInt("failures");
          changes.add(Arrays.asList(key == null ? null : until, failures, lane.device(), route));
          if (key != null) {
            turns.add(
                new Turn(
                    lane,
                    failures,
                    until,
                    row.getLong("id"),
                    row.getLong("expires_at") <= now,
                    key,
                    contentOf(row)));
          }
        },
        route,
        now,
        most);
    database.updateEach(
        "UPDATE queue_lanes SET due_at = ?, failures = ? WHERE device = ? AND route = ?",
        changes,
        it -> it);
    return turns;
  }

  /** Does no harm if it is done twice, or after another courier has taken a lane over. */
  void giveBack(List<Ended> all, long now) {
    MessageTable messages = new MessageTable(database);
    List<Long> delivered = new ArrayList<>();
    String problem = null;
    for (Ended it : all) {
      switch (it.outcome().kind()) {
        case DELIVERED -> delivered.add(it.turn().id());
        case REFUSED -> messages.setAside(List.of(it.turn().id()), it.outcome().cause(), now);
        case FAILED -> problem = it.outcome().cause();
      }
    }
    messages.remove(delivered, now);
    database.updateEach(
        "UPDATE queue_lanes SET due_at = ?, failures = ? WHERE device = ? AND route = ? AND due_at = ?",
        all,
        it ->
            List.of(
                now + it.outcome().pauseMillis(it.turn().failures()),
                it.outcome().kind() == Outcome.Kind.FAILED ? it.turn().failures() + 1 : 0,
                it.turn().lane().device(),
                route,
                it.turn().until()));
    if (!all.isEmpty()) {
      database.update("UPDATE queue_routes SET problem = ? WHERE route = ?", problem, route);
    }
  }

  /** Frees the lanes that a clock which has been set back would hold up for as long. */
  void undoLeap(long now) {
    long latest = now + 2 * Outcome.LONGEST_RETRY_AFTER.toMillis();
    if (database.exists(
        "SELECT 1 FROM queue_lanes WHERE route = ? AND due_at > ?", route, latest)) {
      database.change(
          () ->
              database.update(
                  "UPDATE queue_lanes SET due_at = ? WHERE route = ? AND due_at > ?",
                  now,
                  route,
                  latest));
    }
  }

  /** SQLite's driver gives null for an empty blob. */
  static byte[] contentOf(ResultSet row) throws SQLException {
    return Objects.requireNonNullElse(row.getBytes("content"), new byte[0]);
  }
}
