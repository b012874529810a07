package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.context.TenureStore.Ended;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.backup.DatabaseRecovery;
import org.ubipri.prisec.gateway.replicas.Deployment;
import org.ubipri.prisec.gateway.replicas.ReplicaSet;

/** What one replica may conclude about when another ran. */
class TenuresTest extends FleetCase {
  private static final Duration TERM = Duration.ofMinutes(10);
  private static final int UNKNOWN = 404;

  private String database;

  @BeforeEach
  void start() throws IOException {
    database = TestDatabase.server().newDatabase();
    startTwo(TestDatabase.settings(database));
  }

  @Test
  void aPromiseThatHasRunOutIsRenewedUnlessAnotherReplicaHasReliedOnIt() {
    done(a.tenures().begin(-1, TERM));
    assertThat(b.endOf(-1)).isEmpty();
    pass(Duration.ofHours(1));
    assertThat(done(a.tenures().extend(-1, TERM))).isTrue();
    assertThat(b.endOf(-1)).isEmpty();

    pass(Duration.ofHours(1));

    assertEnded(b.endOf(-1), Duration.ofHours(1).minus(TERM));
    assertThat(done(a.tenures().extend(-1, TERM))).isFalse();
    assertEnded(b.endOf(-1), Duration.ofHours(1).minus(TERM));
  }

  @Test
  void ofAnExtensionAndALookUpAtOnceOnlyOneWins() {
    for (int tenure = 0; tenure < 100; tenure++) {
      done(a.tenures().begin(tenure, Duration.ZERO));
      CompletionStage<Optional<Ended>> end = b.tenures().endOf(tenure);
      if (tenure % 2 == 0) {
        a.store.devices().count();
      }

      assertThat(done(a.tenures().extend(tenure, TERM))).isEqualTo(done(end).isEmpty());
    }
  }

  @Test
  void aCleanStopEndsItAtOnceAndTheLastHandoverHolds() {
    var unused = a.tenures().begin(1, TERM);
    unused = a.tenures().end(1, new byte[] {1});
    CompletionStage<Boolean> late = a.tenures().extend(1, TERM);
    unused = a.tenures().end(1, new byte[] {2, 3});

    a.memory.close();

    assertThat(done(late)).isFalse();
    assertEnded(b.endOf(1), Duration.ZERO);
    assertThat(b.endOf(1).orElseThrow().handover()).containsExactly(2, 3);
  }

  @Test
  void anIdIsTakenOnceAndAnUnknownOneIsNotExtended() {
    done(a.tenures().begin(1, TERM));

    assertThatThrownBy(() -> done(b.tenures().begin(1, TERM)))
        .hasCauseInstanceOf(UnavailableException.class);
    assertThat(done(a.tenures().extend(UNKNOWN, TERM))).isFalse();
  }

  @Test
  void anUnknownTenureEndedATermAfterTheFirstBeganOrADayAgo() {
    assertThat(b.endOf(UNKNOWN)).isEmpty();
    done(a.tenures().begin(1, TERM));
    assertThat(b.endOf(UNKNOWN)).isEmpty();
    String before = sql("SELECT (SELECT sum(commits) FROM replicas), count(*) FROM tenures");

    pass(Duration.ofHours(1));
    assertEnded(b.endOf(UNKNOWN), Duration.ofHours(1).minus(TERM));
    pass(Duration.ofDays(7));
    assertEnded(b.endOf(UNKNOWN), Duration.ofDays(1));

    assertThat(sql("SELECT (SELECT sum(commits) FROM replicas), count(*) FROM tenures"))
        .isEqualTo(before);
  }

  @Test
  void onlyWhatEndedOverADayAgoIsPruned() {
    IntStream.rangeClosed(1, 4).forEach(tenure -> done(a.tenures().begin(tenure, TERM)));
    done(a.tenures().end(1, new byte[] {1}));
    pass(Duration.ofHours(2));
    done(a.tenures().extend(3, TERM));
    pass(Duration.ofHours(23));
    done(a.tenures().extend(4, TERM));

    ((ReplicaSet) b.store.deployment()).tenures().prune();

    assertThat(sql("SELECT id FROM tenures ORDER BY id").lines()).containsExactly("3", "4");
    assertThat(done(a.tenures().extend(2, TERM))).isFalse();
    assertEnded(b.endOf(2), Duration.ofDays(1));
  }

  @Test
  void lookUpsThatWaitDoNotHoldUpAPromise() throws Exception {
    done(a.tenures().begin(1, TERM));
    done(b.tenures().begin(2, TERM));
    try (Connection other = TestDatabase.holdWriteLock(a.home);
        Statement statement = other.createStatement()) {
      CompletableFuture<Void> release = new CompletableFuture<>();
      statement.execute("LOCK TABLE tenures");
      CompletionStage<?> slow = a.tenures().endOf(2).thenRun(release::join);
      other.rollback();
      IntStream.range(0, 5000).forEach(tenure -> a.tenures().endOf(tenure));

      assertThat(a.tenures().extend(1, TERM)).succeedsWithin(Duration.ofMinutes(1)).isEqualTo(true);
      assertThat(slow).isNotDone();
      assertThat(a.tenures().endOf(2)).isCompletedExceptionally();
      release.complete(null);
    }
  }

  @Test
  void aDatabaseThatWentBackProvesNothingUntilTheOldPromisesAreOver() throws IOException {
    done(a.tenures().begin(1, TERM));
    done(a.tenures().begin(2, TERM));
    pass(Duration.ofHours(1));
    assertThat(b.endOf(2)).isPresent();
    Runnable restore = TestDatabase.server().dump(database);
    done(a.tenures().extend(1, TERM));
    done(a.tenures().begin(3, TERM));

    restore.run();

    IntStream.rangeClosed(1, 3).forEach(tenure -> assertThat(b.endOf(tenure)).isEmpty());
    assertThatThrownBy(() -> done(a.tenures().extend(1, TERM)))
        .hasCauseInstanceOf(UnavailableException.class);

    DatabaseRecovery.run(b.store, "test", Deployment.Means.MARK);
    done(b.start().tenures().begin(4, TERM));

    assertThatThrownBy(() -> done(a.tenures().begin(5, TERM)))
        .hasCauseInstanceOf(UnavailableException.class);
    IntStream.rangeClosed(1, 3).forEach(tenure -> assertThat(b.endOf(tenure)).isEmpty());
    pass(TERM);
    IntStream.rangeClosed(1, 3).forEach(tenure -> assertEnded(b.endOf(tenure), Duration.ZERO));
  }

  /** Never less than it was made to be, and more only by the test's own time. */
  private static void assertEnded(Optional<Ended> end, Duration ago) {
    assertThat(end.orElseThrow().ago()).isBetween(ago, ago.plusMinutes(2));
  }

  private void pass(Duration time) {
    sql(
        "UPDATE tenures SET began = began - %1$s, promised_until = promised_until - %1$s, ended = ended - %1$s"
            .formatted("interval '" + time.toSeconds() + " seconds'"));
  }

  private String sql(String statement) {
    return TestDatabase.server().sql(database, statement);
  }

  private static <T> T done(CompletionStage<T> stage) {
    return stage.toCompletableFuture().join();
  }
}
