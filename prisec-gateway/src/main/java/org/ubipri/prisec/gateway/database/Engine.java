package org.ubipri.prisec.gateway.database;

import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import org.springframework.jdbc.core.JdbcTemplate;

/** What differs between the kinds of database. All other SQL runs on both. */
public sealed interface Engine permits Sqlite, Postgres {
  /** Longer than the largest import holds the write lock. */
  Duration LOCK_PATIENCE = Duration.ofMinutes(1);

  /** Names the database in messages, without any password. */
  String name();

  /** The folder of its own migrations. */
  String dialect();

  /** That of its last migration. */
  int schemaVersion();

  void configure(HikariDataSource pool, JdbcTemplate jdbc);

  /** How many writers may wait for the write lock, each on a connection that readers then lack. */
  int maxWriters();

  /** Whether what no gateway keeps in memory can be written without the write lock. */
  boolean writesSideBySide();

  /** Whether the schema's history table exists. */
  boolean hasTables(JdbcTemplate jdbc);

  /** Prepares for a migration and runs it, with no other process doing the same. */
  void setUp(JdbcTemplate jdbc, Runnable migration);

  /** Returns a check that fails once the database is not the one that is there now. */
  default Runnable guardOfFile() {
    return () -> {};
  }

  /** Makes a new transaction see one state throughout. */
  default void beginRead(JdbcTemplate jdbc) {}

  /** Lets a new transaction wait for the write lock. */
  default void beginWrite(JdbcTemplate jdbc) {}

  /** Removes the earlier states of rows, where that is ours to do. */
  default void dropOldPages(JdbcTemplate jdbc) {}

  /** Lets a transaction compute for long between its statements. */
  default void allowPauses(JdbcTemplate jdbc) {}

  /** Keeps a transaction from reading whole tables that were small when they were last counted. */
  default void preferIndexes(JdbcTemplate jdbc) {}

  default long now(JdbcTemplate jdbc) {
    return System.currentTimeMillis();
  }
}
