package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.keys.KeyAgreement;
import org.ubipri.prisec.gateway.keys.KeyRotation;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.gateway.store.Store;

/** No order of rotating, restoring and retiring leaves a secret without its key. */
class KeyRotationTest extends StoreCase {
  private Credentials lamp;
  private String old;

  @BeforeEach
  void enrolAndStart() {
    lamp = enrol("lamp");
    start().close();
    old = Keyring.load(home.keys()).sealingKeyId();
  }

  private void assertOldKeyCanGo() {
    store.keyRotation().requireUnused(old);
    Keyring.update(home.keys(), KeyChange.retire(old));
    assertThat(devices().get("lamp").baseContext(store.keys().vault())).isEqualTo(lamp);
  }

  @Test
  void aKeyCanGoOnlyAfterARotation() {
    assertThatThrownBy(() -> store.keyRotation().requireUnused(old))
        .hasMessageContaining("rotate-key");

    store.keyRotation().rotate("test");

    assertOldKeyCanGo();
  }

  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "ReplicasTest is its counterpart")
  void aRotationThatWasKilledIsFinishedAtTheNextStart() {
    Keyring.update(home.keys(), KeyChange.rotate());
    enrol("since");
    assertThatThrownBy(() -> store.keyRotation().requireUnused(old))
        .hasMessageContaining("1 of the gateway's devices, such as 'lamp'");

    start().close();

    assertOldKeyCanGo();
  }

  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "Replicas wait for each other")
  void aRotationThatIsKilledAtOnceLeavesNoSpareKey() {
    KeyAgreement killed =
        new KeyAgreement() {
          @Override
          public void propose(String key) {
            throw new IllegalStateException("killed");
          }
        };
    Keys keys = new Keys(home.keys(), killed, () -> true);
    KeyRotation rotation = new KeyRotation(store.database(), store.audit(), keys, List.of());
    assertThatThrownBy(() -> rotation.rotate("test")).hasMessage("killed");

    start().close();
    assertOldKeyCanGo();
    assertThat(Keyring.load(home.keys()).keyIds()).hasSize(1);
  }

  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "It has no such backups")
  void aBackupFromBeforeARotationIsSealedAnewAsItIsRestored() {
    Path backup = folder.resolve("backup.db");
    Backups.write(home, backup, "test");
    store.keyRotation().rotate("test");
    store.close();

    Backups.restore(home, backup, "test", false);

    store = Store.open(home);
    assertOldKeyCanGo();
  }
}
