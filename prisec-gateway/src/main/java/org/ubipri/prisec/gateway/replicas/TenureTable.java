package org.ubipri.prisec.gateway.replicas;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.gateway.database.Database;

/**
 * The tenures of a fleet, as {@link TenureStore} describes them. Each change is a single statement
 * that commits by itself. Look-ups pass the fence of {@link Membership} too, since the promises in
 * a database that has gone back in time may have been renewed since.
 */
public record TenureTable(Database database, Membership membership) {
  private static final String KEPT_FOR = "interval '24 hours'";
  private static final String TERM = "? * interval '1 millisecond'";
  private static final String CHANGED = " RETURNING tenures.id::text, 1";

  private static final String BEGIN =
      "INSERT INTO tenures (id, began, term, promised_until) SELECT ?, now(), %1$s, now() + %1$s FROM member"
              .formatted(TERM)
          + CHANGED;

  private static final String EXTEND =
      "UPDATE tenures SET promised_until = greatest(promised_until, now() + %s) FROM member WHERE tenures.id = ? AND ended IS NULL"
              .formatted(TERM)
          + CHANGED;

  private static final String END =
      "UPDATE tenures SET ended = coalesce(ended, now()), handover = ? FROM member WHERE tenures.id = ?"
          + CHANGED;

  /** It and an extension wait for each other's lock on the row, so only one of them succeeds. */
  private static final String EXPIRE =
      "UPDATE tenures SET ended = promised_until FROM member WHERE tenures.id = ? AND ended IS NULL AND promised_until < now()"
          + CHANGED;

  /**
   * A tenure without a row was pruned, or is from before the table was made or cleared. It had then
   * at most one term left, when the first of those here began. With none here, nothing is known.
   */
  private static final String FIND =
      """
      SELECT ended IS NULL AND promised_until < now() AS overdue, coalesce(handover, '') AS handover,
        floor(1000 * extract(epoch FROM now() - CASE WHEN id IS NOT NULL THEN ended
          ELSE (SELECT min(greatest(began + term, now() - %s)) FROM tenures) END))::bigint AS ago
      FROM member LEFT JOIN tenures ON id = ?
      """
          .formatted(KEPT_FOR);

  private record Found(boolean isOverdue, Optional<TenureStore.Ended> end) {}

  public void begin(int tenure, Duration term) {
    change(BEGIN, tenure, term.toMillis(), term.toMillis());
  }

  public boolean extend(int tenure, Duration term) {
    return change(EXTEND, term.toMillis(), tenure);
  }

  public void end(int tenure, byte[] handover) {
    change(END, handover, tenure);
  }

  /** It writes only when it is the first to find that a promise has run out. */
  public Optional<TenureStore.Ended> endOf(int tenure) {
    Optional<Found> found = find(tenure);
    if (found.filter(Found::isOverdue).isPresent()) {
      change(EXPIRE, tenure);
      found = find(tenure);
    }
    return found.flatMap(Found::end);
  }

  private Optional<Found> find(int tenure) {
    return membership.first(FIND, TenureTable::read, tenure);
  }

  private static Found read(ResultSet row, int number) throws SQLException {
    long ago = row.getLong("ago");
    boolean hasEnded = !row.wasNull() && ago >= 0;
    return new Found(
        row.getBoolean("overdue"),
        hasEnded
            ? Optional.of(new TenureStore.Ended(Duration.ofMillis(ago), row.getBytes("handover")))
            : Optional.empty());
  }

  private boolean change(String statement, Object... values) {
    return !membership.commit(statement, List.of(values)).isEmpty();
  }

  public void prune() {
    database.update(
        "DELETE FROM tenures WHERE coalesce(ended, promised_until) < now() - " + KEPT_FOR);
  }

  /** Unlike a deletion, this waits for a tenure that is just beginning, and removes it too. */
  public static void clear(Database database) {
    database.execute("TRUNCATE tenures");
  }
}
