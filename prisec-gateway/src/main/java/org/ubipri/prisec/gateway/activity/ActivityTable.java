package org.ubipri.prisec.gateway.activity;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.ubipri.prisec.gateway.database.Columns;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.internal.lazy.Lazy;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Offer;

/** What was last heard from each device. */
public record ActivityTable(Database database) {

  /** An offer, and when it came. */
  record Offered(Offer offer, Instant time) {}

  /** A sequence number under the secret that was made at {@code since}. */
  record Numbered(long since, long number) {
    Numbered orLater(Numbered other) {
      return other.since > since || (other.since == since && other.number > number) ? other : this;
    }
  }

  /** The highest sequence number that is known to have verified under that secret. */
  public Optional<Long> highestNumber(String device, Instant since) {
    return database.first(
        "SELECT highest_number FROM activity WHERE device = ? AND highest_under = ? AND highest_number IS NOT NULL",
        (row, n) -> row.getLong(1),
        device,
        since.toEpochMilli());
  }

  /** For a database that has gone back in time, whose numbers are too low. */
  public void forgetNumbers() {
    database.update("UPDATE activity SET highest_number = NULL WHERE highest_number IS NOT NULL");
  }

  public Activity of(String device) {
    return ofEach(List.of(device)).getOrDefault(device, Activity.NONE);
  }

  /** It leaves out devices of which nothing has been heard. */
  public Map<String, Activity> ofEach(Collection<String> devices) {
    // A fleet makes only a few kinds of offer.
    Map<String, Supplier<Offer>> offers = new HashMap<>();
    return database
        .listAmong(
            "SELECT * FROM activity WHERE device IN (%s)",
            (row, n) -> Map.entry(row.getString("device"), read(row, offers)), devices)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static Activity read(ResultSet row, Map<String, Supplier<Offer>> offers)
      throws SQLException {
    String offer = row.getString("offer");
    String listener = row.getString("listener");
    return new Activity(
        Columns.instant(row, "seen_at"),
        row.getString("address"),
        row.getString("cipher"),
        Columns.instant(row, "problem_at"),
        row.getString("problem"),
        row.getString("problem_detail"),
        Columns.instant(row, "rotation_due_at"),
        Columns.instant(row, "challenged_at"),
        Columns.instant(row, "forward_secret_at"),
        Columns.instant(row, "not_forward_secret_at"),
        offer == null
            ? null
            : offers.computeIfAbsent(offer, json -> new Lazy<>(() -> OfferColumn.read(json))),
        Columns.instant(row, "offered_at"),
        listener.isEmpty() ? null : Environment.parse(listener));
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
  void merge(Map<String, Activity> news, Map<String, Numbered> numbers) {
    database.updateEach(
        """
        INSERT INTO activity
          (device, seen_at, address, cipher, problem_at, problem, problem_detail, rotation_due_at,
           challenged_at, forward_secret_at, not_forward_secret_at, highest_under, highest_number)
        SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? FROM devices WHERE id = ?
        ON CONFLICT (device) DO UPDATE SET
          seen_at = coalesce(excluded.seen_at, activity.seen_at),
          address = coalesce(excluded.address, activity.address),
          cipher = coalesce(excluded.cipher, activity.cipher),
          problem_at = coalesce(excluded.problem_at, activity.problem_at),
          problem = coalesce(excluded.problem, activity.problem),
          problem_detail = coalesce(excluded.problem_detail, activity.problem_detail),
          rotation_due_at = coalesce(excluded.rotation_due_at, activity.rotation_due_at),
          challenged_at = coalesce(excluded.challenged_at, activity.challenged_at),
          forward_secret_at = coalesce(excluded.forward_secret_at, activity.forward_secret_at),
          not_forward_secret_at = coalesce(excluded.not_forward_secret_at, activity.not_forward_secret_at),
          highest_under = CASE WHEN excluded.highest_under > coalesce(activity.highest_under, 0)
            THEN excluded.highest_under ELSE activity.highest_under END,
          highest_number = CASE
            WHEN (excluded.highest_under, excluded.highest_number)
              > (coalesce(activity.highest_under, 0), coalesce(activity.highest_number, -1))
            THEN excluded.highest_number ELSE activity.highest_number END
        """,
        // In one order, so that two replicas cannot deadlock.
        new TreeMap<>(news).entrySet(),
        entry -> {
          Activity it = entry.getValue();
          Numbered highest = numbers.get(entry.getKey());
          return Arrays.asList(
              Columns.millis(it.seenAt()),
              it.address(),
              it.cipher(),
              Columns.millis(it.problemAt()),
              it.problem(),
              it.problemDetail(),
              Columns.millis(it.rotationDueAt()),
              Columns.millis(it.challengedAt()),
              Columns.millis(it.forwardSecretAt()),
              Columns.millis(it.notForwardSecretAt()),
              highest == null ? null : highest.since(),
              highest == null ? null : highest.number(),
              entry.getKey());
        });
  }

  /**
   * Call it after {@link #merge} has made and locked the devices' rows. An offer that is older than
   * one from another replica is dropped.
   */
  void saveOffers(Map<String, Offered> offers) {
    database.updateEach(
        "UPDATE activity SET offer = ?, offered_at = ? WHERE device = ? AND coalesce(offered_at, 0) <= ?",
        offers.entrySet(),
        it -> {
          long time = it.getValue().time().toEpochMilli();
          return List.of(OfferColumn.write(it.getValue().offer()), time, it.getKey(), time);
        });
  }

  /** Like {@link #saveOffers}. An empty value is a listener that is tied to no environment. */
  void saveListeners(Map<String, Optional<Environment>> listeners) {
    database.updateEach(
        "UPDATE activity SET listener = ? WHERE device = ? AND listener <> ?",
        listeners.entrySet(),
        it -> {
          String name = it.getValue().map(Environment::toString).orElse("");
          return List.of(name, it.getKey(), name);
        });
  }
}
