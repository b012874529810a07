package org.ubipri.prisec.gateway.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.TestDatabase;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.backup.DatabaseMove;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.database.Database;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.gateway.keys.KeyRotation;
import org.ubipri.prisec.gateway.keys.Vault;
import org.ubipri.prisec.gateway.requests.Sender;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** The queue's tables, with no gateway running, and in time that the tests choose. */
@Tag("store")
class QueueStoreTest {
  private static final String ROUTE = "/r";
  private static final Duration TERM = Duration.ofSeconds(15);
  private static final Outcome DELIVERED = new Outcome(Outcome.Kind.DELIVERED, "", Duration.ZERO);
  private static final Outcome FAILED = new Outcome(Outcome.Kind.FAILED, "Down.", Duration.ZERO);

  private final MessageSeal.Opener opener = new MessageSeal.Opener();

  @TempDir Path folder;
  private GatewayHome home;
  private Store store;
  private Database database;
  private QueueWriter writer;
  private Lanes lanes;
  private GatewayConfig.Queue bounds = GatewayConfig.Queue.DEFAULT;

  /** How far the couriers' time is ahead of the database's. */
  private long ahead;

  @BeforeEach
  void create() throws IOException {
    home = new GatewayHome(folder);
    Files.createDirectories(home.folder());
    Files.writeString(home.config(), TestDatabase.settings());
    open();
    enrol("a");
  }

  private void open() {
    store = Store.open(home);
    database = store.database();
    writer = new QueueWriter(database, store.keys());
    lanes = new Lanes(database, ROUTE);
  }

  @AfterEach
  void close() {
    writer.close();
    store.close();
  }

  private Administration admin() {
    return new Administration(
        store, () -> ConfigFile.parse(home.config(), "echo: true", name -> null));
  }

  private void enrol(String id) {
    admin()
        .devices()
        .add("test", new NewDevice(id, "basic", "private", null, null, null, null, null));
  }

  private Intake.Entrant entrant(String device, String payload, Receipt receipt) {
    Peer peer =
        new Peer(
            device, AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE), Cipher.AES_128_GCM);
    Request request = new Request(Code.POST).setPayload(payload);
    return new Intake.Entrant(
        ROUTE,
        bounds,
        QueuedMessage.of(request, new Sender(peer, null, "key", Instant.now())),
        receipt);
  }

  private Intake.Result put(String device, String payload, Receipt receipt) {
    return writer.store(entrant(device, payload, receipt)).join();
  }

  private void put(String device, String... payloads) {
    Stream.of(payloads)
        .forEach(it -> assertThat(put(device, it, null)).isEqualTo(Intake.Result.STORED));
  }

  private List<Lanes.Turn> take() {
    return database.write(() -> lanes.take(100, TERM, database.now() + ahead));
  }

  private void end(Lanes.Turn turn, Outcome outcome) {
    database.change(
        () -> lanes.giveBack(List.of(new Lanes.Ended(turn, outcome)), database.now() + ahead));
  }

  private String payloadOf(Lanes.Turn turn) {
    byte[] opened =
        opener.open(store.keys().vaultFor(turn.sealedUnder()), turn.lane(), turn.content());
    return QueuedMessage.decode(turn.lane().device(), opened).toRequest().getPayloadString();
  }

  private List<String> drain() {
    List<String> payloads = new ArrayList<>();
    for (List<Lanes.Turn> turns = take(); !turns.isEmpty(); turns = take()) {
      turns.forEach(it -> payloads.add(payloadOf(it)));
      turns.forEach(it -> end(it, DELIVERED));
    }
    return payloads;
  }

  @Test
  void aCopyIsKnownAfterItsFirstHasGoneAndInAFullQueue() {
    for (long number : new long[] {0, 63, 64, 0xffffffffL}) {
      assertThat(put("a", "x", new Receipt(-7, number))).isEqualTo(Intake.Result.STORED);
    }
    assertThat(drain()).hasSize(4);

    assertThat(put("a", "x", new Receipt(-7, 63))).isEqualTo(Intake.Result.COPY);
    assertThat(put("b", "x", new Receipt(-7, 63))).isEqualTo(Intake.Result.STORED);
    assertThat(put("a", "x", new Receipt(8, 63))).isEqualTo(Intake.Result.STORED);
    bounds = new GatewayConfig.Queue(Duration.ofHours(1), 1);
    assertThat(put("a", "x", new Receipt(-7, 0))).isEqualTo(Intake.Result.COPY);
    assertThat(put("a", "x", new Receipt(-7, 1))).isEqualTo(Intake.Result.NO_ROOM);
    assertThat(new Receipts(database).has(new Receipts.Entry("a", new Receipt(-7, 1)))).isFalse();
  }

  @Test
  void soIsOneInTheSameCommit() {
    List<Intake.Entrant> batch =
        List.of(entrant("a", "x", new Receipt(1, 1)), entrant("a", "x", new Receipt(1, 1)));
    database.change(
        () ->
            new Intake(database)
                .store(batch, new MessageSeal(store.keys().vault()), database.now()));

    assertThat(batch)
        .map(Intake.Entrant::result)
        .containsExactly(Intake.Result.STORED, Intake.Result.COPY);
    assertThat(drain()).hasSize(1);
  }

  @Test
  void onlyOldReceiptsArePruned() {
    Receipts receipts = new Receipts(database);
    List<Receipts.Entry> both =
        List.of(
            new Receipts.Entry("a", new Receipt(1, 1)), new Receipts.Entry("a", new Receipt(2, 1)));
    database.change(
        () -> receipts.add(both.subList(0, 1), database.now() - Duration.ofMinutes(61).toMillis()));
    database.change(
        () -> receipts.add(both.subList(1, 2), database.now() - Duration.ofMinutes(59).toMillis()));

    receipts.prune();

    assertThat(both).map(receipts::has).containsExactly(false, true);
  }

  @Test
  void greedyDevicesGetEqualSharesAndLeaveOneForTheOthers() {
    long size = entrant("a", "x", null).size();
    bounds = new GatewayConfig.Queue(Duration.ofHours(1), 40 * size);
    Map<String, Integer> stored = new HashMap<>();
    for (int round = 0; round < 20; round++) {
      for (String device : List.of("a", "b", "c")) {
        stored.merge(device, put(device, "x", null) == Intake.Result.STORED ? 1 : 0, Integer::sum);
      }
    }
    assertThat(stored.values()).containsOnly(10);

    for (int quiet = 0; quiet < 10; quiet++) {
      put("quiet-" + quiet, "x");
    }
    assertThat(put("late", "x", null)).isEqualTo(Intake.Result.NO_ROOM);
    assertThat(drain()).hasSize(40);
  }

  @Test
  void aLaneHasOneCourierUntilThatMustHaveDied() {
    put("a", "1", "2", "3");
    Lanes.Turn stalled = take().get(0);
    put("a", "4");
    put("b", "other");
    List<Lanes.Turn> others = take();
    assertThat(others).map(this::payloadOf).containsExactly("other");
    end(others.get(0), DELIVERED);

    ahead = TERM.toMillis();
    Lanes.Turn again = take().get(0);
    assertThat(payloadOf(again)).isEqualTo("1");
    end(again, DELIVERED);
    Lanes.Turn next = take().get(0);
    end(stalled, DELIVERED);
    assertThat(take()).isEmpty();

    end(next, DELIVERED);
    assertThat(drain()).containsExactly("3", "4");
    assertThat(QueueState.all(database)).isEmpty();
  }

  @Test
  void pausesGrowToHalfAMinuteOrWhatTheServiceAsks() {
    put("a", "x");
    for (long longest : new long[] {500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000}) {
      Lanes.Turn turn = take().get(0);
      database.change(() -> lanes.giveBack(List.of(new Lanes.Ended(turn, FAILED)), 0));
      assertThat(database.number("SELECT due_at FROM queue_lanes")).isBetween(longest / 2, longest);
    }
    assertThat(new Outcome(Outcome.Kind.FAILED, "", Duration.ofSeconds(90)).pauseMillis(0))
        .isEqualTo(90_000);
    assertThat(new Outcome(Outcome.Kind.FAILED, "", Duration.ofDays(9)).pauseMillis(64))
        .isEqualTo(300_000);
  }

  @Test
  void aClockThatIsSetBackHoldsUpNoLane() {
    put("a", "x");
    ahead = -Duration.ofDays(1).toMillis();
    assertThat(take()).isEmpty();

    lanes.undoLeap(database.now() + ahead);

    assertThat(drain()).containsExactly("x");
  }

  @Test
  void theSumsMatchTheMessagesWhateverHappens() {
    Random random = new Random(19);
    Backlog.Choice all = new Backlog.Choice(null, null, null);
    MessageTable messages = new MessageTable(database);
    for (int step = 0; step < 80; step++) {
      switch (random.nextInt(10)) {
        case 0 -> admin().backlog().retry("test", all);
        case 1 -> admin().backlog().drop("test", new Backlog.Choice(null, null, "b"));
        case 2 -> {
          database.change(() -> store.devices().remove("a"));
          assertThat(database.exists("SELECT 1 FROM queue WHERE device = 'a'")).isFalse();
          enrol("a");
        }
        case 3, 4 -> {
          ahead += TERM.toMillis();
          for (Lanes.Turn turn : take()) {
            if (random.nextInt(4) == 0) {
              database.change(() -> messages.setAside(List.of(turn.id()), MessageTable.EXPIRED, 1));
            }
            end(turn, List.of(DELIVERED, FAILED, Outcome.refused("No.")).get(random.nextInt(3)));
          }
        }
        default -> put(random.nextBoolean() ? "a" : "b", "x".repeat(random.nextInt(99)));
      }
      assertThat(
              numbers(
                  "sum(waiting), sum(aside), sum(bytes), (SELECT sum(bytes) FROM queue_lanes) FROM queue_routes"))
          .isEqualTo(
              numbers("count(*) - count(cause), count(cause), sum(size), sum(size) FROM queue"));
    }
  }

  private List<Long> numbers(String query) {
    return database
        .first(
            "SELECT " + query,
            (row, n) -> List.of(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)))
        .orElseThrow();
  }

  @Test
  void aMessageIsSealedToItsDeviceAndRoute() {
    put("a", "the door is open");
    Lanes.Turn turn = take().get(0);
    Vault vault = store.keys().vault();

    assertThat(new String(turn.content(), StandardCharsets.ISO_8859_1)).doesNotContain("door");
    assertThat(payloadOf(turn)).contains("door");
    for (Lane other : List.of(new Lane("b", ROUTE), new Lane("a", "/s"), new Lane("a/", "r"))) {
      assertThatThrownBy(() -> opener.open(vault, other, turn.content()))
          .hasMessageContaining("changed or moved");
    }
    for (int i = 0; i < turn.content().length; i++) {
      byte[] changed = turn.content().clone();
      changed[i] ^= (byte) 0x80;
      for (byte[] damaged : List.of(changed, Arrays.copyOf(turn.content(), i))) {
        assertThatThrownBy(() -> opener.open(vault, turn.lane(), damaged))
            .isInstanceOf(UnavailableException.class);
      }
    }
  }

  @Test
  void aRotationLeavesNoMessageUnderTheOldKey() {
    put("a", "before", "refused");
    end(take().get(0), Outcome.refused("No."));
    String old = store.keys().vault().sealingKey();
    KeyRotation ofMessages =
        new KeyRotation(
            database, store.audit(), store.keys(), List.of(new SealedMessages(database)));
    if (!TestDatabase.isShared()) {
      assertThatThrownBy(() -> ofMessages.requireUnused(old))
          .hasMessageContaining("2 of the gateway's queued messages");
    }

    String key = store.keyRotation().rotate("test").key();
    put("a", "after");

    assertThat(database.list("SELECT sealed_under FROM queue", (row, n) -> row.getString(1)))
        .containsExactly(key, key, key);
    Keyring.update(home.keys(), KeyChange.retire(old));
    admin().backlog().retry("test", new Backlog.Choice(null, "r", null));
    assertThat(drain()).containsExactly("before", "refused", "after");
  }

  @Test
  @DisabledIf(TestDatabase.IS_SHARED)
  void aRestoreBringsBackWhatWaited() {
    put("a", "1", "2");
    Backups.write(home, folder.resolve("backup.db"), "test");
    drain();
    store.keyRotation().rotate("test");
    close();

    Backups.restore(home, folder.resolve("backup.db"), "test", false);
    open();

    assertThat(drain()).containsExactly("1", "2");
  }

  @Test
  @DisabledIf(TestDatabase.IS_SHARED)
  void aRestoreKeepsWhatWasAcceptedSinceAndSaysWhatItCannot() throws IOException {
    Path backup = folder.resolve("backup.db");
    put("a", "1");
    Backups.write(home, backup, "test");
    put("a", "2", "3");
    List<QueueState> before = QueueState.all(database);
    enrol("newer");
    put("newer", "4");

    assertThat(restore(backup)).isEqualTo(new Salvage.Result(2, 1, false));
    assertThat(QueueState.all(database)).isEqualTo(before);
    assertThat(restore(backup)).isEqualTo(new Salvage.Result(2, 0, false));
    end(take().get(0), DELIVERED);
    end(take().get(0), Outcome.refused("No."));
    assertThat(restore(backup)).isEqualTo(new Salvage.Result(2, 0, false));
    assertThat(drain()).containsExactly("1", "3");
    assertThat(QueueState.all(database).get(0).setAside()).isOne();

    close();
    Files.writeString(home.database(), "damaged");
    assertThat(restore(backup)).isEqualTo(new Salvage.Result(0, 0, true));
    assertThat(drain()).containsExactly("1");
  }

  private Salvage.Result restore(Path backup) {
    close();
    Salvage.Result result = Backups.restore(home, backup, "test", false).messages();
    open();
    return result;
  }

  @Test
  @EnabledIf(TestDatabase.IS_SHARED)
  void aMoveTakesMessagesAndReceiptsAlong() throws IOException {
    close();
    home = new GatewayHome(folder.resolve("on SQLite"));
    Files.createDirectories(home.folder());
    open();
    enrol("a");
    put("a", "1", new Receipt(1, 1));
    put("a", "2");
    end(take().get(0), Outcome.refused("No."));
    List<QueueState> before = QueueState.all(database);
    close();

    Files.writeString(home.config(), TestDatabase.settings());
    DatabaseMove.toPostgres(home, "test");
    open();

    assertThat(QueueState.all(database)).hasSize(1).isEqualTo(before);
    assertThat(put("a", "1", new Receipt(1, 1))).isEqualTo(Intake.Result.COPY);
    put("a", "3");
    assertThat(drain()).containsExactly("2", "3");
  }
}
