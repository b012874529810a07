package org.ubipri.prisec.gateway.queue;

import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.ubipri.prisec.gateway.database.Database;

/** Moves stored messages between their states. Call it inside a write. */
record MessageTable(Database database) {
  /** No more ids than this go into one statement. */
  static final int PAGE = 1000;

  static final String EXPIRED = "It was not delivered within its route's max-age.";

  int remove(List<Long> ids, long now) {
    return change(
        "DELETE FROM queue WHERE id IN (%s)",
        List.of(),
        ids,
        now,
        (sums, it) ->
            sums.add(it.lane(), it.isAside() ? 0 : -1, it.isAside() ? -1 : 0, -it.size()));
  }

  int setAside(List<Long> ids, String cause, long now) {
    return change(
        "UPDATE queue SET aside_at = ?, cause = ? WHERE cause IS NULL AND id IN (%s)",
        List.of(Math.max(now, 1), cause), ids, now, (sums, it) -> sums.add(it.lane(), -1, 1, 0));
  }

  /** Each goes back to its old place in its lane. */
  int requeue(List<Long> ids, Duration maxAge, long now) {
    return change(
        "UPDATE queue SET aside_at = 0, cause = NULL, expires_at = ? WHERE cause IS NOT NULL AND id IN (%s)",
        List.of(now + maxAge.toMillis()), ids, now, (sums, it) -> sums.add(it.lane(), 1, -1, 0));
  }

  /** A page of those that have waited too long. */
  List<Long> expired(String route, long now) {
    return database.list(
        "SELECT id FROM queue WHERE route = ? AND aside_at = 0 AND expires_at <= ? ORDER BY expires_at LIMIT ?",
        (row, n) -> row.getLong(1),
        route,
        now,
        PAGE);
  }

  private record Changed(Lane lane, boolean isAside, long size) {}

  /** Counts only the rows that it finds, so a change that is made twice counts once. */
  private int change(
      String statement,
      List<Object> values,
      List<Long> ids,
      long now,
      BiConsumer<Sums, Changed> count) {
    if (ids.isEmpty()) {
      return 0;
    }
    List<Changed> changed =
        database.list(
            statement.formatted(Database.marks(ids.size()))
                + " RETURNING device, route, aside_at, size",
            (row, n) ->
                new Changed(Lane.read(row), row.getLong("aside_at") > 0, row.getLong("size")),
            Stream.concat(values.stream(), ids.stream()).toArray());
    Sums sums = new Sums();
    changed.forEach(it -> count.accept(sums, it));
    sums.write(database, now);
    return changed.size();
  }
}
