package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledIf;
import org.ubipri.prisec.access.Frequency;
import org.ubipri.prisec.access.UserProfile;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.context.ContextChange;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.context.standing.Role;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.policy.Environment;

/** A gateway with room for two devices besides those that its CoAP layer retains. */
class OnDemandTest extends StoreCase {
  private static final int ROOM = 2;

  private final List<Enrolment> fleet = new ArrayList<>();
  private Enrolment lamp;
  private Memory memory;

  @BeforeEach
  void startSmall() {
    lamp = new Enrolment("lamp", enrol("lamp"));
    for (int i = 0; i < 5; i++) {
      fleet.add(new Enrolment("other " + i, enrol("other " + i)));
    }
    store.counters().begin();
    memory = new Memory(store, ROOM);
    memory.feed.sync();
  }

  @AfterEach
  void stop() {
    memory.close();
  }

  @Test
  void aDeviceComesWhenItCallsAndStaysOnlyWhileItIsRetained() {
    assertThat(List.of(memory.devices.size(), memory.devices.inMemory())).containsExactly(6, 0);
    fetch(lamp);
    ContextStore.Retention retention = memory.contexts.retain(lamp);

    fleet.forEach(this::fetch);
    assertThat(memory.contexts.find("lamp")).contains(lamp);
    assertThat(memory.devices.inMemory()).isEqualTo(ROOM + 1);

    retention.release();
    fleet.forEach(this::fetch);
    assertThat(memory.contexts.find("lamp")).isEmpty();
    assertThat(memory.devices.inMemory()).isEqualTo(ROOM);
  }

  @Test
  void madeUpIdsDoNotReachTheDatabaseAndARemovedOneOnlyOnce() {
    Random random = new Random(1);
    for (int i = 0; i < 10_000; i++) {
      byte[] id = new byte[i % 10];
      random.nextBytes(id);
      assertThat(memory.contexts.fetch(id, null)).isEmpty();
    }
    assertThat(memory.contexts.fetch(idOf(lamp), new byte[] {1})).isEmpty();

    devices().remove("test", "lamp");
    memory.feed.sync();
    memory.contexts.fetch(idOf(lamp), null).orElseThrow().toCompletableFuture().join();

    assertThat(memory.contexts.findBySenderId(idOf(lamp), null)).isEmpty();
    assertThat(memory.contexts.fetch(idOf(lamp), null)).isEmpty();
  }

  @Test
  void aDeviceThatIsEnrolledWhileMemoryIsFullCanBeFetched() {
    fleet.forEach(this::fetch);
    Enrolment door = new Enrolment("door", enrol("door"));

    memory.feed.sync();

    assertThat(memory.contexts.find("door")).isEmpty();
    fetch(door);
    assertThat(memory.devices.size()).isEqualTo(7);
  }

  @Test
  void changesReachADeviceInMemoryAndOneThatComesLater() {
    fetch(lamp);
    memory.contexts.retain(lamp);
    fleet.forEach(this::fetch);

    List.of("lamp", "other 0").forEach(id -> setLevel(id, "blocked"));
    memory.feed.sync();
    fetch(fleet.get(0));
    assertThat(List.of(levelOf("lamp"), levelOf("other 0"))).containsOnly("blocked");

    Enrolment renewed = new Enrolment("lamp", export("lamp"));
    memory.feed.sync();
    assertThat(memory.contexts.findBySenderId(idOf(lamp), null)).contains(renewed);

    devices().remove("test", "lamp");
    memory.feed.sync();
    assertThat(memory.contexts.findBySenderId(idOf(lamp), null)).isEmpty();
  }

  @Test
  void aFetchThatRacesWithABlockDoesNotUndoIt() {
    for (int round = 0; round < 30; round++) {
      setLevel("lamp", "basic");
      fleet.forEach(this::fetch);
      CompletableFuture<Void> block =
          CompletableFuture.runAsync(
              () -> {
                setLevel("lamp", "blocked");
                memory.feed.sync();
              });
      fetch(lamp);
      block.join();

      assertThat(levelOf("lamp")).isEqualTo("blocked");
    }
  }

  @Test
  void anOwnersRolesComeWithTheDeviceAndAreFollowed() {
    devices().add("test", new NewDevice("pad", "rules", "private", "ana", null, null, null, null));
    Enrolment pad = new Enrolment("pad", export("pad"));
    Role role =
        new Role(
            "ana", Environment.PRIVATE, UserProfile.parse("student"), Frequency.parse("frequent"));
    store.database().change(() -> store.roles().save(role));
    fleet.forEach(this::fetch);
    memory.feed.sync();

    fetch(pad);
    assertThat(memory.devices.get("pad").roles()).containsExactly(role);

    store.database().change(() -> store.roles().remove("ana", Environment.PRIVATE));
    memory.feed.sync();
    assertThat(memory.devices.get("pad").roles()).isEmpty();
  }

  @Test
  void aDeviceThatComesAgainRepeatsNoNumberAndWastesFew() {
    long[] firsts = new long[2];
    for (int visit = 0; visit < firsts.length; visit++) {
      fetch(lamp);
      memory.contexts.claim(lamp, visit, false).toCompletableFuture().join();
      firsts[visit] = memory.contexts.reserve(lamp, 4);
      memory.contexts.reserveAhead();
      fleet.forEach(this::fetch);
    }

    assertThat(firsts[1] - firsts[0]).isBetween(4L, 12L);
  }

  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "There no reservation waits")
  @Timeout(30)
  void aNewcomerWaitsForAnImportWithoutAThread() throws Exception {
    CompletableFuture<Boolean> claim;
    try (Connection importer = TestDatabase.holdWriteLock(home)) {
      fetch(lamp);
      claim = memory.contexts.claim(lamp, 0, false).toCompletableFuture();
      fetch(fleet.get(0));
      assertThat(claim).isNotDone();
      importer.rollback();
    }
    assertThat(claim.join()).isTrue();

    try (Connection importer = TestDatabase.holdWriteLock(home)) {
      assertThat(memory.contexts.reserve(lamp, 4)).isNotNegative();
      importer.rollback();
    }
  }

  @Test
  void withoutTheDatabaseARetainedDeviceStaysAndANewcomerFails() {
    fetch(lamp);
    memory.contexts.retain(lamp);

    store.close();

    assertThatThrownBy(() -> fetch(fleet.get(0))).hasCauseInstanceOf(UnavailableException.class);
    assertThatThrownBy(memory.feed::sync).isInstanceOf(UnavailableException.class);
    assertThatThrownBy(() -> fetch(fleet.get(0))).hasMessageContaining("cannot be read");
    assertThat(memory.contexts.find("lamp")).contains(lamp);
  }

  @Test
  void aNewcomerWaitsForKeysThatHaveGone() throws IOException {
    Path aside = Files.move(home.keys(), home.root().resolve("aside"));
    memory.contexts.fetch(idOf(lamp), null).orElseThrow().toCompletableFuture().join();

    assertThatThrownBy(() -> fetch(lamp)).hasMessageContaining("keys");
    assertThatThrownBy(memory.devices::openSecrets).hasMessageContaining("keys.json is missing");
    Files.move(aside, home.keys());
    memory.devices.openSecrets();
    assertThat(memory.contexts.find("lamp")).contains(lamp);
  }

  private void fetch(Enrolment device) {
    memory.contexts.fetch(idOf(device), null).orElseThrow().toCompletableFuture().join();
    assertThat(memory.contexts.findBySenderId(idOf(device), null)).contains(device);
  }

  private void setLevel(String id, String level) {
    adminOf(store)
        .contexts()
        .set("test", Contexts.Target.device(id), new ContextChange(level, null, null));
  }

  private String levelOf(String id) {
    return memory.devices.get(id).device().whereabouts().assigned().levelName();
  }

  private static byte[] idOf(Enrolment device) {
    return device.credentials().senderId();
  }
}
