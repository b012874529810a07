package org.ubipri.prisec.gateway.database;

import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.springframework.jdbc.core.JdbcTemplate;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.text.Text;

/** One gateway's file. Several processes may use it at once, and every commit is durable. */
public record Sqlite(Path file) implements Engine {
  private static final int MAX_CONNECTIONS = 64;
  private static final int CHECKPOINT_PAGES = 4000;

  /** As a URI, since the driver would take a question mark in a path for its options. */
  public String url() {
    return "jdbc:sqlite:" + file.toUri();
  }

  @Override
  public String name() {
    return file.toString();
  }

  @Override
  public String dialect() {
    return "sqlite";
  }

  @Override
  public int schemaVersion() {
    return 14;
  }

  @Override
  public void configure(HikariDataSource pool, JdbcTemplate jdbc) {
    SQLiteConfig config = new SQLiteConfig();
    config.setBusyTimeout((int) LOCK_PATIENCE.toMillis());
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    config.enforceForeignKeys(true);
    // A busy queue writes the same pages again and again, and a checkpoint copies each only once.
    config.setWalAutocheckpoint(CHECKPOINT_PAGES);
    // The driver would run a second query after each insert.
    config.setGetGeneratedKeys(false);
    // Otherwise a secret under a retired key would linger in free pages.
    config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
    SQLiteDataSource source = new SQLiteDataSource(config);
    source.setUrl(url());
    pool.setDataSource(source);
    pool.setMaximumPoolSize(MAX_CONNECTIONS);
  }

  /** SQLite's waiters only poll, so one that writes all the time would starve the others. */
  @Override
  public int maxWriters() {
    return 1;
  }

  @Override
  public boolean writesSideBySide() {
    return false;
  }

  @Override
  public void dropOldPages(JdbcTemplate jdbc) {
    jdbc.execute("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  /** SQLite goes on writing to a file that has been deleted, or has another in its place. */
  @Override
  public Runnable guardOfFile() {
    Object identity = identity();
    return () -> {
      if (!identity().equals(identity)) {
        throw new UnavailableException(
            Text.printable(
                "The database %s has been deleted or replaced, so nothing can be stored. Stop the gateway, and restore a backup."
                    .formatted(file)));
      }
    };
  }

  private Object identity() {
    try {
      Object key = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
      return Objects.requireNonNullElse(key, file);
    } catch (IOException e) {
      return e;
    }
  }

  @Override
  public boolean hasTables(JdbcTemplate jdbc) {
    return Files.exists(file)
        && !jdbc.queryForList("SELECT 1 FROM sqlite_master WHERE name = 'flyway_schema_history'")
            .isEmpty();
  }

  @Override
  @SuppressWarnings("try") // The lock is only held.
  public void setUp(JdbcTemplate jdbc, Runnable migration) {
    try (SetupLock lock = SetupLock.beside(file)) {
      if (!Files.exists(file)) {
        // SQLite gives its other files the permissions of this one.
        PrivateFiles.create(file, new byte[0]);
      }
      jdbc.execute("PRAGMA journal_mode = WAL");
      migration.run();
    }
  }
}
