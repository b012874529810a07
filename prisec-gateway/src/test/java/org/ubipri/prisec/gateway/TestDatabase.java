package org.ubipri.prisec.gateway;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.PostgresAddress;
import org.ubipri.prisec.testkit.PostgresServer;

/** The database of the tests tagged "store". The slow profile runs them again on PostgreSQL. */
public final class TestDatabase {
  /** For {@code DisabledIf}. */
  public static final String IS_SHARED = "org.ubipri.prisec.gateway.TestDatabase#isShared";

  private static PostgresServer server;

  private TestDatabase() {}

  public static boolean isShared() {
    return "postgresql".equals(System.getProperty("prisec.database"));
  }

  /** The settings that name a new, empty one. */
  public static String settings() {
    return isShared() ? settings(server().newDatabase()) : "";
  }

  static String settings(String database) {
    return PostgresServer.settings(server().address(), database) + "}\n";
  }

  /** Started once for all tests. */
  static synchronized PostgresServer server() {
    if (server == null) {
      server = PostgresServer.started();
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
    }
    return server;
  }

  /** Holds the write lock, as an import does, until the result is closed. */
  public static Connection holdWriteLock(GatewayHome home) throws SQLException {
    PostgresAddress address = ConfigFile.readDatabase(home.config());
    Connection importer =
        address == null
            ? DriverManager.getConnection("jdbc:sqlite:" + home.database().toUri())
            : DriverManager.getConnection(address.jdbcUrl(), address.driverProperties());
    importer.setAutoCommit(false);
    try (Statement statement = importer.createStatement()) {
      statement.execute("UPDATE state SET revision = revision + 1");
    }
    return importer;
  }
}
