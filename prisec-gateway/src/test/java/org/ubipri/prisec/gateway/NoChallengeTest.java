package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.gateway.activity.Recorder;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.devices.own.TypedKeys;
import org.ubipri.prisec.gateway.store.Store;

/** The claims that stand in for a device's Echo. */
class NoChallengeTest extends StoreCase {
  private static final String SECRET = "8f3a1c77d20be9645a01fe38c4b7926d";
  private static final TypedKeys OWN =
      new TypedKeys(SECRET, null, "0a", "0b", null, null, null, null, null);

  private Enrolment meter;

  @BeforeEach
  void enrolTheMeter() {
    meter = new Enrolment("meter", enrol("meter"));
  }

  private void hear(long number) {
    try (Recorder recorder =
        new Recorder(store.database(), store.audit(), new SimpleMeterRegistry())) {
      recorder.verified("meter", devices().get("meter").credential().since(), number);
      recorder.challenged("meter");
    }
  }

  private boolean claimsAfterAStart(long number) {
    try (Memory memory = start()) {
      return memory.claimsAsHighest(meter, number);
    }
  }

  private Path backUp() {
    Backups.write(home, folder.resolve("backup.db"), "test");
    return folder.resolve("backup.db");
  }

  private void restore(Path backup, boolean takeOver) {
    store.close();
    Backups.restore(home, backup, "test", takeOver);
    store = Store.open(home);
  }

  @Test
  void eachNumberIsAcceptedOnceInOneRunAndAcrossRuns() {
    assertThat(claimsAfterAStart(0)).as("while it is challenged").isFalse();
    skipChallenge(store, "meter", true);

    try (Memory memory = start()) {
      assertThat(memory.claimsAsHighest(meter, 0)).isTrue();
      assertThat(memory.claimsAsHighest(meter, 5)).isTrue();
      assertThat(memory.contexts.claimUnchallenged(meter, 4, false).toCompletableFuture().join())
          .isTrue();
      assertThat(memory.claimsAsHighest(meter, 5)).isFalse();
    }
    assertThat(claimsAfterAStart(5)).isFalse();
    assertThat(claimsAfterAStart(6)).isTrue();
  }

  @Test
  void itBeginsAboveTheHighestNumberHeardAndAgainWithEachSecret() {
    hear(900);
    hear(3);
    skipChallenge(store, "meter", true);

    assertThat(claimsAfterAStart(900)).isFalse();
    assertThat(claimsAfterAStart(901)).isTrue();

    meter = new Enrolment("meter", export("meter"));
    assertThat(claimsAfterAStart(0)).isTrue();
    hear(1);
    skipChallenge(store, "meter", false);
    skipChallenge(store, "meter", true);
    assertThat(claimsAfterAStart(2)).isTrue();
  }

  @Test
  void keysThatAnotherServerMayHaveServedNeedAKnownNumber() {
    skipChallenge(store, "meter", true);
    devices().replaceKeys("test", "meter", null, OWN);
    meter = new Enrolment("meter", devices().get("meter").baseContext(store.keys().vault()));

    assertThat(claimsAfterAStart(7)).isFalse();
    assertThatThrownBy(() -> skipChallenge(store, "meter", true))
        .hasMessageContaining("Let it send one request");
    hear(70);
    skipChallenge(store, "meter", true);
    assertThat(claimsAfterAStart(70)).isFalse();
    assertThat(claimsAfterAStart(71)).isTrue();

    devices().replaceKeys("test", "meter", null, TypedKeys.psk("meter", SECRET));
    assertThatThrownBy(() -> skipChallenge(store, "meter", true)).hasMessageContaining("DTLS");
  }

  @Test
  @DisabledIf(TestDatabase.IS_SHARED)
  void aRestoreKeepsTheClaimsButNoWaiverThatWasWithdrawn() {
    skipChallenge(store, "meter", true);
    Path backup = backUp();
    assertThat(claimsAfterAStart(5)).isTrue();

    restore(backup, false);
    assertThat(claimsAfterAStart(5)).isFalse();
    assertThat(claimsAfterAStart(6)).isTrue();

    skipChallenge(store, "meter", false);
    restore(backup, false);
    assertThat(claimsAfterAStart(7)).isFalse();
  }

  @Test
  @DisabledIf(TestDatabase.IS_SHARED)
  void aTakeoverEndsItUntilTheDeviceHasBeenHeardAnew() {
    hear(5);
    skipChallenge(store, "meter", true);

    restore(backUp(), true);

    assertThat(claimsAfterAStart(6)).isFalse();
    assertThatThrownBy(() -> skipChallenge(store, "meter", true))
        .hasMessageContaining("Let it send one request");
    hear(50);
    skipChallenge(store, "meter", true);
    assertThat(claimsAfterAStart(50)).isFalse();
    assertThat(claimsAfterAStart(51)).isTrue();
  }
}
