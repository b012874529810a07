package org.ubipri.prisec.gateway.replicas;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.core.RowMapper;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.audit.AuditTable;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.database.Database;

/**
 * A replica's place in its fleet. It counts its own commits, in the database and in its mark, so it
 * notices a database that has gone back in time. It then stops the whole fleet, since counters and
 * replay windows have gone back too, until {@link FleetRecovery} has run.
 */
public final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final String RECOVER =
      " Run 'prisec gateway recover' on each replica that was running, and then start them again.";

  private static final String IS_MEMBER =
      "id = ? AND commits >= ? AND (SELECT lineage = lineage() AND raised_to = ? FROM fleet)";

  /** The statement changes nothing unless {@code member} has a row. */
  private static final String FENCED =
      """
      WITH member AS (
        UPDATE replicas SET commits = commits + 1 WHERE %s RETURNING id, commits),
      done (name, value) AS (%s)
      SELECT commits, name, value FROM member LEFT JOIN done ON TRUE
      """;

  private static final String REPORT =
      "UPDATE fleet SET above = ? FROM member WHERE above < ? RETURNING fleet.id, above";

  private final Database database;
  private final ReplicaTable replicas;
  private final AuditTable audit;
  private final GatewayHome home;
  private final AtomicLong commits = new AtomicLong();
  private volatile String id = "";
  private volatile long raisedTo;
  private volatile long above;
  private volatile boolean markFailed;
  private volatile @Nullable String expulsion;
  private volatile @Nullable FleetState last;

  Membership(Database database, ReplicaTable replicas, AuditTable audit, GatewayHome home) {
    this.replicas = replicas;
    this.database = database;
    this.audit = audit;
    this.home = home;
  }

  synchronized void join() {
    Optional<FleetMark> mark = FleetMark.read(FleetMark.fileOf(home, FleetState.idOf(database)));
    FleetState state = FleetState.read(database, mark.map(FleetMark::replica).orElse(""));
    if (!state.durable()) {
      throw new UnavailableException(
          "The database " + database.name() + " has fsync off, so a crash could repeat a nonce.");
    }
    if (mark.filter(it -> it.commits() > state.commits() && it.above() > state.raisedTo())
        .isPresent()) {
      throw new UnavailableException(distrust());
    }
    if (!state.isTrusted()) {
      throw new UnavailableException(restored());
    }
    id = UUID.randomUUID().toString();
    raisedTo = state.raisedTo();
    commits.set(0);
    last = state;
    replicas.add(id);
    mark.map(FleetMark::replica).ifPresent(replicas::unlist);
    writeMark(Math.max(state.above(), mark.map(FleetMark::above).orElse(0L)));
  }

  /**
   * Runs a statement that returns names and numbers, if the database is still the one that was
   * joined and has lost none of this replica's commits.
   */
  Map<String, Long> commit(String statement, List<Object> values) {
    requireMember();
    Map<String, Long> results = new HashMap<>();
    List<Long> counts =
        database.list(
            FENCED.formatted(IS_MEMBER, statement),
            (row, n) -> {
              if (row.getString("name") != null) {
                results.put(row.getString("name"), row.getLong("value"));
              }
              return row.getLong("commits");
            },
            afterOwn(values));
    if (counts.isEmpty()) {
      throw new UnavailableException("The database is not the one that this replica joined.");
    }
    commits.accumulateAndGet(counts.get(0), Math::max);
    return results;
  }

  /** Runs a query in which {@code member} has a row only if {@link #commit} would succeed. */
  <T> Optional<T> first(String query, RowMapper<T> mapper, Object... values) {
    return isExpelled()
        ? Optional.empty()
        : database.first(
            "WITH member AS (SELECT FROM replicas WHERE %s) %s".formatted(IS_MEMBER, query),
            mapper,
            afterOwn(List.of(values)));
  }

  private Object[] afterOwn(List<Object> values) {
    return Stream.concat(Stream.of(id, commits.get(), raisedTo), values.stream()).toArray();
  }

  /** Fails while the mark cannot be written, so that no numbers are reserved in vain. */
  void requireWritableMark() {
    if (markFailed) {
      writeMark(above);
    }
  }

  /** Makes sure that the mark is above a reservation, before that is used. */
  void cover(long end) {
    if (end > above) {
      writeMark(end);
    }
  }

  /** Checks the database, and tells the others how this replica is. Call it about once a second. */
  public void beat(Replica report) {
    requireMember();
    long known = commits.get();
    FleetState state = FleetState.read(database, id);
    if (state.raisedTo() > raisedTo) {
      expel("The database has been recovered. Start this replica again.");
    } else if (state.commits() < known) {
      expel(distrust());
    } else if (!state.isTrusted()) {
      followPromotion(state);
    }
    last = state;
    commit(REPORT, List.of(above, above));
    replicas.report(id, report);
    writeMark(state.above());
  }

  /**
   * A dead replica cannot check its commits, so only a standby that they waited for will do. One
   * that was frozen or cut off cannot vouch for it: any copy made since has all of its commits.
   */
  private void followPromotion(FleetState state) {
    FleetState before = Objects.requireNonNull(last);
    if (!before.synchronous()
        || !before.lineage().equals(state.trustedLineage())
        || !state.hasTablesOf(before)
        || state.missedMillis() > ReplicaTable.MAX_SILENCE.toMillis()) {
      expel(restored());
    }
    if (database.update(
            "UPDATE fleet SET lineage = ? WHERE lineage = ?", state.lineage(), before.lineage())
        > 0) {
      database.record(() -> audit.admin(AuditEvent.GATEWAY, null, "Followed a promoted standby"));
    }
  }

  private String distrust() {
    database.update("UPDATE fleet SET lineage = NULL");
    return "The database " + database.name() + " has lost commits of this replica." + RECOVER;
  }

  private String restored() {
    return "The database %s was restored, copied or promoted, and may have lost commits.%s"
        .formatted(database.name(), RECOVER);
  }

  private void expel(String cause) {
    expulsion = cause;
    LOG.error("Every device is refused. {}", cause);
    requireMember();
  }

  /** Fails for good once the database has been found untrustworthy. */
  private void requireMember() {
    String cause = expulsion;
    if (cause != null) {
      throw new UnavailableException(cause);
    }
  }

  String id() {
    return id;
  }

  public boolean isExpelled() {
    return expulsion != null;
  }

  public Optional<String> warning() {
    return Optional.ofNullable(last)
        .filter(state -> state.standbys() > 0 && !state.synchronous())
        .map(
            state ->
                "Commits do not wait for the database's standby, so its promotion would stop the fleet. Name it in synchronous_standby_names.");
  }

  /** Brings the mark up to date, since its count of commits is up to a second old. */
  public void leave() {
    writeMark(above);
    replicas.stopped(id);
  }

  private synchronized void writeMark(long atLeast) {
    long next = Math.max(above, atLeast);
    try {
      new FleetMark(next, id, commits.get())
          .write(FleetMark.fileOf(home, Objects.requireNonNull(last).id()));
    } catch (UnavailableException e) {
      markFailed = true;
      throw e;
    }
    markFailed = false;
    above = next;
  }
}
