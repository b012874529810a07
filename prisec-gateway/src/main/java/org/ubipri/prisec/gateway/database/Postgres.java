package org.ubipri.prisec.gateway.database;

import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.config.PostgresAddress;

/**
 * The database that replicas share.
 *
 * @param maxPause how long this process may hold a transaction open without using it. The server
 *     then ends it, so that a frozen replica cannot keep the others out.
 */
public record Postgres(PostgresAddress address, Duration maxPause) implements Engine {
  public static final Duration REPLICAS_PAUSE = Duration.ofSeconds(5);
  public static final Duration LONG_PAUSE = Duration.ofMinutes(2);

  private static final int MAX_CONNECTIONS = 16;
  private static final int FETCHED_ROWS = 2000;
  private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(3);
  private static final Duration ANSWER_PATIENCE = Duration.ofSeconds(10);
  private static final Duration ROW_PATIENCE = Duration.ofSeconds(8);

  @Override
  public String name() {
    return address.toString();
  }

  @Override
  public String dialect() {
    return "postgresql";
  }

  @Override
  public int schemaVersion() {
    return 14;
  }

  @Override
  public void configure(HikariDataSource pool, JdbcTemplate jdbc) {
    Properties driver = address.driverProperties();
    driver.setProperty("ApplicationName", "prisec");
    driver.setProperty("targetServerType", "primary");
    driver.setProperty("connectTimeout", Long.toString(CONNECT_PATIENCE.toSeconds()));
    driver.setProperty("socketTimeout", Long.toString(ANSWER_PATIENCE.toSeconds()));
    // The server's detail can quote a whole row, with its sealed secret.
    driver.setProperty("logServerErrorDetail", "false");
    pool.setJdbcUrl(address.jdbcUrl());
    pool.setDataSourceProperties(driver);
    pool.setMaximumPoolSize(MAX_CONNECTIONS);
    pool.setConnectionTimeout(CONNECT_PATIENCE.toMillis());
    pool.setValidationTimeout(CONNECT_PATIENCE.toMillis() / 2);
    // Whatever the server's defaults are, a commit waits for the disk and for synchronous standbys.
    pool.setConnectionInitSql(
        """
        SET synchronous_commit = on;
        SET default_transaction_isolation = 'read committed';
        SET client_min_messages = warning;
        SET jit = off;
        SET lock_timeout = %d;
        SET idle_in_transaction_session_timeout = %d
        """
            .formatted(ROW_PATIENCE.toMillis(), maxPause.toMillis()));
    jdbc.setFetchSize(FETCHED_ROWS);
    // A cancelled wait for a standby is reported as a success with a warning.
    jdbc.setIgnoreWarnings(false);
  }

  @Override
  public int maxWriters() {
    return MAX_CONNECTIONS / 2;
  }

  @Override
  public boolean writesSideBySide() {
    return true;
  }

  @Override
  public boolean hasTables(JdbcTemplate jdbc) {
    return !jdbc.queryForList("SELECT 1 WHERE to_regclass('flyway_schema_history') IS NOT NULL")
        .isEmpty();
  }

  /** Flyway takes a lock of its own. */
  @Override
  public void setUp(JdbcTemplate jdbc, Runnable migration) {
    String encoding = jdbc.queryForObject("SHOW server_encoding", String.class);
    if (!"UTF8".equals(encoding)) {
      throw new UnavailableException(
          "The database %s has the encoding %s, which cannot hold every name. Create it with UTF8."
              .formatted(name(), encoding));
    }
    migration.run();
  }

  @Override
  public void beginRead(JdbcTemplate jdbc) {
    jdbc.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY");
  }

  @Override
  public void beginWrite(JdbcTemplate jdbc) {
    // The pool sets it back.
    jdbc.execute(
        (ConnectionCallback<Boolean>)
            connection -> {
              connection.setNetworkTimeout(Runnable::run, (int) LONG_PAUSE.toMillis());
              return true;
            });
    jdbc.execute("SET LOCAL lock_timeout = " + LOCK_PATIENCE.toMillis());
  }

  @Override
  public void preferIndexes(JdbcTemplate jdbc) {
    jdbc.execute("SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off");
  }

  @Override
  public long now(JdbcTemplate jdbc) {
    String query = "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint";
    return Objects.requireNonNull(jdbc.queryForObject(query, Long.class));
  }

  @Override
  public void allowPauses(JdbcTemplate jdbc) {
    jdbc.execute("SET LOCAL idle_in_transaction_session_timeout = " + LONG_PAUSE.toMillis());
  }
}
