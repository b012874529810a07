package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.gateway.backup.Aftermath;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.context.ContextChange;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.context.standing.Report;
import org.ubipri.prisec.gateway.context.standing.Whereabouts;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.sheet.DeviceSheet;
import org.ubipri.prisec.gateway.operators.Token;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** What has ended access stays in force when the database goes back in time. */
@DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "RollbackTest is its counterpart")
class EndedAccessTest extends StoreCase {
  private static final Report BLOCKED =
      new Report(AccessLevel.BLOCKED, Environment.RESTRICTED, null, true);
  private static final List<String> DEVICES =
      List.of("kept", "rotated", "exported", "removed", "blocked", "owned", "pushed", "reported");

  private Path backup;
  private Credentials kept;

  @BeforeEach
  void backUp() {
    kept = enrol("kept");
    DEVICES.stream().skip(1).forEach(this::enrol);
    adminOf(store).tokens().create("test", "kept", Token.Scope.ADMIN);
    adminOf(store).tokens().create("test", "revoked", Token.Scope.ADMIN);
    backup = folder.resolve("backup.db");
    Backups.write(home, backup, "test");
  }

  private void change(String id, UnaryOperator<Whereabouts> change) {
    Device device = devices().get(id);
    store
        .database()
        .change(
            () -> store.devices().save(List.of(device.with(change.apply(device.whereabouts())))));
  }

  private Whereabouts whereaboutsOf(String id) {
    return devices().get(id).whereabouts();
  }

  private void endEverything() {
    devices().rotate("test", "rotated", null);
    export("exported");
    devices().remove("test", "removed");
    change("blocked", it -> it.withLevel(AccessLevel.BLOCKED, false));
    change("owned", it -> it.withLevel(AccessLevel.BLOCKED, true));
    change("pushed", it -> it.withPushed(BLOCKED));
    change("reported", it -> it.withLearnt(BLOCKED));
    adminOf(store).tokens().revoke("test", "revoked");
  }

  private Aftermath restore() {
    store.close();
    try {
      return Backups.restore(home, backup, "test", false).aftermath();
    } finally {
      store = Store.open(home);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachKindStaysEndedHoweverOftenTheDatabaseGoesBack(boolean byHand) throws IOException {
    endEverything();

    for (int round = 0; round < 2; round++) {
      if (byHand) {
        store.close();
        Files.copy(backup, home.database(), StandardCopyOption.REPLACE_EXISTING);
        store = Store.open(home);
        start().close();
      } else {
        assertThat(restore()).isEqualTo(new Aftermath(0, 8, false, 0));
      }

      assertThat(new Enrolment("kept", devices().get("kept").baseContext(store.keys().vault())))
          .isEqualTo(new Enrolment("kept", kept));
      assertThat(List.of("rotated", "exported"))
          .allMatch(id -> devices().get(id).credential().state() == Credential.State.NOT_EXPORTED);
      assertThat(store.devices().find("removed")).isEmpty();
      assertThat(List.of("blocked", "owned"))
          .allMatch(id -> whereaboutsOf(id).assigned().level() == AccessLevel.BLOCKED);
      assertThat(whereaboutsOf("owned").assigned().levelIsOwners()).isTrue();
      assertThat(whereaboutsOf("pushed").pushed().blocks()).isTrue();
      assertThat(whereaboutsOf("reported").learnt().blocks()).isTrue();
      assertThat(adminOf(store).tokens().list()).map(Token::name).containsExactly("kept");
    }
  }

  @Test
  void whatCameAfterAnEndingIsLeftAlone() {
    endEverything();
    change("blocked", it -> it.withLevel(AccessLevel.ADMIN, false));
    Credentials again = enrol("removed");
    Credentials renewed = export("rotated");
    adminOf(store).tokens().create("test", "revoked", Token.Scope.ADMIN);
    Path earlier = backup;
    backup = folder.resolve("later.db");
    Backups.write(home, backup, "test");

    assertThat(restore().repeated()).isZero();
    start().close();

    assertThat(whereaboutsOf("blocked").assigned().level()).isEqualTo(AccessLevel.ADMIN);
    assertThat(devices().get("removed").baseContext(store.keys().vault())).isEqualTo(again);
    assertThat(devices().get("rotated").baseContext(store.keys().vault())).isEqualTo(renewed);
    assertThat(adminOf(store).tokens().list()).hasSize(2);

    backup = earlier;
    restore();
    assertThat(whereaboutsOf("blocked").assigned().level()).isEqualTo(AccessLevel.BASIC);
  }

  @Test
  void whatIsEndedUnderAnEarlierBackupStaysEndedUnderALaterOne() {
    Credentials renewed = export("kept");
    export("rotated");
    devices().rotate("test", "removed", null);
    Path earlier = backUpAs("earlier.db");
    export("removed");
    Path later = backUpAs("later.db");

    restore();
    devices().rotate("test", "rotated", null);
    backup = earlier;
    restore();
    devices().remove("test", "removed");
    backup = later;
    restore();

    assertThat(devices().get("rotated").credential().state())
        .isEqualTo(Credential.State.NOT_EXPORTED);
    assertThat(store.devices().find("removed")).isEmpty();
    assertThat(devices().get("kept").baseContext(store.keys().vault())).isEqualTo(renewed);
  }

  @Test
  void aBlockThatARestoreBroughtBackOutlastsTheNextRestore() {
    Path earlier = backup;
    change("blocked", it -> it.withLevel(AccessLevel.BLOCKED, false));
    backup = backUpAs("later.db");
    change("blocked", it -> it.unblocked(false));
    restore();
    change("blocked", it -> it.withLevel(AccessLevel.BLOCKED, false));

    backup = earlier;
    restore();

    assertThat(whereaboutsOf("blocked").assigned().level()).isEqualTo(AccessLevel.BLOCKED);
  }

  @Test
  void anOwnersBlockReachesEveryPageOfDevicesAndIsRecordedForEach() {
    StringBuilder sheet = new StringBuilder("id,level,environment,owner\n");
    IntStream.range(0, 2500).forEach(i -> sheet.append("d" + i + ",admin,private,acme\n"));
    adminOf(store)
        .imports()
        .run("test", DeviceSheet.parse(sheet.toString().getBytes(UTF_8)), false);
    backup = backUpAs("later.db");
    Contexts.Target acme = Contexts.Target.owner("acme");
    ContextChange block = new ContextChange("blocked", null, null);

    assertThat(adminOf(store).contexts().set("test", acme, block).count()).isEqualTo(2500);
    assertThat(restore().repeated()).isEqualTo(2500);

    assertThat(whereaboutsOf("d999").assigned().level()).isEqualTo(AccessLevel.BLOCKED);
    assertThat(adminOf(store).contexts().unblock("test", acme).count()).isEqualTo(2500);
    assertThat(whereaboutsOf("d999").assigned().level()).isEqualTo(AccessLevel.ADMIN);
  }

  private Path backUpAs(String name) {
    Backups.write(home, folder.resolve(name), "test");
    return folder.resolve(name);
  }

  @Test
  void twoBlocksOnOneDeviceBothComeBackOverItsLevel() {
    change("owned", it -> it.withLevel(AccessLevel.BLOCKED, true));
    change("owned", it -> it.withLevel(AccessLevel.BLOCKED, false));

    restore();

    Whereabouts withOneLeft = whereaboutsOf("owned").unblocked(false);
    assertThat(withOneLeft.assigned().level()).isEqualTo(AccessLevel.BLOCKED);
    assertThat(withOneLeft.unblocked(true).assigned().level()).isEqualTo(AccessLevel.BASIC);
  }

  @ParameterizedTest
  @CsvSource({
    "128, 0, 0",
    "128, 192, 192",
    "192, 0, 0",
    "128, 128, 128",
    "192, 128, 192",
    "0, 128, 0"
  })
  void aRestoreBringsBackNoExceptionThatWasWithdrawn(int backedUp, int later, int restored) {
    accept(backedUp);
    backup = folder.resolve("lenient.db");
    Backups.write(home, backup, "test");
    accept(later);

    for (int round = 0; round < 2; round++) {
      restore();
      assertThat(devices().get("kept").waivers().keyBits()).isEqualTo(restored);
    }
  }

  private void accept(int keyBits) {
    Device device = devices().get("kept");
    Device changed = device.with(device.waivers().withKeyBits(keyBits));
    store.database().change(() -> store.devices().save(List.of(changed)));
  }

  @Test
  void anExportThatFailsEndsNothing() {
    assertThatThrownBy(
            () ->
                devices()
                    .export(
                        "test",
                        "kept",
                        credentials -> {
                          throw new IllegalStateException("The disk is full");
                        }))
        .hasMessage("The disk is full");

    assertThat(restore()).isEqualTo(new Aftermath(0, 0, false, 0));
    assertThat(devices().get("kept").baseContext(store.keys().vault())).isEqualTo(kept);
  }

  @Test
  void aRestoreSaysWhenTheRecordIsGone() throws IOException {
    endEverything();
    Files.delete(home.endings());

    assertThat(restore()).isEqualTo(new Aftermath(0, 0, true, 0));
  }

  @Test
  void aStartMakesALostRecordAnew() throws IOException {
    endEverything();
    Files.delete(home.endings());
    start().close();

    assertThat(restore().repeated()).isEqualTo(8);
  }

  @Test
  void aChangeThatCannotBeRecordedIsNotAcknowledged() throws IOException {
    Files.writeString(home.endings(), "This is not a database, nor anything like one.".repeat(9));

    assertThatThrownBy(() -> devices().remove("test", "removed"))
        .hasMessageContaining("The change is in force, but")
        .hasMessageContaining("ended.db");
    assertThat(store.devices().find("removed")).isEmpty();
  }
}
