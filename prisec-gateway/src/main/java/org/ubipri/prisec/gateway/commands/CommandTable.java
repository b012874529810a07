package org.ubipri.prisec.gateway.commands;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.endings.Ending;
import org.ubipri.prisec.gateway.endings.Endings;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.keys.Vault;

/** The devices' commands. Call the methods that change them inside {@link Database#write}. */
public record CommandTable(Database database, Changes changes, Endings endings, Keys keys) {
  /** No statement changes more, so that the write lock is never held for long. */
  static final int PAGE = 1000;

  /** An id is the time in milliseconds, and then so many bits that count. */
  private static final int COUNTING_BITS = 20;

  /** The year 2109. A clock that leaps further must not use the ids up. */
  private static final long LAST_MILLIS = 1L << 42;

  private static final String NEXT =
      "device = ? AND ended_at IS NULL AND expires_at > ? AND method IS %s NULL ORDER BY id LIMIT 1";
  private static final String OVERDUE = "expires_at <= ?";
  private static final String ABANDONED = "method IS NOT NULL AND delivered_at < ?";

  /** A command that has just ended. */
  record Ended(long id, String device, boolean isRequest) {}

  /** Where a command stands, which can be read without its key. */
  record Progress(boolean isOpen, boolean wasDelivered, boolean hasResult) {
    /** A device may have acted just before its command ended, and the first result stands. */
    boolean takesResult() {
      return !hasResult && (isOpen || wasDelivered);
    }
  }

  public SealedCommands sealed() {
    return new SealedCommands(database, keys);
  }

  /** Returns the first of a run. They follow the clock, so that no restore takes them back. */
  long takeIds(int count, Instant now) {
    long first =
        Math.max(
            database.number("SELECT last_command FROM state") + 1,
            Math.min(now.toEpochMilli(), LAST_MILLIS) << COUNTING_BITS);
    database.update("UPDATE state SET last_command = ?", first + count - 1);
    return first;
  }

  /** Each device's oldest ended commands make way, so that it has no more than {@code kept}. */
  void add(List<StoredCommand> commands, int kept) {
    Vault vault = keys.vault();
    database.updateEach(
        """
        INSERT INTO commands (id, device, sender_key, reply_to, method, content_format, content,
          sealed_under, created_at, expires_at, state)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        commands,
        it ->
            Arrays.asList(
                it.id(),
                it.device(),
                it.key(),
                it.replyTo(),
                it.instruction().method(),
                it.instruction().payload().format(),
                SealedCommands.seal(it, vault),
                vault.sealingKey(),
                it.createdAt().toEpochMilli(),
                it.expiresAt().toEpochMilli(),
                it.state().name()));
    database.updateEach(
        """
        DELETE FROM commands WHERE device = ? AND ended_at IS NOT NULL AND id <= (
          SELECT id FROM commands WHERE device = ? ORDER BY id DESC LIMIT 1 OFFSET ?)
        """,
        commands,
        it -> List.of(it.device(), it.device(), kept));
    announce(commands, StoredCommand::device, it -> it.instruction().method() != null);
  }

  private <T> void announce(List<T> commands, Function<T, String> device, Predicate<T> isRequest) {
    commands.stream()
        .collect(
            Collectors.groupingBy(
                it -> isRequest.test(it) ? Changes.Kind.CALL : Changes.Kind.COMMAND,
                Collectors.mapping(device, Collectors.toSet())))
        .forEach(changes::note);
  }

  Optional<StoredCommand> find(String device, long id) {
    return select("device = ? AND id = ?", device, id).stream().findFirst();
  }

  /** Newest first. */
  List<StoredCommand> page(String device, @Nullable CommandState state, long before, int limit) {
    String shown =
        "CASE WHEN ended_at IS NULL AND expires_at <= %d THEN 'EXPIRED' ELSE state END"
            .formatted(System.currentTimeMillis());
    return select(
        "device = ? AND id < ?"
            + (state == null ? "" : " AND " + shown + " = '" + state.name() + "'")
            + " ORDER BY id DESC LIMIT ?",
        device,
        before,
        limit);
  }

  /** The oldest open one of the device's requests, or of those that it fetches. */
  Optional<StoredCommand> next(String device, boolean isRequest) {
    return select(NEXT.formatted(isRequest ? "NOT" : ""), device, System.currentTimeMillis())
        .stream()
        .findFirst();
  }

  Optional<Long> idOfNextRequest(String device) {
    return database.first(
        "SELECT id FROM commands WHERE " + NEXT.formatted("NOT"),
        (row, n) -> row.getLong(1),
        device,
        System.currentTimeMillis());
  }

  List<StoredCommand> withKey(String key, List<String> devices) {
    return select(
        "sender_key = ? AND device IN (" + Database.marks(devices.size()) + ")",
        Stream.concat(Stream.of(key), devices.stream()).toArray());
  }

  private List<StoredCommand> select(String condition, Object... values) {
    return database
        .list("SELECT * FROM commands WHERE " + condition, SealedCommands::read, values)
        .stream()
        .map(it -> it.open(keys::vaultFor))
        .toList();
  }

  /** Empty unless the device has such a command, of this kind. */
  Optional<Progress> progressOf(String device, long id, boolean isRequest) {
    return database.first(
        """
        SELECT ended_at IS NULL, delivered_at IS NOT NULL, result_sealed_under IS NOT NULL
        FROM commands WHERE id = ? AND device = ? AND method IS %s NULL
        """
            .formatted(isRequest ? "NOT" : ""),
        (row, n) -> new Progress(row.getBoolean(1), row.getBoolean(2), row.getBoolean(3)),
        id,
        device);
  }

  /** Those of the devices that have this many open commands. */
  List<String> withOpen(int count, List<String> devices, Instant now) {
    return database.listAmong(
        "SELECT device FROM commands WHERE device IN (%s) AND ended_at IS NULL AND expires_at > "
            + now.toEpochMilli()
            + " GROUP BY device HAVING count(*) >= "
            + count,
        (row, n) -> row.getString(1),
        devices);
  }

  List<String> devicesWithRequests() {
    return database.list(
        "SELECT DISTINCT device FROM commands WHERE ended_at IS NULL AND method IS NOT NULL",
        (row, n) -> row.getString(1));
  }

  public long countOpen() {
    return database.number("SELECT count(*) FROM commands WHERE ended_at IS NULL");
  }

  /** Returns whether it was still queued, which only one of several replicas is told. */
  boolean markDelivered(StoredCommand command) {
    long now = System.currentTimeMillis();
    boolean isFirst =
        database.update(
                "UPDATE commands SET state = 'DELIVERED', delivered_at = ? WHERE id = ? AND state = 'QUEUED' AND expires_at > ?",
                now,
                command.id(),
                now)
            > 0;
    if (isFirst && command.instruction().method() != null) {
      recordSpent(command.id());
    }
    return isFirst;
  }

  List<Ended> end(long id, CommandState state, @Nullable String reason) {
    return endWhere(state, reason, "id = ?", id);
  }

  List<Ended> expire(long id, Instant now) {
    return endWhere(CommandState.EXPIRED, null, "id = ? AND " + OVERDUE, id, now.toEpochMilli());
  }

  boolean hasOverdue(Instant now) {
    return hasOpen(OVERDUE, now.toEpochMilli());
  }

  List<Ended> expire(Instant now) {
    return endWhere(CommandState.EXPIRED, null, OVERDUE, now.toEpochMilli());
  }

  boolean hasRequestsSentBefore(Instant time) {
    return hasOpen(ABANDONED, time.toEpochMilli());
  }

  List<Ended> failRequestsSentBefore(Instant time, String reason) {
    return endWhere(CommandState.FAILED, reason, ABANDONED, time.toEpochMilli());
  }

  private boolean hasOpen(String condition, long value) {
    return database.exists("SELECT 1 FROM commands WHERE ended_at IS NULL AND " + condition, value);
  }

  /** For a database that has gone back in time. Returns how many of those ids were still open. */
  public long cancelUpTo(long id) {
    String reason = "The database was put back from a copy. The command may have run since.";
    long count = 0;
    while (hasOpen("id <= ?", id)) {
      count += endWhere(CommandState.CANCELLED, reason, "id <= ?", id).size();
    }
    return count;
  }

  /** For the same: the id has been given, whatever the clock says now. */
  public void skipIdsUpTo(long id) {
    database.update("UPDATE state SET last_command = ? WHERE last_command < ?", id, id);
  }

  private List<Ended> endWhere(
      CommandState state, @Nullable String reason, String condition, Object... values) {
    List<@Nullable Object> all = new ArrayList<>();
    Collections.addAll(all, state.name(), reason, System.currentTimeMillis());
    Collections.addAll(all, values);
    List<Ended> ended =
        database.list(
            """
            UPDATE commands SET state = ?, reason = ?, ended_at = ?,
              publish_at = CASE WHEN reply_to IS NOT NULL THEN 0 END
            WHERE id IN (SELECT id FROM commands WHERE ended_at IS NULL AND %s LIMIT %d)
            RETURNING id, device, method IS NOT NULL
            """
                .formatted(condition, PAGE),
            (row, n) -> new Ended(row.getLong(1), row.getString(2), row.getBoolean(3)),
            all.toArray());
    announce(ended, Ended::device, Ended::isRequest);
    ended.stream().mapToLong(Ended::id).max().ifPresent(this::recordSpent);
    return ended;
  }

  /** One entry serves all commands, and shows a start that its database is an earlier copy. */
  private void recordSpent(long id) {
    endings.record(List.of(new Ending(Ending.Kind.COMMANDS, "", id, true)));
  }

  /** For one that has ended, which is then to be published again. */
  void explain(long id, String reason) {
    database.update(
        "UPDATE commands SET reason = ?, publish_at = CASE WHEN reply_to IS NOT NULL THEN 0 END WHERE id = ?",
        reason,
        id);
  }

  boolean hasUnpublished(Instant now) {
    return database.exists("SELECT 1 FROM commands WHERE publish_at <= ?", now.toEpochMilli());
  }

  /** The oldest first. Nobody gets them again before {@code until}. */
  List<Ended> claimUnpublished(int limit, Instant now, Instant until) {
    List<Ended> claimed =
        database.list(
            """
            UPDATE commands SET publish_at = ?
            WHERE id IN (SELECT id FROM commands WHERE publish_at <= ? ORDER BY id LIMIT ?)
            RETURNING id, device, method IS NOT NULL
            """,
            (row, n) -> new Ended(row.getLong(1), row.getString(2), row.getBoolean(3)),
            until.toEpochMilli(),
            now.toEpochMilli(),
            limit);
    return claimed.stream().sorted(Comparator.comparingLong(Ended::id)).toList();
  }

  /** Not one whose result has come since it was claimed. */
  void markPublished(Collection<Long> ids) {
    database.updateEach(
        "UPDATE commands SET publish_at = NULL WHERE id = ? AND publish_at > 0", ids, List::of);
  }

  boolean hasEndedBefore(Instant time) {
    return database.exists("SELECT 1 FROM commands WHERE ended_at < ?", time.toEpochMilli());
  }

  void deleteEndedBefore(Instant time) {
    database.update(
        "DELETE FROM commands WHERE id IN (SELECT id FROM commands WHERE ended_at < ? LIMIT ?)",
        time.toEpochMilli(),
        PAGE);
  }
}
