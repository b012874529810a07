package org.ubipri.prisec.gateway.audit;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.database.Database;

/** The audit log. An admin change is written in the transaction that makes it. */
public record AuditTable(Database database) {
  private static final String NOT_ADMIN = "kind <> '" + AuditEvent.Kind.ADMIN + "'";
  private static final String REFUSALS = "kind = '" + AuditEvent.Kind.REFUSAL + "'";
  private static final int DEVICES_THAT_CAN_FILL_IT = 100;

  private record Cut(long lastId, boolean isEnough) {}

  public void admin(String actor, @Nullable String device, String detail) {
    add(List.of(new AuditEvent(0, Instant.now(), AuditEvent.Kind.ADMIN, actor, device, detail)));
  }

  public void add(Collection<AuditEvent> events) {
    database.updateEach(
        "INSERT INTO audit (happened_at, kind, actor, device, detail) VALUES (?, ?, ?, ?, ?)",
        events,
        it ->
            Arrays.asList(
                it.time().toEpochMilli(),
                it.kind().toString(),
                it.actor(),
                it.device(),
                it.detail()));
  }

  /** Events before the one with id {@code before}, newest first. A null filter lets all through. */
  public List<AuditEvent> page(
      @Nullable String device, AuditEvent.@Nullable Kind kind, long before, int limit) {
    StringBuilder query = new StringBuilder("SELECT * FROM audit WHERE id < ?");
    List<Object> values = new ArrayList<>(List.of(before));
    if (device != null) {
      query.append(" AND device = ?");
      values.add(device);
    }
    if (kind != null) {
      query.append(" AND kind = ?");
      values.add(kind.toString());
    }
    values.add(limit);
    return database.list(
        query + " ORDER BY id DESC LIMIT ?",
        (row, n) ->
            new AuditEvent(
                row.getLong("id"),
                Instant.ofEpochMilli(row.getLong("happened_at")),
                AuditEvent.Kind.parse(row.getString("kind")),
                row.getString("actor"),
                row.getString("device"),
                row.getString("detail")),
        values.toArray());
  }

  /**
   * Only age removes an admin change. Of other events, a device that has very many loses its own
   * first, and then refusals go if they are over half, since anyone can cause those.
   */
  public void prune(Instant olderThan, int maxEvents) {
    database.record(
        () -> database.update("DELETE FROM audit WHERE happened_at < ?", olderThan.toEpochMilli()));
    if (database.number(
            "SELECT coalesce((SELECT max(id) FROM audit) - (SELECT min(id) FROM audit), 0)")
        < maxEvents) {
      return;
    }
    if (count(NOT_ADMIN) <= maxEvents) {
      return;
    }
    int share = Math.max(1, maxEvents / DEVICES_THAT_CAN_FILL_IT);
    for (String busy : devicesWithMoreThan(share)) {
      if (trim(maxEvents, share, NOT_ADMIN + " AND device = ?", busy)) {
        return;
      }
    }
    if (!trim(maxEvents, maxEvents / 2, REFUSALS)) {
      trim(maxEvents, maxEvents, NOT_ADMIN);
    }
  }

  private List<String> devicesWithMoreThan(int events) {
    return database.list(
        "SELECT device FROM audit WHERE %s AND device IS NOT NULL GROUP BY device HAVING count(*) > ? ORDER BY count(*) DESC"
            .formatted(NOT_ADMIN),
        (row, n) -> row.getString(1),
        events);
  }

  /**
   * Deletes the oldest events that meet a condition, but for {@code kept}, and returns whether the
   * log then fits. It goes by id, or replicas that prune together would each delete the excess.
   */
  private boolean trim(int maxEvents, int kept, String condition, Object... values) {
    Cut cut = database.read(() -> cutOf(maxEvents, kept, condition, values));
    if (cut.lastId() > 0) {
      String statement = "DELETE FROM audit WHERE " + condition + " AND id <= " + cut.lastId();
      database.record(() -> database.update(statement, values));
    }
    return cut.isEnough();
  }

  private Cut cutOf(int maxEvents, int kept, String condition, Object... values) {
    long excess = count(NOT_ADMIN) - maxEvents;
    long events = Math.min(excess, count(condition, values) - kept);
    String last = "SELECT id FROM audit WHERE " + condition + " ORDER BY id LIMIT 1 OFFSET ";
    return new Cut(events > 0 ? database.number(last + (events - 1), values) : 0, events == excess);
  }

  private long count(String condition, Object... values) {
    return database.number("SELECT count(*) FROM audit WHERE " + condition, values);
  }
}
