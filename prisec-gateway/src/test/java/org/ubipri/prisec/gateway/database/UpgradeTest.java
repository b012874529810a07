package org.ubipri.prisec.gateway.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.ubipri.prisec.gateway.TestDatabase;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import org.ubipri.prisec.gateway.backup.Aftermath;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.PostgresAddress;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.store.Store;

/** Opens what a database could hold in the format of version 0.1. */
@Tag("store")
class UpgradeTest {
  private static final String PLAIN = "Ana Silva";
  private static final String PASTED = "Ana\u00a0Silva";

  private GatewayHome home;
  private JdbcTemplate old;

  @BeforeEach
  void createTheOldTables(@TempDir Path folder) throws IOException {
    home = new GatewayHome(folder);
    Files.createDirectories(home.folder());
    Files.writeString(home.config(), TestDatabase.settings());
    PostgresAddress address = ConfigFile.readDatabase(home.config());
    DriverManagerDataSource source =
        address == null
            ? new DriverManagerDataSource(new Sqlite(home.database()).url())
            : new DriverManagerDataSource(address.jdbcUrl(), address.driverProperties());
    String scripts = "classpath:org/ubipri/prisec/gateway/database/migration/";
    Flyway.configure()
        .dataSource(source)
        .locations(scripts + "common", scripts + (address == null ? "sqlite" : "postgresql"))
        .target("3")
        .load()
        .migrate();
    old = new JdbcTemplate(source);
  }

  @Test
  void spellingsBecomeOneAndIdsStay() {
    device("a\u00a0b", PASTED, "east\u00a0wing,east  wing,\u00a0,1º", "basic", false);
    device("b", PLAIN, "", "basic", false);
    device("c", "\u00a0", "", "basic", false);

    try (Store store = Store.open(home)) {
      assertThat(store.devices().page(PLAIN, "", 9))
          .map(it -> it.id() + it.description().groups())
          .containsExactly("a\u00a0b[east wing, 1º]", "b[]");
      assertThat(store.devices().find("c").orElseThrow().description().owner()).isNull();
      assertThat(changedIn(store, Changes.Kind.DEVICE)).containsOnly("a\u00a0b", "c");
    }
  }

  @Test
  void rolesFollowTheirOwnerAndTheOneThatIsDroppedIsAudited() {
    old.update("INSERT INTO roles VALUES (?, 'private', 'manager', 'normal')", PASTED);
    old.update("INSERT INTO roles VALUES (?, 'public', 'user', 'normal')", PASTED);
    old.update("INSERT INTO roles VALUES (?, 'private', 'student', 'normal')", PLAIN);

    try (Store store = Store.open(home)) {
      assertThat(store.roles().of(PLAIN))
          .map(it -> it.environment() + " " + it.profile())
          .containsExactly("private student", "public user");
      assertThat(store.roles().of(PASTED)).isEmpty();
      assertThat(changedIn(store, Changes.Kind.ROLES)).contains(PLAIN);
      assertThat(store.audit().page(null, AuditEvent.Kind.ADMIN, Long.MAX_VALUE, 9))
          .anyMatch(it -> it.detail().startsWith("Dropped the role manager, normal in private"));
    }
  }

  @Test
  void anOwnersBlockReachesTheDevicesThatItMissedForTheirSpelling() {
    device("blocked", PLAIN, "", "blocked", true);
    device("exempt", PLAIN, "", "guest", false);
    device("missed", PASTED, "", "admin", false);
    device("ruled", PASTED, "", null, false);
    device("stolen", PASTED, "", "blocked", false);

    try (Store store = Store.open(home)) {
      assertThat(levelsIn(store))
          .containsExactly("blocked", "guest", "blocked", "blocked", "blocked");

      Contexts contexts =
          new Contexts(store.database(), store.devices(), store.roles(), store.audit());
      assertThatThrownBy(() -> contexts.unblock("test", Contexts.Target.owner(PLAIN)))
          .hasMessageContaining("No level is known that 'blocked' had");
      store.database().change(() -> store.devices().remove("blocked"));
      contexts.unblock("test", Contexts.Target.owner(PLAIN));
      assertThat(levelsIn(store)).containsExactly("guest", "admin", "rules", "blocked");
    }
  }

  @Test
  void expiriesStillLieAhead() {
    device("assigned", PLAIN, "", "basic", false);
    device("pushed", PLAIN, "", "basic", false);
    old.update("UPDATE devices SET expires_at = 1000");
    old.update(
        "UPDATE devices SET pushed_environment = 'private', pushed_expires_at = 2000 WHERE id = 'pushed'");

    try (Store store = Store.open(home)) {
      store.database().change(() -> store.devices().markExpired(Instant.ofEpochMilli(1999)));

      assertThat(store.devices().page(PLAIN, "", 9))
          .map(it -> it.whereabouts().expired())
          .containsExactly(true, false);
    }
  }

  @Test
  void aCopyFromBeforeTheRecordOfEndingsIsSaidToLackIt() throws IOException {
    Files.createFile(home.endings());

    for (boolean isOld : List.of(true, false)) {
      try (Store store = Store.open(home)) {
        assertThat(Aftermath.settle(store, "test", false).recordMissing()).isEqualTo(isOld);
      }
    }
  }

  private static List<String> changedIn(Store store, Changes.Kind kind) {
    List<Changes.Change> all = new ArrayList<>();
    store.changes().forEachSince(0, all::add);
    return all.stream().filter(it -> it.kind() == kind).map(Changes.Change::name).toList();
  }

  private static List<String> levelsIn(Store store) {
    return store.devices().page(PLAIN, "", 9).stream()
        .map(Device::whereabouts)
        .map(it -> it.assigned().levelName())
        .toList();
  }

  private void device(String id, String owner, String groups, String level, boolean isOwners) {
    old.update(
        """
        INSERT INTO devices (id, owner, group_names, ciphers, level, level_is_owners, environment,
          learnt_trusted, cipher, sender_id, sealed_secret, secret_state, secret_since)
        VALUES (?, ?, ?, '', ?, ?, 'private', FALSE, 'AES-256-GCM', ?, '', 'NOT_EXPORTED', 0)
        """,
        id,
        owner,
        groups,
        level,
        isOwners,
        Integer.toHexString(id.hashCode()));
  }
}
