package org.ubipri.prisec.gateway.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.TestDatabase;
import org.ubipri.prisec.gateway.backup.Aftermath;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.backup.DatabaseRecovery;
import org.ubipri.prisec.gateway.common.ConflictException;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.gateway.devices.sheet.DeviceSheet;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.gateway.store.Store;

/** The commands in a store, with no gateway running. */
@Tag("store")
class CommandsTest {
  private static final String SQLITE_ONLY = "PostgreSQL is put back by its own tools";
  private static final String UNLOCK = "unlock with code 4711";
  private static final String OPENED = "opened for badge 0815";
  private static final Duration HOUR = Duration.ofHours(1);

  @TempDir Path folder;
  private GatewayHome home;
  private Store store;
  private Administration admin;
  private Commands commands;

  @BeforeEach
  void enrolTwo() throws IOException {
    home = new GatewayHome(folder);
    Files.writeString(home.config(), TestDatabase.settings());
    open();
    enrol("door");
    enrol("lamp");
  }

  private void open() {
    store = Store.open(home);
    admin =
        new Administration(
            store, () -> ConfigFile.parse(home.config(), ConfigFile.template(), name -> null));
    commands = admin.commands();
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void payloadPathAndResultAreSealedToTheirCommand() throws IOException {
    StoredCommand door =
        send("door", Instruction.of("put", "/lock?pin=271828", text(UNLOCK)), null);
    store
        .database()
        .change(
            () -> commands.settle("door", door.id(), true, new DeviceResult("2.04", text(OPENED))));
    StoredCommand lamp = send("lamp");

    assertThat(CommandView.of(reread(door)))
        .extracting(
            CommandView::method, CommandView::path, CommandView::payload, CommandView::result)
        .containsExactly("PUT", "/lock?pin=271828", UNLOCK, OPENED);
    List<String> stored =
        new ArrayList<>(
            store
                .database()
                .list(
                    "SELECT content FROM commands UNION ALL SELECT result FROM commands WHERE result IS NOT NULL",
                    (row, n) -> new String(row.getBytes(1), UTF_8)));
    stored.add(admin.events(null, null, 99).toString());
    try (Stream<Path> files = Files.list(home.folder())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        stored.add(new String(Files.readAllBytes(file), UTF_8));
      }
    }
    assertThat(stored)
        .allSatisfy(it -> assertThat(it).doesNotContain(UNLOCK, OPENED, "pin=271828"));

    store
        .database()
        .update("UPDATE commands SET expires_at = expires_at + 1 WHERE device = 'door'");
    store.database().update("UPDATE commands SET device = 'door'");
    for (StoredCommand changed : List.of(door, lamp)) {
      CommandView shown = CommandView.of(commands.get("door", StoredCommand.hex(changed.id())));
      assertThat(shown.reason()).contains("does not open");
      assertThat(Arrays.asList(shown.path(), shown.payloadBase64(), shown.resultBase64()))
          .containsOnlyNulls();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneThatDoesNotOpenHoldsUpNothingAndNeverGoesOut(boolean isRequest) {
    Instruction unlock =
        isRequest ? Instruction.of("put", "/lock", text(UNLOCK)) : Instruction.of(text(UNLOCK));
    StoredCommand unwanted = send("door", unlock, null);
    StoredCommand damaged = send("door", unlock, null);
    StoredCommand sound = send("door", unlock, null);
    store
        .database()
        .update("UPDATE commands SET content = ? WHERE id < ?", new byte[40], sound.id());

    assertThat(idsOf("door")).containsExactly(sound.id(), damaged.id(), unwanted.id());
    cancel(unwanted);
    assertThat(commands.next("door", isRequest).orElseThrow().id()).isEqualTo(sound.id());

    assertThat(Stream.of(unwanted, damaged).map(it -> reread(it).state()))
        .containsExactly(CommandState.CANCELLED, CommandState.FAILED);
    assertThat(reread(damaged).reason()).contains("does not open");
  }

  @Test
  void aKeyIsNeededUntilARotationHasReachedEveryPayloadAndResult() {
    for (int i = 0; i < 5; i++) {
      enrol("valve " + i, "valves");
    }
    NewCommand close = new NewCommand(Instruction.of(text("close")), HOUR, null, null);
    List<StoredCommand> sent = new ArrayList<>();
    store
        .database()
        .change(
            () ->
                IntStream.range(0, 64)
                    .forEach(
                        i ->
                            sent.addAll(commands.sendToGroup("test", "valves", close).commands())));
    StoredCommand door = confirm(send("door"));
    String old = Keyring.load(home.keys()).sealingKeyId();
    byte[] result =
        store
            .database()
            .first("SELECT result FROM commands WHERE device = 'door'", (row, n) -> row.getBytes(1))
            .orElseThrow();
    assertThat(store.commands().sealed().page("")).as("more than a page").hasSize(5);

    store.keyRotation().rotate("test");
    store
        .database()
        .update(
            "UPDATE commands SET result = ?, result_sealed_under = ? WHERE device = 'door'",
            result,
            old);
    assertThatThrownBy(() -> store.keyRotation().requireUnused(old))
        .hasMessageContaining("the commands of 1");
    store.keyRotation().rotate("test");
    store.keyRotation().requireUnused(old);
    Keyring.update(home.keys(), KeyChange.retire(old));

    assertThat(CommandView.of(reread(door)).result()).isEqualTo(OPENED);
    assertThat(CommandView.of(reread(sent.get(sent.size() - 1))).payload()).isEqualTo("close");
  }

  @Test
  void aKeyMakesOneCommandForEachDeviceEvenAfterItHasEnded() {
    Instruction unlock = Instruction.of(text(UNLOCK));
    StoredCommand first = confirm(send("door", unlock, "visit 1"));

    assertThat(send("door", unlock, "visit 1"))
        .extracting(StoredCommand::id, StoredCommand::state)
        .containsExactly(first.id(), CommandState.CONFIRMED);
    assertThat(send("lamp", unlock, "visit 1").id()).isGreaterThan(first.id());
    assertThatThrownBy(() -> send("door", Instruction.of(text("lock")), "visit 1"))
        .isInstanceOf(ConflictException.class);
    assertThat(commands.list("door", null, null, 9)).hasSize(1);
  }

  @Test
  void aFullDeviceIsRefusedAndStopsNoOtherOfItsGroup() {
    enrol("a", "wing");
    enrol("b", "wing");
    store.database().change(() -> IntStream.range(0, 64).forEach(i -> send("a")));

    assertThatThrownBy(() -> send("a")).hasMessageContaining("'a' has 64 open commands");
    Commands.Sent sent =
        commands.sendToGroup(
            "test", "wing", new NewCommand(Instruction.of(text("off")), HOUR, null, null));
    assertThat(sent.commands()).map(StoredCommand::device).containsExactly("b");
    assertThat(sent.full()).containsExactly("a");

    cancel(commands.list("a", null, null, 1).get(0));
    assertThat(send("a").state()).isEqualTo(CommandState.QUEUED);
  }

  @Test
  void aLargeGroupThatFailsMidwaySaysSoAndARepeatReachesOnlyTheRest() throws IOException {
    Path sheet =
        Files.writeString(
            folder.resolve("fleet.csv"),
            IntStream.rangeClosed(1000, 2000)
                .mapToObj(i -> "s" + i + ",basic,private,all\n")
                .collect(Collectors.joining("", "id,level,environment,groups\n", "")));
    admin.imports().run("test", DeviceSheet.read(sheet), false);
    send("s2000", Instruction.of(text("other")), "dusk");
    NewCommand on = new NewCommand(Instruction.of(text("on")), HOUR, "dusk", null);

    assertThatThrownBy(() -> commands.sendToGroup("test", "all", on))
        .hasMessageContaining("only for the devices before 's2000'");
    admin.devices().remove("test", "s2000");
    enrol("s2000", "all");

    assertThat(commands.sendToGroup("test", "all", on).commands()).hasSize(1001);
    assertThat(store.commands().countOpen()).isEqualTo(1001);
  }

  @Test
  void endedCommandsGoByAgeAndByNumberAndOpenOnesStay() {
    StoredCommand open = send("door");
    StoredCommand oldest = confirm(send("door"));
    StoredCommand kept = confirm(send("door"));
    store
        .database()
        .change(
            () -> {
              long id = store.commands().takeIds(1, Instant.now());
              NewCommand one = new NewCommand(Instruction.of(text("")), HOUR, null, null);
              store
                  .commands()
                  .add(List.of(StoredCommand.queued(id, "door", one, Instant.now())), 2);
            });
    assertThat(idsOf("door")).hasSize(3).contains(open.id(), kept.id()).doesNotContain(oldest.id());

    commands.prune(Instant.now().plus(Duration.ofDays(6)));
    assertThat(idsOf("door")).hasSize(3);
    commands.prune(Instant.now().plus(Duration.ofDays(8)));
    assertThat(idsOf("door")).hasSize(2).doesNotContain(kept.id());
  }

  @Test
  void aCommandExpiresByTheClockAndALateResultDoesNotReopenIt() {
    StoredCommand door =
        commands.send(
            "test",
            "door",
            new NewCommand(Instruction.of(text(UNLOCK)), Duration.ofMillis(1), null, null));
    await().pollInterval(Duration.ofMillis(5)).until(() -> Instant.now().isAfter(door.expiresAt()));

    assertThat(commands.list("door", CommandState.EXPIRED, null, 9)).hasSize(1);
    assertThat(store.commands().next("door", false)).isEmpty();
    assertThat(store.database().write(() -> store.commands().markDelivered(door))).isFalse();
    assertThat(confirm(door).result()).as("it never left").isNull();

    store.database().update("UPDATE commands SET delivered_at = created_at");
    assertThat(CommandView.of(confirm(door)))
        .extracting(CommandView::state, CommandView::result, CommandView::reason)
        .containsExactly(
            CommandState.EXPIRED, OPENED, "After its end, the device reported it as confirmed.");
  }

  @Test
  void aRequestWhoseGatewayHasGoneFailsAndIsNotSentAgain() {
    StoredCommand door = send("door", Instruction.of("POST", "/lock", text(UNLOCK)), null);
    assertThat(store.database().write(() -> store.commands().markDelivered(door))).isTrue();
    assertThat(store.database().write(() -> store.commands().markDelivered(door))).isFalse();

    commands.endOverdue(Instant.now().plus(DeviceCall.PATIENCE));
    assertThat(reread(door).state()).isEqualTo(CommandState.DELIVERED);
    commands.endOverdue(Instant.now().plus(DeviceCall.LONGEST).plusSeconds(1));
    assertThat(reread(door).state()).isEqualTo(CommandState.FAILED);
    assertThat(reread(door).reason()).contains("may or may not have run");
  }

  @Test
  void anEndIsHandedOutUntilItIsPublishedAndAgainWithALateResult() {
    StoredCommand door =
        commands.send(
            "test", "door", new NewCommand(Instruction.of(text(UNLOCK)), HOUR, null, "back"));
    store.database().change(() -> store.commands().markDelivered(door));
    // Its sender has named no place for the result.
    cancel(send("lamp"));
    assertThat(commands.claimUnpublished(9, Duration.ZERO)).isEmpty();

    cancel(door);
    assertThat(commands.claimUnpublished(9, Duration.ZERO)).hasSize(1);
    assertThat(commands.claimUnpublished(9, HOUR))
        .map(StoredCommand::id)
        .containsExactly(door.id());
    assertThat(commands.claimUnpublished(9, HOUR)).isEmpty();

    confirm(door);
    commands.published(List.of(door.id()));
    assertThat(commands.claimUnpublished(9, Duration.ZERO).get(0).result()).isNotNull();
    commands.published(List.of(door.id()));
    assertThat(commands.claimUnpublished(9, Duration.ZERO)).isEmpty();
  }

  @Test
  void idsRiseThroughARemovalAndAClockThatIsSetBack() {
    long ahead =
        store.database().write(() -> store.commands().takeIds(1, Instant.now().plus(HOUR)));
    StoredCommand before = send("door");
    admin.devices().remove("test", "door");
    assertThat(store.database().number("SELECT count(*) FROM commands")).isZero();
    enrol("door");

    assertThat(List.of(ahead, before.id(), send("door").id())).isSorted().doesNotHaveDuplicates();
  }

  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = SQLITE_ONLY)
  void aRestoreRevivesNoCommandAndRepeatsNoIdEvenWithoutTheRecordOfEndings() throws IOException {
    StoredCommand finished = confirm(send("door"));
    StoredCommand unlock = send("door");
    Backups.write(home, folder.resolve("backup.db"), "test");
    confirm(unlock);
    StoredCommand lost = send("door");
    store.close();
    Files.delete(home.endings());

    Backups.restore(home, folder.resolve("backup.db"), "test", false);
    open();

    assertThat(store.commands().next("door", false)).isEmpty();
    assertThat(reread(unlock).state()).isEqualTo(CommandState.CANCELLED);
    assertThat(CommandView.of(reread(finished)).result()).isEqualTo(OPENED);
    assertThat(send("door").id()).isGreaterThan(lost.id());
  }

  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = SQLITE_ONLY)
  void aStartFindsOutADatabaseThatWasCopiedIntoPlace() throws IOException {
    confirm(send("door"));
    StoredCommand unlock = send("door");
    StoredCommand later = send("lamp");
    DatabaseRecovery.atStart(store);
    assertThat(reread(unlock).state()).as("after a plain start").isEqualTo(CommandState.QUEUED);
    Backups.write(home, folder.resolve("copy.db"), "test");
    confirm(unlock);
    store.close();

    Files.copy(folder.resolve("copy.db"), home.database(), StandardCopyOption.REPLACE_EXISTING);
    open();
    DatabaseRecovery.atStart(store);

    assertThat(reread(unlock).state()).isEqualTo(CommandState.CANCELLED);
    assertThat(reread(later).state()).isEqualTo(CommandState.QUEUED);
  }

  @Test
  void aRecoveryCancelsWhatWasOpen() {
    StoredCommand unlock = send("door");

    assertThat(Aftermath.settle(store, "test", true).cancelled()).isOne();

    assertThat(reread(unlock).reason()).contains("put back from a copy");
    assertThat(store.commands().next("door", false)).isEmpty();
  }

  private void enrol(String id, String... groups) {
    admin
        .devices()
        .add(
            "test", new NewDevice(id, "basic", "private", null, List.of(groups), null, null, null));
  }

  private static Payload text(String text) {
    return new Payload(0, text.getBytes(UTF_8));
  }

  private StoredCommand send(String device) {
    return send(device, Instruction.of(text(UNLOCK)), null);
  }

  private StoredCommand send(String device, Instruction instruction, String key) {
    return commands.send("test", device, new NewCommand(instruction, HOUR, key, null));
  }

  private StoredCommand confirm(StoredCommand it) {
    DeviceResult result = new DeviceResult(null, text(OPENED));
    store.database().change(() -> commands.settle(it.device(), it.id(), true, result));
    return reread(it);
  }

  private void cancel(StoredCommand it) {
    commands.cancel("test", it.device(), StoredCommand.hex(it.id()));
  }

  private StoredCommand reread(StoredCommand it) {
    return commands.get(it.device(), StoredCommand.hex(it.id()));
  }

  private List<Long> idsOf(String device) {
    return commands.list(device, null, null, 9).stream().map(StoredCommand::id).toList();
  }
}
