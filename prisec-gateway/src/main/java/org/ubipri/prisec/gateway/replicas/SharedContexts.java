package org.ubipri.prisec.gateway.replicas;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.gateway.counters.Counters;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.Device;

/**
 * The counters and replay windows of base contexts, which replicas share. Each change is a single
 * statement that commits by itself, so a replica that freezes holds no lock, and no clock is
 * trusted. Rows are locked in the order of their ids, so two replicas cannot deadlock.
 */
public final class SharedContexts implements Counters {
  /** Its answer must fit a socket's buffer, or the server would wait for us before it commits. */
  private static final int MAX_ROWS = 1000;

  private static final String WANTED =
      """
      FROM unnest(?::text[], ?::bigint[], ?::bigint[]) AS wanted (id, secret_since, amount)
      JOIN devices USING (id, secret_since) CROSS JOIN member
      WHERE secret_state <> 'UNSAFE' ORDER BY devices.id
      """;

  /** A recovery raises the device's own column, which is why it counts every time. */
  private static final String RESERVE =
      """
      INSERT INTO contexts AS known (device, secret_since, next_number)
      SELECT devices.id, secret_since, greatest(next_sequence_number, ?) + amount %s
      ON CONFLICT (device, secret_since) DO UPDATE
      SET next_number = greatest(known.next_number + ?, excluded.next_number)
      RETURNING device, next_number
      """
          .formatted(WANTED);

  /**
   * A replica takes a context over with a number above all that were accepted. The holder may then
   * accept the numbers since its takeover in any order, since its own window sees them all. A
   * holder that has no window yet takes the context over from itself.
   */
  private static final String CLAIM =
      """
      INSERT INTO contexts AS known (device, secret_since, next_number, holder, highest)
      SELECT devices.id, secret_since, next_sequence_number, member.id, amount %s
      ON CONFLICT (device, secret_since) DO UPDATE
      SET held_above = CASE WHEN known.holder = excluded.holder AND known.device <> ALL (?::text[])
            THEN known.held_above ELSE known.highest END,
          holder = excluded.holder,
          highest = greatest(known.highest, excluded.highest)
      WHERE known.holder = excluded.holder OR known.highest < excluded.highest
      RETURNING device, held_above
      """
          .formatted(WANTED);

  private static final String SECRET_IS_GONE =
      "NOT EXISTS (SELECT FROM devices WHERE id = device AND devices.secret_since = contexts.secret_since)";

  private final Database database;
  private final Membership membership;
  private volatile long floor;

  public SharedContexts(Database database, Membership membership) {
    this.database = database;
    this.membership = membership;
  }

  @Override
  public void begin() {
    floor = SequenceClock.now();
    membership.join();
  }

  @Override
  public boolean servesEveryDevice() {
    return false;
  }

  /** A copy of this database is told by its lineage. */
  @Override
  public void ensureMark() {}

  /** The fleet's own figure lags by a second or two, so this reads every context. */
  @Override
  public long highWater() {
    return database.number(
        "SELECT greatest(above, raised_to, (SELECT max(next_number) FROM contexts)) FROM fleet");
  }

  /** It does not take the write lock, and so needs no patience. */
  @Override
  public Map<String, Long> reserve(Collection<Device> wanted, int count, Duration patience) {
    membership.requireWritableMark();
    Map<String, Long> ends =
        commit(RESERVE, List.copyOf(wanted), device -> count, List.of(floor), List.of(count));
    ends.values().stream().max(Long::compare).ifPresent(membership::cover);
    ends.replaceAll((device, end) -> end - count);
    return ends;
  }

  /**
   * Records the highest number of each device's verified requests. No id may be there twice.
   *
   * @param withoutWindow devices for which this replica's own earlier claims count too
   * @return for each device, the number above which no other replica has accepted a request; it
   *     leaves out those for which there is none, or whose secret has changed
   */
  public Map<String, Long> claim(Map<Device, Long> highest, Set<String> withoutWindow) {
    return commit(
        CLAIM,
        List.copyOf(highest.keySet()),
        it -> Objects.requireNonNull(highest.get(it)),
        List.of(),
        List.<Object>of((Object) withoutWindow.toArray(String[]::new)));
  }

  /** The statement's other parameters stand {@code before} and {@code after} its wanted rows. */
  private Map<String, Long> commit(
      String statement,
      List<Device> devices,
      ToLongFunction<Device> amount,
      List<Object> before,
      List<Object> after) {
    Map<String, Long> results = new HashMap<>();
    for (int start = 0; start < devices.size(); start += MAX_ROWS) {
      List<Device> part = devices.subList(start, Math.min(start + MAX_ROWS, devices.size()));
      List<Object> values = new ArrayList<>(before);
      values.add(part.stream().map(Device::id).toArray(String[]::new));
      values.add(part.stream().mapToLong(it -> it.credential().since().toEpochMilli()).toArray());
      values.add(part.stream().mapToLong(amount).toArray());
      values.addAll(after);
      results.putAll(membership.commit(statement, values));
    }
    return results;
  }

  /** Copies counters that high to their devices' rows. */
  void noteCountersAbove(long limit) {
    database.update(
        """
        UPDATE devices SET next_sequence_number = next_number FROM contexts
        WHERE device = id AND contexts.secret_since = devices.secret_since AND next_number > ?
        """,
        limit);
  }

  /**
   * Forgets the contexts of secrets that are gone. It waits an hour, since a statement that still
   * saw the secret would start its counter again.
   */
  public void prune() {
    database.record(
        () -> {
          database.update(
              "UPDATE contexts SET ended_at = now() WHERE ended_at IS NULL AND " + SECRET_IS_GONE);
          database.update(
              "DELETE FROM contexts WHERE ended_at < now() - interval '1 hour' AND "
                  + SECRET_IS_GONE);
        });
  }
}
