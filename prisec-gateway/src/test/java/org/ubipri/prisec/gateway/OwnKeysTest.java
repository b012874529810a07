package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.context.ContextChange;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.DeviceView;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;
import org.ubipri.prisec.gateway.devices.own.TypedKeys;
import org.ubipri.prisec.gateway.devices.sheet.DeviceSheet;
import org.ubipri.prisec.gateway.store.Store;

/** Keys that devices bring, in the store and in a gateway's memory. */
class OwnKeysTest extends StoreCase {
  private static final HexFormat HEX = HexFormat.of();
  private static final String SECRET = "0102030405060708090a0b0c0d0e0f10";
  private static final String OTHER = "f102030405060708090a0b0c0d0e0f10";
  private static final String IDENTITY = "urn:dev/Zähler@7";

  private Memory memory;

  @AfterEach
  void stop() {
    if (memory != null) {
      memory.close();
      memory = null;
    }
  }

  private static TypedKeys oscore(String secret, String sender, String recipient, String context) {
    return new TypedKeys(secret, null, sender, recipient, context, null, null, null, null);
  }

  private static TypedKeys from(long serverNumber) {
    return new TypedKeys(SECRET, "9e7c", "", "01", null, "" + serverNumber, null, null, null);
  }

  private Device add(String id, TypedKeys keys) {
    return devices()
        .add(
            "test", new NewDevice(id, "basic", "private", null, null, null, null, null).with(keys));
  }

  /** As a listener looks it up. */
  private String named(String senderId, String idContext) {
    memory.feed.sync();
    byte[] id = HEX.parseHex(senderId);
    byte[] context = idContext == null ? null : HEX.parseHex(idContext);
    memory.contexts.fetch(id, context).ifPresent(it -> it.toCompletableFuture().join());
    return memory.contexts.findBySenderId(id, context).map(Enrolment::device).orElse(null);
  }

  private String keyOf(String identity) {
    memory.feed.sync();
    byte[] name = identity.getBytes(UTF_8);
    memory.devices.fetchPsk(name).ifPresent(it -> it.toCompletableFuture().join());
    LoadedDevice device = memory.devices.withPskIdentity(name);
    return device == null ? null : HEX.formatHex(device.psk().getEncoded());
  }

  /** The first of so many numbers, as it would go on the wire. */
  private long send(String id, int count) {
    assertThat(named("", null)).isEqualTo(id);
    Enrolment device = memory.contexts.find(id).orElseThrow();
    return memory.contexts.reserve(device, count) + memory.contexts.sequenceOffset(device);
  }

  private Path backUp() {
    Path backup = folder.resolve("backup.db");
    Backups.write(home, backup, "test");
    return backup;
  }

  private void restore(Path backup) {
    stop();
    store.close();
    Backups.restore(home, backup, "test", false);
    store = Store.open(home);
    memory = start();
  }

  @Test
  void aPreSharedKeyIsFoundByItsIdentityAndByNothingElse() {
    memory = start();
    Device meter = add("meter", TypedKeys.psk(IDENTITY, SECRET));
    add("short", TypedKeys.psk("a", OTHER));

    assertThat(keyOf(IDENTITY)).isEqualTo(SECRET);
    assertThat(keyOf("urn:dev/zähler@7")).isNull();
    assertThat(named("61", null)).isNull();
    assertThat(memory.contexts.find("meter")).isEmpty();
    assertThat(adminOf(store).views().view(meter).ownKeys())
        .isEqualTo(new DeviceView.OwnKeysView(128, null, null, IDENTITY));
    assertThatThrownBy(() -> add("twin", TypedKeys.psk(IDENTITY, OTHER)))
        .hasMessage("It has the same psk_identity as the device 'meter'.");
  }

  @Test
  void eachChangeOfAPreSharedKeyIsANewGeneration() {
    Credential first = add("meter", TypedKeys.psk(IDENTITY, SECRET)).credential();
    memory = start();

    Credential ended = devices().rotate("test", "meter", null).credential();
    assertThat(keyOf(IDENTITY)).isNotNull().isNotEqualTo(SECRET);
    Credential again =
        devices().replaceKeys("test", "meter", null, TypedKeys.psk("new", OTHER)).credential();
    assertThat(keyOf(IDENTITY)).isNull();
    assertThat(keyOf("new")).isEqualTo(OTHER);
    assertThat(ended.since()).isAfter(first.since()).isBefore(again.since());

    devices().remove("test", "meter");
    assertThat(keyOf("new")).isNull();
  }

  @Test
  void ownKeysOutliveTheKeyringsKey() {
    add("meter", TypedKeys.psk(IDENTITY, SECRET));
    Credentials before = add("lamp", from(0)).baseContext(store.keys().vault());
    String old = store.keys().vault().sealingKey();

    store.keyRotation().rotate("test");
    Keyring.update(home.keys(), KeyChange.retire(old));
    memory = start();

    assertThat(keyOf(IDENTITY)).isEqualTo(SECRET);
    assertThat(memory.contexts.find("lamp").orElseThrow().credentials()).isEqualTo(before);
    assertThat(before.masterSalt()).asHexString().isEqualTo("9E7C");
  }

  @Test
  void anExportReplacesOwnKeysOnlyWhenToldTo() {
    add("meter", TypedKeys.psk(IDENTITY, SECRET));
    add("lamp", from(0));
    devices().rotate("test", "lamp", null);
    memory = start();

    assertThat(devices().unexported()).isEmpty();
    assertThatThrownBy(() -> export("meter")).hasMessageContaining("--replace-own-keys");
    assertThat(keyOf(IDENTITY)).isEqualTo(SECRET);

    Credential made = devices().export("test", "meter", true, credentials -> {}).credential();
    assertThat(keyOf(IDENTITY)).isNull();
    assertThat(named(made.identity(), null)).isEqualTo("meter");
  }

  @Test
  void aRequestFindsItsDeviceWithOrWithoutItsIdContext() {
    memory = start();
    add("first", oscore(SECRET, "01", "", "aa"));
    assertThat(named("01", "aa")).isEqualTo("first");
    assertThat(named("01", null)).isEqualTo("first");
    assertThat(named("01", "")).isNull();

    String sheet =
        "id,level,environment,master_secret,sender_id,recipient_id,id_context\nsecond,basic,private,"
            + SECRET
            + ",01,,0x";
    assertThat(
            adminOf(store)
                .imports()
                .run("test", DeviceSheet.parse(sheet.getBytes(UTF_8)), false)
                .notes())
        .anyMatch(it -> it.startsWith("Line 2 has the same sender_id as the device 'first'"));
    assertThat(named("01", "")).isEqualTo("second");
    assertThat(named("01", null)).as("either could have sent it").isNull();

    devices().remove("test", "first");
    assertThat(named("01", null)).isEqualTo("second");

    add("plain", oscore(SECRET, "01", "", null));
    assertThat(named("01", null)).isEqualTo("plain");
    assertThat(named("01", "")).isEqualTo("second");
  }

  @Test
  void noTwoDevicesDeriveTheSameKey() {
    add("first", oscore(SECRET, "01", "02", null));

    // Sender id, recipient id and salt. HKDF pads a salt with zeros.
    for (String clash : List.of("03,02,", "02,01,", "02,03,", "03,01,", "03,02,0000")) {
      String[] parts = clash.split(",", -1);
      TypedKeys keys =
          new TypedKeys(SECRET, parts[2], parts[0], parts[1], null, null, null, null, null);
      assertThatThrownBy(() -> add("second", keys))
          .as(clash)
          .hasMessageStartingWith("It derives the same key as the device 'first'")
          .hasMessageNotContaining(SECRET);
    }
    add("second", oscore(SECRET, "03", "04", null));
  }

  @Test
  void norDoesOneShareAKeyWithAnExport() {
    Credentials given = enrol("lamp");
    add("twin", oscore(OTHER, "77", "", null));
    TypedKeys copied =
        oscore(HEX.formatHex(given.masterSecret()), "77", HEX.formatHex(given.recipientId()), null);

    assertThatThrownBy(() -> devices().replaceKeys("test", "twin", "" + given.cipher(), copied))
        .hasMessageStartingWith("It derives the same key as the device 'lamp'");
  }

  @Test
  void numbersStartAboveTheEarlierServersAndMoveNoOtherDevices() {
    memory = start();
    long now = SequenceClock.now();
    add("lamp", from(1L << 39));

    assertThat(send("lamp", 4)).isGreaterThanOrEqualTo((1L << 39) + now - SequenceClock.FIRST);
    assertThat(store.counters().highWater())
        .isLessThan(SequenceClock.now() + SequenceClock.MAX_LEAD);
  }

  @Test
  void keysThatComeAgainRepeatNoNumberAndReviveNoSession() {
    memory = start();
    add("lamp", from(1L << 33));
    long end = send("lamp", 1 << 16) + (1 << 16);
    ContextStore.Retention session =
        memory.contexts.retain(memory.contexts.find("lamp").orElseThrow());

    devices().remove("test", "lamp");
    add("lamp", from(0));
    long next = send("lamp", 1 << 16);
    assertThat(next).isGreaterThanOrEqualTo(end);
    assertThat(session.isCurrent()).isFalse();

    devices().replaceKeys("test", "lamp", null, from(0));
    assertThat(send("lamp", 4)).isGreaterThanOrEqualTo(next + (1 << 16));
  }

  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "It restores an SQLite file")
  void norDoKeysThatARestoreHasLost() {
    enrol("other");
    Path backup = backUp();
    memory = start();
    add("lamp", from(1L << 33));
    long end = send("lamp", 5000) + 5000;

    restore(backup);
    add("renamed", from(0));

    assertThat(send("renamed", 4)).isGreaterThanOrEqualTo(end);
  }

  @Test
  @DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "It restores an SQLite file")
  void aRestoreRevivesNoAccessThoughIdentitiesHaveChanged() {
    for (String id : List.of("kept", "replaced", "blocked", "removed")) {
      add(id, TypedKeys.psk(id, SECRET));
    }
    Path backup = backUp();
    for (String id : List.of("replaced", "blocked", "removed")) {
      devices().replaceKeys("test", id, null, TypedKeys.psk(id + "-2", OTHER));
    }
    adminOf(store)
        .contexts()
        .set("test", Contexts.Target.device("blocked"), new ContextChange("blocked", null, null));
    devices().remove("test", "removed");

    restore(backup);

    assertThat(keyOf("kept")).isEqualTo(SECRET);
    assertThat(keyOf("replaced")).isNotEqualTo(SECRET);
    assertThat(adminOf(store).views().view(devices().get("blocked")).level()).isEqualTo("blocked");
    assertThat(idsIn(store)).doesNotContain("removed");
  }

  @Test
  void keysThatWereRefusedForALostMarkComeBackFarAboveTheirCounter() {
    add("lamp", from(0));
    // As after a clock that leapt ahead. No mark knows of it, and the gateway went on from there.
    long known = SequenceClock.now() + (1L << 28);
    store.database().change(() -> store.devices().raiseCounters(known));
    store.database().write(store.devices()::refuseEverySecret);

    devices().remove("test", "lamp");
    add("lamp", from(0));
    memory = start();

    assertThat(send("lamp", 4)).isGreaterThan(known + (1L << 25));
  }

  @Test
  void aPreSharedKeyThatIsSpeltInHexadecimalCountsForWhatItSpells() {
    Map.of(
            SECRET,
            128,
            "0x" + SECRET + OTHER,
            256,
            "123e4567-e89b-42d3-a456-426614174000",
            128,
            SECRET.substring(16),
            128,
            SECRET.replace('0', 'z'),
            256)
        .forEach(
            (text, bits) -> {
              TypedKeys keys = new TypedKeys(null, null, null, null, null, null, "id", null, text);
              assertThat(add("meter", keys).credential().bits()).as(text).isEqualTo(bits);
              devices().remove("test", "meter");
            });
  }

  @Test
  void aLostMarkRefusesNoPreSharedKey() {
    add("meter", TypedKeys.psk(IDENTITY, SECRET));
    add("lamp", from(0));

    assertThat(store.database().write(store.devices()::refuseEverySecret)).isOne();
    assertThat(devices().get("meter").credential().state()).isEqualTo(Credential.State.EXPORTED);
  }
}
