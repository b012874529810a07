package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.config.SettingsFiles;
import org.ubipri.prisec.gateway.config.live.LiveConfig;
import org.ubipri.prisec.gateway.database.Changes;
import org.ubipri.prisec.gateway.keys.KeyRotation;
import org.ubipri.prisec.gateway.replicas.Replica;
import org.ubipri.prisec.gateway.replicas.ReplicaSet;
import org.ubipri.prisec.gateway.store.Store;

/** What replicas share: counters, replay windows, keys and the policy. */
class ReplicasTest extends FleetCase {
  private String database;

  @BeforeEach
  void start() throws IOException {
    database = TestDatabase.server().newDatabase();
    startTwo(TestDatabase.settings(database));
  }

  private void race(Consumer<Node> work) {
    CompletableFuture<Void> other = CompletableFuture.runAsync(() -> work.accept(b));
    work.accept(a);
    other.join();
  }

  @Test
  void racingReplicasNeverReserveOneNumber() {
    race(node -> IntStream.range(0, 20).forEach(round -> use(node)));

    assertThat(used.cardinality()).isEqualTo(2 * 20 * (64 + 128 + 256));
  }

  @Test
  void aReplicaTakesOverOnlyAboveAllThatWasAcceptedAndThenInAnyOrder() {
    assertThat(a.claims(lamp, 10)).isTrue();
    assertThat(a.claims(lamp, 7)).isTrue();

    assertThat(b.claims(lamp, 10)).isFalse();
    assertThat(b.claims(lamp, 8)).isFalse();
    assertThat(b.claims(lamp, 20)).isTrue();
    assertThat(b.claims(lamp, 11)).isTrue();
    assertThat(b.claims(lamp, 10)).isFalse();

    assertThat(a.claims(lamp, 11)).isFalse();
    assertThat(a.claims(lamp, 21)).isTrue();
    assertThat(a.claims(lamp, 20)).isFalse();
    assertThat(a.start().claims(lamp, 21)).as("after a restart").isFalse();
  }

  @Test
  void ofReplicasThatGetTheSameRequestsInAnyOrderAtMostOneAcceptsEach() {
    List<Long> accepted = new CopyOnWriteArrayList<>();

    race(
        node -> {
          Random random = new Random(node == a ? 1 : 2);
          for (long start = 0; start < 400; start += 8) {
            List<Long> burst = new ArrayList<>(LongStream.range(start, start + 8).boxed().toList());
            Collections.shuffle(burst, random);
            burst.stream()
                .map(
                    n ->
                        node.memory
                            .contexts
                            .claim(lamp, n)
                            .thenApply(first -> first && accepted.add(n)))
                .toList()
                .forEach(claim -> claim.toCompletableFuture().join());
          }
        });

    assertThat(accepted).doesNotHaveDuplicates().contains(399L);
  }

  @Test
  void aReplicaThatHasMissedARotationAcceptsNothingUnderTheOldSecret() {
    assertThat(b.claims(lamp, 50)).isTrue();
    Enrolment renewed = new Enrolment("lamp", StoreCase.export(a.store, "lamp"));

    assertThat(b.claims(lamp, 51)).isFalse();

    b.memory.feed.sync();
    ((ReplicaSet) a.store.deployment()).counters().prune();
    assertThat(b.claims(renewed, 0)).isTrue();
    assertThat(sql("SELECT count(*), count(ended_at) FROM contexts")).isEqualTo("2|1");
    sql("UPDATE contexts SET ended_at = ended_at - interval '2 hours'");
    ((ReplicaSet) a.store.deployment()).counters().prune();
    assertThat(sql("SELECT highest FROM contexts")).isEqualTo("0");
  }

  @Test
  void anImportAndTheChangesBehindItHoldUpNoClaimAndNoReservation() throws Exception {
    List<Thread> writers =
        Stream.generate(() -> new Thread(() -> b.store.database().change(() -> {})))
            .limit(20)
            .toList();
    long before = b.store.changes().revision();
    try (Connection importer = TestDatabase.holdWriteLock(a.home)) {
      writers.forEach(Thread::start);
      await()
          .until(
              () -> Integer.parseInt(sql("SELECT count(*) FROM pg_locks WHERE NOT granted")) >= 8);
      assertThat(b.claims(lamp, 1)).isTrue();
      use(b);
      importer.rollback();
    }
    for (Thread writer : writers) {
      writer.join();
    }
    assertThat(b.store.changes().revision()).isEqualTo(before + writers.size());
  }

  @Test
  void theMarkOfAStoppedReplicaHasItsLastCommit() {
    assertThat(a.claims(lamp, 1)).isTrue();
    a.membership().leave();

    sql("UPDATE replicas SET commits = commits - 1 WHERE stopped");

    assertThatThrownBy(a::start).hasMessageContaining("has lost commits");
  }

  @Test
  void aKeySealsOnlyOnceEveryRunningReplicaHasIt() throws IOException {
    b.beat();
    KeyRotation.Result first = a.store.keyRotation().rotate("test");
    assertThat(first.lacking()).containsExactly("b");
    Enrolment door = a.enrol("door");
    b.memory.feed.sync();
    assertThat(b.memory.contexts.find("door")).contains(door);
    Node late = node("late", b);

    b.copyKeysOf(a);
    b.beat();

    assertThat(a.store.keyRotation().rotate("test"))
        .isEqualTo(new KeyRotation.Result(first.key(), List.of()));
    assertThat(b.start().memory.contexts.find("lamp")).contains(lamp);
    assertThatThrownBy(late::start).hasMessageContaining("lacks key " + first.key());
  }

  @Test
  void aRotationThatWasCutShortIsFinishedByAStartOnceEveryReplicaHasTheKey() throws IOException {
    String old = Keyring.load(a.home.keys()).sealingKeyId();
    b.beat();
    a.store.keyRotation().rotate("test");
    a.start();
    assertThatThrownBy(() -> a.store.keyRotation().requireUnused(old))
        .hasMessageContaining("seal with");

    b.copyKeysOf(a);
    b.beat();
    a.start();

    a.store.keyRotation().requireUnused(old);
    assertThat(b.start().memory.contexts.find("lamp")).contains(lamp);
  }

  @Test
  void aReplicaWithoutTheKeysMakesNoneOfItsOwn() throws IOException {
    Node bare = node("bare", null);

    assertThatThrownBy(bare::start).hasMessageContaining("Copy it from another replica");
    assertThat(bare.home.keys()).doesNotExist();
  }

  @Test
  void anEditedPolicyReachesTheOthersButANewReplicasDefaultDoesNot() throws IOException {
    LiveConfig first = new LiveConfig(new SettingsFiles(a.home.config()), a.store.policies());
    LiveConfig second = new LiveConfig(new SettingsFiles(b.home.config()), b.store.policies());
    b.memory.feed.after(Changes.Kind.POLICY, second::followPolicy);

    Files.writeString(a.home.config(), settings + "policy: standards-only");
    first.reload("test");
    Node late = node("late", a);
    LiveConfig third = new LiveConfig(new SettingsFiles(late.home.config()), late.store.policies());
    second.reload("test");
    b.memory.feed.sync();

    assertThat(List.of(first, second, third))
        .allSatisfy(it -> assertThat(it.get().policy().name()).startsWith("standards-only"));
  }

  @Test
  void theListTellsAStoppedReplicaFromASilentOne() {
    a.beat();
    b.beat();
    assertThat(statuses()).containsExactly(Replica.Status.SERVING, Replica.Status.SERVING);

    a.membership().leave();
    sql("UPDATE replicas SET seen_at = seen_at - 60000");

    assertThat(statuses()).containsExactly(Replica.Status.STOPPED, Replica.Status.SILENT);
  }

  @Test
  void aDeadReplicaIsListedUntilItStartsAgainWhoeverHasItsName() throws IOException {
    Node namesake = node("elsewhere/a", a).start();
    a.beat();
    sql("UPDATE replicas SET seen_at = seen_at - 60000");
    namesake.beat();
    assertThat(statuses()).containsExactly(Replica.Status.SERVING, Replica.Status.SILENT);

    a.start().beat();
    namesake.beat();
    assertThat(statuses()).containsExactly(Replica.Status.SERVING, Replica.Status.SERVING);
  }

  @Test
  void aHomeOfAFleetNeverFallsBackToAnEmptySqliteFile() throws IOException {
    Files.writeString(a.home.config(), "");

    assertThatThrownBy(() -> Store.open(a.home)).hasMessageContaining("is PostgreSQL");
  }

  @Test
  void aWrongPasswordIsNamedButNotShown() {
    settings = settings.replace("password: '", "password: 'hunter2");

    assertThatThrownBy(() -> node("c", a))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("password authentication failed")
        .hasMessageNotContaining("hunter2");
  }

  private List<Replica.Status> statuses() {
    return a.store.deployment().replicas().stream().map(Replica::status).toList();
  }

  private String sql(String statement) {
    return TestDatabase.server().sql(database, statement);
  }
}
