package org.ubipri.prisec.gateway.store;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.fleet.AuditEvent;

/** The audit log. An admin change is written in the transaction that makes it. */
public final class AuditTable {
  private static final String NOT_ADMIN = "kind <> '" + AuditEvent.Kind.ADMIN + "'";
  private static final String REFUSALS = "kind = '" + AuditEvent.Kind.REFUSAL + "'";
  private static final int DEVICES_THAT_CAN_FILL_IT = 100;

  private final Database database;

  AuditTable(Database database) {
    this.database = database;
  }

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
    long excess = count(NOT_ADMIN) - maxEvents;
    if (excess <= 0) {
      return;
    }
    int share = Math.max(1, maxEvents / DEVICES_THAT_CAN_FILL_IT);
    for (Map.Entry<String, Long> busy : devicesWithMoreThan(share)) {
      excess -=
          deleteOldest(
              Math.min(excess, busy.getValue() - share),
              NOT_ADMIN + " AND device = ?",
              busy.getKey());
    }
    excess -= deleteOldest(Math.min(excess, count(REFUSALS) - maxEvents / 2), REFUSALS);
    deleteOldest(excess, NOT_ADMIN);
  }

  private List<Map.Entry<String, Long>> devicesWithMoreThan(int events) {
    return database.list(
        "SELECT device, count(*) FROM audit WHERE %s AND device IS NOT NULL GROUP BY device HAVING count(*) > ? ORDER BY 2 DESC"
            .formatted(NOT_ADMIN),
        (row, n) -> Map.entry(row.getString(1), row.getLong(2)),
        events);
  }

  private long count(String condition) {
    return database.number("SELECT count(*) FROM audit WHERE " + condition);
  }

  private long deleteOldest(long count, String condition, Object... values) {
    if (count <= 0) {
      return 0;
    }
    database.record(
        () ->
            database.update(
                "DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE "
                    + condition
                    + " ORDER BY id LIMIT "
                    + count
                    + ")",
                values));
    return count;
  }
}
