package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.backup.Aftermath;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.backup.DatabaseRecovery;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.counters.Takeover;
import org.ubipri.prisec.gateway.replicas.Deployment;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.io.ProcessLock;

/** No sequence number is handed out twice, whatever is restored, how, and how often. */
@DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "RollbackTest is its counterpart")
class RestoreTest extends StoreCase {
  private final BitSet used = new BitSet();
  private Enrolment lamp;
  private Path backup;

  @BeforeEach
  void runAndBackUp() {
    lamp = new Enrolment("lamp", enrol("lamp"));
    Memory memory = start();
    use(memory);
    backup = folder.resolve("back up.db");
    Backups.write(home, backup, "test");
    use(memory);
  }

  @Test
  void restartsRepeatNoNumber() {
    use(start());
    use(start());

    assertThat(store.audit().page(null, null, Long.MAX_VALUE, 99))
        .noneMatch(it -> it.detail().contains("high-water mark"));
  }

  @Test
  void aHomeWithoutADatabaseIsNotBackedUpAsAnEmptyFleet() {
    GatewayHome wrong = new GatewayHome(folder.resolve("wrong"));

    assertThatThrownBy(() -> Backups.write(wrong, folder.resolve("empty.db"), "test"))
        .hasMessageContaining("Check PRISEC_HOME");
    assertThat(wrong.root()).doesNotExist();
  }

  @Test
  void aCopyFromBeforeTheFirstStartIsFoundOut() throws IOException {
    store.close();
    home = new GatewayHome(folder.resolve("never started"));
    store = Store.open(home);
    used.clear();
    lamp = new Enrolment("lamp", enrol("lamp"));
    store.close();
    Path copy = Files.copy(home.database(), folder.resolve("copy.db"));

    for (int round = 0; round < 2; round++) {
      store.close();
      Files.copy(copy, home.database(), StandardCopyOption.REPLACE_EXISTING);
      store = Store.open(home);
      use(start());
    }
  }

  @Test
  void oneBackupRestoredAgainAndAgainRepeatsNoNumber() {
    for (int round = 0; round < 3; round++) {
      enrol("since the backup");

      Backups.Restored restored = restore();

      assertThat(restored.secretsRefused()).isFalse();
      assertThat(restored.replaced()).exists();
      assertThat(idsIn(store)).containsExactly("lamp");
      use(start());
    }
  }

  @Test
  void aBackupCopiedIntoPlaceByHandIsFoundOutToo() throws IOException {
    store.close();
    Files.copy(backup, home.database(), StandardCopyOption.REPLACE_EXISTING);
    store = Store.open(home);

    use(start());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withoutItsMarkABackupsSecretsAreRefusedEachTime(boolean damaged) throws IOException {
    try (Stream<Path> marks = Files.list(home.marks())) {
      Path mark = marks.findAny().orElseThrow();
      if (damaged) {
        Files.writeString(mark, Files.readString(mark).replaceFirst(" \\d+ ", " 1 "));
      } else {
        Files.delete(mark);
      }
    }
    for (int round = 0; round < 2; round++) {
      // With it, the last round's export would have ended the backup's secret anyway.
      Files.delete(home.endings());
      assertThat(restore().secretsRefused()).isTrue();
      assertThat(start().contexts.findBySenderId(lamp.credentials().senderId(), null)).isEmpty();
      assertThat(adminOf(store).diagnose("lamp").findings())
          .anyMatch(it -> it.contains("high-water mark"));

      Credentials fresh = export("lamp");
      assertThat(start().contexts.find("lamp")).contains(new Enrolment("lamp", fresh));
    }
  }

  private void moveToANewMachine() throws IOException {
    store.close();
    Path keys = home.keys();
    home = new GatewayHome(folder.resolve("new machine"));
    Files.createDirectories(home.folder());
    Files.copy(keys, home.keys());
  }

  @Test
  void onANewMachineTheOperatorsWordKeepsTheSecrets() throws IOException {
    Credentials door = enrol("door");
    Files.delete(backup);
    Backups.write(home, backup, "test");
    moveToANewMachine();
    long before = SequenceClock.now();

    Backups.Restored restored = Backups.restore(home, backup, "test", true);

    store = Store.open(home);
    Memory memory = start();
    assertThat(memory.contexts.find("door")).contains(new Enrolment("door", door));
    assertThat(memory.contexts.reserve(new Enrolment("door", door), 4))
        .isGreaterThanOrEqualTo(before);
    // The lamp's counter has been driven minutes ahead of the clock, which so cannot cover it.
    assertThat(memory.contexts.find("lamp")).isEmpty();
    assertThat(restored.aftermath()).isEqualTo(new Aftermath(1, 0, true, 0));
    new Takeover(store.devices(), store.audit()).requireSomeoneToServe();
  }

  @Test
  void withoutItTheGatewayIsNotReadyUntilItIsGiven() throws IOException {
    Credentials door = enrol("door");
    Files.delete(backup);
    Backups.write(home, backup, "test");
    moveToANewMachine();
    Files.copy(backup, home.database());
    store = Store.open(home);
    start().close();
    assertThatThrownBy(() -> new Takeover(store.devices(), store.audit()).requireSomeoneToServe())
        .hasMessageContaining("--old-gateway-is-gone");

    DatabaseRecovery.run(store, "test", Deployment.Means.TAKEOVER);

    assertThat(start().contexts.find("door")).contains(new Enrolment("door", door));
    new Takeover(store.devices(), store.audit()).requireSomeoneToServe();
  }

  @Test
  void nothingIsAcknowledgedOnceTheDatabaseHasBeenDeletedOrReplaced() throws IOException {
    Memory memory = start();
    Path moved = Files.move(home.database(), folder.resolve("moved.db"));

    assertThatThrownBy(() -> enrol("door")).hasMessageContaining("deleted or replaced");
    assertThatThrownBy(memory.feed::sync).hasMessageContaining("deleted or replaced");
    Files.copy(moved, home.database());
    assertThatThrownBy(() -> enrol("door")).hasMessageContaining("deleted or replaced");
  }

  @Test
  void theNextBackupSweepsAwayWhatAKilledOneHasLeft() throws IOException {
    String name = "unfinished-%d-" + UUID.randomUUID() + ".prisec-tmp";
    Path dead = Files.copy(backup, folder.resolve(name.formatted(Integer.MAX_VALUE)));
    Path living = Files.copy(backup, folder.resolve(name.formatted(ProcessHandle.current().pid())));

    Backups.write(home, folder.resolve("next.db"), "test");

    assertThat(dead).doesNotExist();
    assertThat(living).exists();
  }

  @Test
  void aRestoreThatWasCutShortIsNotTakenForAFirstStart() throws IOException {
    store.close();
    Files.move(home.database(), home.folder().resolve("replaced-1.db"));

    assertThatThrownBy(() -> Store.open(home)).hasMessageContaining("Restore a backup");
    restore();
    use(start());
  }

  @Test
  void aBadBackupChangesNothing() throws IOException {
    enrol("newer");
    byte[] whole = Files.readAllBytes(backup);
    for (byte[] content :
        List.of(new byte[0], "id,level".getBytes(UTF_8), Arrays.copyOf(whole, whole.length / 2))) {
      Files.write(backup, content);

      assertThatThrownBy(this::restore)
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("not a gateway's backup");
      assertThat(store.devices().count()).isEqualTo(2);
    }
  }

  @Test
  void aBackupWhoseKeyWasRetiredChangesNothing() {
    String old = Keyring.load(home.keys()).sealingKeyId();
    store.keyRotation().rotate("test");
    Keyring.update(home.keys(), KeyChange.retire(old));

    assertThatThrownBy(this::restore).hasMessageContaining("was not restored");
    use(start());
  }

  @Test
  void nothingIsRestoredUnderARunningGatewayOrBackedUpOverAFile() {
    try (ProcessLock running = home.lock()) {
      assertThat(running.isHeld()).isTrue();
      assertThatThrownBy(this::restore).isInstanceOf(UnavailableException.class);
    }
    assertThatThrownBy(() -> Backups.write(home, backup, "test"))
        .hasMessageContaining("exists already");
  }

  private Backups.Restored restore() {
    store.close();
    try {
      return Backups.restore(home, backup, "test", false);
    } finally {
      store = Store.open(home);
    }
  }

  private void use(Memory memory) {
    for (int count : new int[] {64, 128, 256}) {
      int first = Math.toIntExact(memory.contexts.reserve(lamp, count));
      assertThat(used.get(first, first + count).cardinality())
          .as("numbers used twice from %d", first)
          .isZero();
      used.set(first, first + count);
      if (count == 64) {
        // The second block is then a spare one, and the third is not.
        memory.contexts.reserveAhead();
      }
    }
  }
}
