package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.backup.Aftermath;
import org.ubipri.prisec.gateway.backup.DatabaseRecovery;
import org.ubipri.prisec.gateway.replicas.Deployment;
import org.ubipri.prisec.testkit.PostgresServer;

/** A fleet's database goes back in time in each way that it can, and no number is used twice. */
class RollbackTest extends FleetCase {
  private PostgresServer server;
  private String database;

  @BeforeEach
  void startServer() {
    server = PostgresServer.started();
    open.push(server);
    database = server.newDatabase();
  }

  private void startOn(String addresses) throws IOException {
    startTwo(PostgresServer.settings(addresses, database) + "}\n");
    use(a);
  }

  @Test
  void aCrashLosesNoCommitEvenIfTheServerWouldCommitLazily() throws IOException {
    server.sql(database, "ALTER DATABASE " + database + " SET synchronous_commit = off");
    startOn(server.address());
    use(b);
    assertThat(a.claims(lamp, 5)).isTrue();

    server.crash();
    server.start();

    reconnect();
    use(a);
    use(b);
    assertThat(b.claims(lamp, 5)).isFalse();
  }

  @Test
  void aRestoredDumpStopsTheFleetEachTimeUntilItIsRecovered() throws IOException {
    startOn(server.address());
    Runnable restore = server.dump(database);

    for (int round = 0; round < 2; round++) {
      use(b);
      restore.run();
      assertStoppedUntilRecovered();
    }
  }

  @Test
  void replicasShareTheClaimsOfAnUnchallengedDeviceUntilADumpLosesThem() throws IOException {
    startOn(server.address());
    StoreCase.skipChallenge(a.store, "lamp", true);
    List.of(a, b).forEach(it -> it.memory.feed.sync());
    Runnable restore = server.dump(database);
    assertThat(a.memory.claimsAsHighest(lamp, 5)).isTrue();
    assertThat(b.memory.claimsAsHighest(lamp, 5)).isFalse();
    assertThat(b.memory.claimsAsHighest(lamp, 6)).isTrue();
    use(b);

    restore.run();
    assertStoppedUntilRecovered();

    assertThat(a.memory.claimsAsHighest(lamp, 6)).isFalse();
  }

  @Test
  void aDiskSnapshotIsFoundOutByTheCommitsThatItLacks() throws IOException {
    startOn(server.address());
    PostgresServer snapshot = server.copy(false);
    open.push(snapshot);
    use(a);
    use(b);

    server.crash();
    snapshot.start();

    assertStoppedUntilRecovered();
  }

  @Test
  void aSnapshotThatIsRestoredWhileTheFleetIsDownIsFoundOutByAMark() throws IOException {
    startOn(server.address());
    PostgresServer snapshot = server.copy(false);
    open.push(snapshot);
    use(b);
    use(a);
    server.crash();
    snapshot.start();
    reconnect();

    assertThatThrownBy(a::start).hasMessageContaining("has lost commits");
    assertThatThrownBy(node("new", a)::start).hasMessageContaining("prisec gateway recover");
  }

  @Test
  void withoutAMarkTheSecretsAreRefused() throws IOException {
    startOn(server.address());
    server.dump(database).run();
    Node fresh = node("new", a);

    assertThatThrownBy(() -> DatabaseRecovery.run(fresh.store, "test", Deployment.Means.MARK))
        .hasMessageContaining("--without-mark");
    DatabaseRecovery.run(fresh.store, "test", Deployment.Means.REFUSAL);

    assertThat(fresh.start().memory.contexts.find("lamp")).isEmpty();
  }

  @Test
  void onNewMachinesTheOperatorsWordKeepsThem() throws IOException {
    startOn(server.address());
    Enrolment door = a.enrol("door");
    server.dump(database).run();
    Node fresh = node("new", a);

    assertThatThrownBy(() -> DatabaseRecovery.run(fresh.store, "test", Deployment.Means.MARK))
        .hasMessageContaining("--old-gateway-is-gone");
    Aftermath aftermath =
        DatabaseRecovery.run(fresh.store, "test", Deployment.Means.TAKEOVER).aftermath();

    // The lamp's counter has been driven ahead of the clock, which so cannot cover it.
    assertThat(aftermath).isEqualTo(new Aftermath(1, 0, true, 0));
    assertThat(fresh.start().memory.contexts.find("door")).contains(door);
    assertThat(fresh.memory.contexts.find("lamp")).isEmpty();
  }

  @Test
  void whatOneReplicaHasEndedAnotherEndsAgain() throws IOException {
    startOn(server.address());
    a.enrol("door");
    Runnable restore = server.dump(database);
    a.store.database().change(() -> a.store.devices().remove("door"));
    Enrolment renewed = new Enrolment("lamp", StoreCase.export(a.store, "lamp"));
    b.store.endings().follow();
    restore.run();

    Aftermath aftermath = DatabaseRecovery.run(b.store, "test", Deployment.Means.MARK).aftermath();

    assertThat(aftermath).isEqualTo(new Aftermath(0, 2, false, 0));
    assertThat(b.store.devices().find("door")).isEmpty();
    assertThat(b.store.devices().find("lamp").orElseThrow().baseContext(b.store.keys().vault()))
        .isNotIn(lamp.credentials(), renewed.credentials());
    assertThat(DatabaseRecovery.run(a.store, "test", Deployment.Means.MARK).aftermath().repeated())
        .isZero();
  }

  @Test
  void aReplicaThatSleptThroughARestoreDoesNotTakeItForAPromotion() throws IOException {
    startWithStandby(true);
    a.beat();
    Runnable restore = server.dump(database);
    use(b);

    restore.run();

    assertThatThrownBy(a::beat).hasMessageContaining("prisec gateway recover");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyASynchronousStandbyIsFollowed(boolean synchronous) throws IOException {
    PostgresServer standby = startWithStandby(synchronous);
    Node frozen = node("frozen", a).start();
    frozen.beat();
    server.sql(database, "UPDATE replicas SET seen_at = seen_at - 60000 WHERE report IS NOT NULL");
    use(b);
    assertThat(a.claims(lamp, 5)).isTrue();
    a.beat();
    assertThat(a.membership().warning().isEmpty()).isEqualTo(synchronous);

    server.crash();
    standby.promote();

    if (synchronous) {
      reconnect();
      await().ignoreExceptions().until(() -> frozen.store.devices().count() == 1);
      assertThatThrownBy(frozen::beat).hasMessageContaining("may have lost commits");
      a.beat();
      b.beat();
      use(a);
      use(b);
      assertThat(b.claims(lamp, 5)).isFalse();
    } else {
      assertStoppedUntilRecovered();
    }
  }

  private PostgresServer startWithStandby(boolean synchronous) throws IOException {
    PostgresServer standby = server.copy(true);
    open.push(standby);
    standby.start();
    if (synchronous) {
      server.sql(database, "ALTER SYSTEM SET synchronous_standby_names = '*'");
      server.sql(database, "SELECT pg_reload_conf()");
    }
    startOn(server.address() + "," + standby.address());
    return standby;
  }

  private void assertStoppedUntilRecovered() {
    reconnect();
    for (Node node : List.of(a, b)) {
      assertThatThrownBy(() -> node.memory.contexts.reserve(lamp, 1024))
          .isInstanceOf(UnavailableException.class);
      assertThatThrownBy(() -> node.claims(lamp, 99))
          .hasCauseInstanceOf(UnavailableException.class);
      assertThatThrownBy(node::beat).hasMessageContaining("prisec gateway recover");
      assertThat(node.memory.feed.isStale()).isTrue();
    }
    assertThatThrownBy(a::start).hasMessageContaining("prisec gateway recover");

    DatabaseRecovery.run(a.store, "test", Deployment.Means.MARK);
    DatabaseRecovery.run(b.store, "test", Deployment.Means.MARK);

    a = restarted(a);
    b = restarted(b);
    use(a);
    use(b);
  }

  private Node restarted(Node old) {
    old.close();
    return assertDoesNotThrow(() -> node(old.home.root().getFileName().toString(), null).start());
  }

  /** Each pool finds out that its connections have died. */
  private void reconnect() {
    for (Node node : List.of(a, b)) {
      await().ignoreExceptions().until(() -> node.store.devices().count() == 1);
    }
  }
}
