package org.ubipri.prisec.gateway.database;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.ArgumentPreparedStatementSetter;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.PreparedStatementCallback;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.text.Text;

/** Statements and transactions, on either {@link Engine}. */
public final class Database implements AutoCloseable {
  private static final String MIGRATIONS =
      "classpath:org/ubipri/prisec/gateway/database/migration/";
  private static final int BATCH_ROWS = 1000;

  private final Engine engine;
  private final HikariDataSource pool = new HikariDataSource();
  private final JdbcTemplate jdbc = new JdbcTemplate(pool);
  private final TransactionTemplate transactions =
      new TransactionTemplate(new JdbcTransactionManager(pool));

  /** Writers hold a connection while they wait for the lock, and must leave some for devices. */
  private final Semaphore writers;

  private volatile Runnable guard = () -> {};
  private int formatFound;

  private Database(Engine engine) {
    this.engine = engine;
    this.writers = new Semaphore(engine.maxWriters(), true);
    pool.setMinimumIdle(1);
    engine.configure(pool, jdbc);
  }

  /** Opens it, creating its tables or bringing them up to date if need be. */
  public static Database open(Engine engine) {
    Database database = new Database(engine);
    try {
      // Flyway takes a second to find that it has nothing to do.
      database.formatFound = database.guarded(database::version);
      if (database.formatFound != engine.schemaVersion()) {
        database.guarded(database::migrate);
      }
      database.guard = engine.guardOfFile();
      return database;
    } catch (RuntimeException e) {
      database.close();
      throw e;
    }
  }

  private int version() {
    if (!engine.hasTables(jdbc)) {
      return 0;
    }
    int version =
        (int)
            number("SELECT coalesce(max(CAST(version AS INTEGER)), 0) FROM flyway_schema_history");
    if (version > engine.schemaVersion()) {
      throw new UnavailableException(
          "%s has format %d, from a later PRISEC; this one reads up to %d."
              .formatted(name(), version, engine.schemaVersion()));
    }
    return version;
  }

  private boolean migrate() {
    engine.setUp(
        jdbc,
        () ->
            Flyway.configure(Database.class.getClassLoader())
                .dataSource(pool)
                .locations(MIGRATIONS + engine.dialect(), MIGRATIONS + "common")
                .javaMigrations(new V6__One_spelling())
                .load()
                .migrate());
    return true;
  }

  /** The format that it had when it was opened, or 0 if it was empty. */
  public int formatFound() {
    return formatFound;
  }

  public String name() {
    return engine.name();
  }

  /** Runs queries that see one state of the database. */
  public <T> T read(Supplier<T> queries) {
    return transaction(engine::beginRead, queries);
  }

  /** Makes changes, all or none, with no other writer in between. */
  public <T> T write(Supplier<T> changes) {
    if (TransactionSynchronizationManager.hasResource(pool)) {
      return locked(changes);
    }
    awaitTurn();
    try {
      return locked(changes);
    } finally {
      writers.release();
    }
  }

  private void awaitTurn() {
    try {
      if (writers.tryAcquire(Engine.LOCK_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new UnavailableException("Too many changes wait for the database " + name() + ".");
  }

  private <T> T locked(Supplier<T> changes) {
    return transaction(
        engine::beginWrite,
        () -> {
          // First, because SQLite cannot wait for the lock once a transaction has read.
          update("UPDATE state SET revision = revision + 1");
          return changes.get();
        });
  }

  public void change(Runnable changes) {
    write(done(changes));
  }

  /**
   * Writes what no gateway keeps in memory. Replicas do so side by side, without the write lock.
   */
  public void record(Runnable changes) {
    if (engine.writesSideBySide()) {
      transaction(engine::beginWrite, done(changes));
    } else {
      change(changes);
    }
  }

  /**
   * Runs once the current transaction has committed. If it throws, so does the transaction's call.
   * Equal actions run once.
   */
  public void afterCommit(Runnable action) {
    TransactionSynchronizationManager.registerSynchronization(new AfterCommit(action));
  }

  private record AfterCommit(Runnable action) implements TransactionSynchronization {
    @Override
    public void afterCommit() {
      action.run();
    }
  }

  /** Call it once values have been overwritten that must not stay on the disk. */
  public void dropOldPages() {
    guarded(done(() -> engine.dropOldPages(jdbc)));
  }

  /** Call it in a transaction that computes for seconds between its statements. */
  public void allowPauses() {
    engine.allowPauses(jdbc);
  }

  /** Call it in a transaction on tables that can grow faster than their statistics are renewed. */
  public void preferIndexes() {
    engine.preferIndexes(jdbc);
  }

  /** Milliseconds since 1970, by a clock that is the same for every replica. */
  public long now() {
    return guarded(() -> engine.now(jdbc));
  }

  private <T> T transaction(Consumer<JdbcTemplate> begin, Supplier<T> work) {
    return guarded(
        () ->
            Objects.requireNonNull(
                transactions.execute(
                    status -> {
                      if (status.isNewTransaction()) {
                        begin.accept(jdbc);
                      }
                      return work.get();
                    })));
  }

  static Supplier<Boolean> done(Runnable work) {
    return () -> {
      work.run();
      return true;
    };
  }

  /** Runs a statement that may or may not give rows, such as a pragma. */
  public void execute(String statement, Object... values) {
    prepared(
        statement,
        prepared -> {
          new ArgumentPreparedStatementSetter(values).setValues(prepared);
          return prepared.execute();
        });
  }

  public int update(String statement, @Nullable Object... values) {
    return guarded(() -> jdbc.update(statement, storable(values)));
  }

  /** Returns how many of the items are known to have changed a row. */
  public <T> long updateEach(String statement, Collection<T> items, Function<T, List<?>> values) {
    LongAdder changed = new LongAdder();
    updateEach(statement, items, values, rows -> changed.add(rows > 0 ? 1 : 0));
    return changed.sum();
  }

  /** Tells {@code counts} how many rows each item has changed, in their order. */
  public <T> void updateEach(
      String statement, Collection<T> items, Function<T, List<?>> values, IntConsumer counts) {
    if (items.isEmpty()) {
      return;
    }
    prepared(
        statement,
        prepared -> {
          int rows = 0;
          for (T item : items) {
            int index = 1;
            for (Object value : storable(values.apply(item).toArray())) {
              prepared.setObject(index++, value);
            }
            prepared.addBatch();
            if (++rows % BATCH_ROWS == 0 || rows == items.size()) {
              IntStream.of(prepared.executeBatch()).forEach(counts);
            }
          }
          return true;
        });
  }

  private void prepared(String statement, PreparedStatementCallback<Boolean> work) {
    guarded(() -> jdbc.execute(statement, work));
  }

  public <T> List<T> list(String query, RowMapper<T> mapper, @Nullable Object... values) {
    return guarded(() -> jdbc.query(query, mapper, storable(values)));
  }

  /** Runs a query for a few keys at a time, whose marks stand for its {@code %s}. */
  public <T> List<T> listAmong(String query, RowMapper<T> mapper, Collection<String> keys) {
    List<String> all = List.copyOf(keys);
    List<T> found = new ArrayList<>();
    for (int start = 0; start < all.size(); start += BATCH_ROWS) {
      List<String> part = all.subList(start, Math.min(start + BATCH_ROWS, all.size()));
      found.addAll(list(query.formatted(marks(part.size())), mapper, part.toArray()));
    }
    return found;
  }

  public static String marks(int count) {
    return String.join(", ", Collections.nCopies(count, "?"));
  }

  public <T> Optional<T> first(String query, RowMapper<T> mapper, @Nullable Object... values) {
    return list(query, mapper, values).stream().findFirst();
  }

  /** Whether a query has any row. */
  public boolean exists(String query, @Nullable Object... values) {
    return first(query + " LIMIT 1", (row, n) -> true, values).isPresent();
  }

  public void forEach(String query, RowCallbackHandler action, @Nullable Object... values) {
    guarded(done(() -> jdbc.query(query, action, storable(values))));
  }

  public long number(String query, @Nullable Object... values) {
    return first(query, (row, n) -> row.getLong(1), values).orElseThrow();
  }

  /** PostgreSQL's text cannot hold U+0000, so looking for a name with one would be an error. */
  private static @Nullable Object[] storable(@Nullable Object[] values) {
    @Nullable Object[] copy = values.clone();
    for (int i = 0; i < copy.length; i++) {
      if (copy[i] instanceof String text) {
        copy[i] = text.replace('\0', '\uFFFD');
      }
    }
    return copy;
  }

  /** Fails with only the driver's words, since Spring's would repeat the statement. */
  private <T> T guarded(Supplier<T> work) {
    guard.run();
    try {
      return work.get();
    } catch (DataAccessException
        | TransactionException
        | FlywayException
        | HikariPool.PoolInitializationException e) {
      String cause = NestedExceptionUtils.getMostSpecificCause(e).getMessage();
      throw new UnavailableException(
          Text.printable("The database " + name() + " failed: " + cause), e);
    }
  }

  @Override
  public void close() {
    pool.close();
  }
}
