package org.ubipri.prisec.gateway.activity;

import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.ubipri.prisec.gateway.database.Columns;
import org.ubipri.prisec.gateway.database.Database;

/** What was last heard from each device. */
public record ActivityTable(Database database) {

  public Activity of(String device) {
    return database
        .first(
            "SELECT * FROM activity WHERE device = ?",
            (row, n) ->
                new Activity(
                    Columns.instant(row, "seen_at"),
                    row.getString("address"),
                    row.getString("cipher"),
                    Columns.instant(row, "problem_at"),
                    row.getString("problem"),
                    row.getString("problem_detail"),
                    Columns.instant(row, "rotation_due_at")),
            device)
        .orElse(Activity.NONE);
  }

  /** The last verified request of each device that has sent one. */
  public Map<String, Instant> lastSeen(Collection<String> devices) {
    return database
        .listAmong(
            "SELECT device, seen_at FROM activity WHERE seen_at IS NOT NULL AND device IN (%s)",
            (row, n) -> Map.entry(row.getString(1), Instant.ofEpochMilli(row.getLong(2))), devices)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Keeps the stored value wherever the news has none, and skips devices that are gone. */
  public void merge(Map<String, Activity> news) {
    database.updateEach(
        """
        INSERT INTO activity
          (device, seen_at, address, cipher, problem_at, problem, problem_detail, rotation_due_at)
        SELECT id, ?, ?, ?, ?, ?, ?, ? FROM devices WHERE id = ?
        ON CONFLICT (device) DO UPDATE SET
          seen_at = coalesce(excluded.seen_at, activity.seen_at),
          address = coalesce(excluded.address, activity.address),
          cipher = coalesce(excluded.cipher, activity.cipher),
          problem_at = coalesce(excluded.problem_at, activity.problem_at),
          problem = coalesce(excluded.problem, activity.problem),
          problem_detail = coalesce(excluded.problem_detail, activity.problem_detail),
          rotation_due_at = coalesce(excluded.rotation_due_at, activity.rotation_due_at)
        """,
        // In one order, so that two replicas cannot deadlock.
        new TreeMap<>(news).entrySet(),
        entry -> {
          Activity it = entry.getValue();
          return Arrays.asList(
              Columns.millis(it.seenAt()),
              it.address(),
              it.cipher(),
              Columns.millis(it.problemAt()),
              it.problem(),
              it.problemDetail(),
              Columns.millis(it.rotationDueAt()),
              entry.getKey());
        });
  }
}
