package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.gateway.activity.Recorder;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.gateway.devices.export.ExportFolder;
import org.ubipri.prisec.gateway.devices.export.ExportFormat;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** A listener that throws stops an export where a kill could, and nothing is tidied up. */
class ExportTest extends StoreCase implements ExportFolder.Listener {
  private final List<String> exported = new ArrayList<>();
  private final List<String> skipped = new ArrayList<>();
  private Runnable afterExport = () -> {};
  private Runnable afterSkip = () -> {};
  private Path out;

  @BeforeEach
  void enrolThree() {
    out = folder.resolve("out");
    Stream.of("a", "b", "c").forEach(id -> add(id, null));
  }

  @Test
  void secretsThatWereCommittedBeforeAStopGetTheirFilesFromTheNextRun() throws IOException {
    afterExport = ExportTest::stop;
    assertThatThrownBy(() -> exportNew(out)).hasMessage("stopped");
    assertThat(namesIn(out)).containsExactly(".prisec-export", "a");
    Credential committed = devices().get("b").credential();
    afterExport = () -> {};

    exportNew(out);

    assertThat(devices().get("b").credential()).isEqualTo(committed);
    assertThat(exported).containsExactlyInAnyOrder("a", "b", "c");
    assertWorking(out, "a", "b", "c");
  }

  @Test
  void draftsThatWereNotCommittedNeverAppear() throws IOException {
    Path obstacle = Files.createFile(Files.createDirectory(out).resolve("c"));
    afterSkip = ExportTest::stop;
    assertThatThrownBy(() -> exportNew(out)).hasMessage("stopped");
    assertThat(namesIn(out)).containsExactly(".prisec-export", "c");
    assertThat(namesIn(out.resolve(".prisec-export"))).hasSize(2);
    Files.delete(obstacle);

    exportNew(out);

    assertWorking(out, "a", "b", "c");
  }

  @Test
  void aDraftWhoseDeviceWasRotatedOrRemovedSinceIsDropped() throws IOException {
    afterExport = ExportTest::stop;
    assertThatThrownBy(() -> exportNew(out)).hasMessage("stopped");
    afterExport = () -> {};
    devices().rotate("test", "b", null);
    devices().remove("test", "c");

    exportNew(out);

    assertWorking(out, "a", "b");
  }

  @Test
  void aDeviceThatAnotherRunTakesFirstIsLeftToIt() throws IOException {
    add("d", "LEA-256-GCM");
    Path other = folder.resolve("other");
    afterSkip = () -> to(other).writeNew(it -> it.id().equals("b"));

    exportNew(out);

    assertWorking(out, "a", "c");
    assertWorking(other, "b");
  }

  @Test
  void aDeviceThatCannotBeWrittenKeepsItsSecretAndStopsNoOther() throws IOException {
    add(".prisec-export", null);
    add("0 lea", "LEA-256-GCM");
    Path old = Files.createDirectories(out.resolve("a")).resolve("credentials.json");
    Files.writeString(old, "in use");

    exportNew(out);

    assertThat(exported).containsExactly("b", "c");
    assertThat(skipped)
        .zipSatisfy(
            List.of("own folder", "aiocoap has no", "exists already"),
            (cause, words) -> assertThat(cause).contains(words));
    assertThat(old).hasContent("in use");
    assertThat(devices().get("a").credential().state()).isEqualTo(Credential.State.NOT_EXPORTED);
  }

  @Test
  void oneDeviceGoesBesideOtherFilesForItsOwnerAlone() throws IOException {
    Files.createFile(Files.createDirectory(out).resolve("notes"));

    List<Path> files = to(out).write(devices().get("a"));

    assertThat(namesIn(out)).containsExactly("context", "credentials.json", "notes");
    assertThat(files).hasSize(3);
    for (Path file : files) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
    assertHoldsSecretOf("a", out);
  }

  @Test
  void aRotationThatComesBetweenIsNotUndone() {
    Device before = devices().get("a");
    Credential rotated = devices().rotate("test", "a", Cipher.AES_256_GCM).credential();

    assertThatThrownBy(() -> to(out).write(before)).hasMessageContaining("changed meanwhile");

    assertThat(devices().get("a").credential().sealed()).isEqualTo(rotated.sealed());
    assertThat(out).isEmptyDirectory();
  }

  @Test
  void onlyADeviceThatWasHeardUnderItsSecretIsSaidToBeCutOff() throws InterruptedException {
    export("a");
    assertThat(devices().cutOffWarning(devices().get("a"))).isEmpty();
    try (Recorder recorder =
        new Recorder(store.database(), store.audit(), new SimpleMeterRegistry())) {
      AccessContext access = AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);
      recorder.saw(
          new Peer("a", access, Cipher.AES_128_GCM),
          new InetSocketAddress(InetAddress.getLoopbackAddress(), 1),
          null);
    }
    assertThat(devices().cutOffWarning(devices().get("a")).orElseThrow()).contains("cuts it off");

    // Times are stored in milliseconds.
    Thread.sleep(2);
    export("a");

    assertThat(devices().cutOffWarning(devices().get("a"))).isEmpty();
  }

  @Override
  public void exported(String id) {
    exported.add(id);
    afterExport.run();
  }

  @Override
  public void skipped(String id, String cause) {
    skipped.add(cause);
    afterSkip.run();
  }

  @ParameterizedTest
  @CsvSource({"aiocoap, 01", "json, 01", "libcoap, 01", "c, ''", "'c,wireshark', ''"})
  void eachClientThatCanTakeAServerIdGetsOne(String format, String serverId) {
    add("meter", "AES-CCM-16-64-128");

    new ExportFolder(devices(), "test", ExportFormat.parse(format), out, this)
        .write(devices().get("meter"));

    assertThat(devices().get("meter").baseContext(store.keys().vault()).recipientId())
        .isEqualTo(HexFormat.of().parseHex(serverId));
  }

  @ParameterizedTest
  @CsvSource({"libcoap, libcoap runs only", "'json,wireshark', Wireshark decrypts only"})
  void aCipherThatTheProgramLacksLeavesTheSecretAsItIs(String format, String cause) {
    export("a");
    Device before = devices().get("a");
    ExportFolder export =
        new ExportFolder(devices(), "test", ExportFormat.parse(format), out, this);

    assertThatThrownBy(() -> export.write(before))
        .hasMessageContainingAll(cause, "rotate ID --cipher AES-CCM-16-64-128");

    assertThat(devices().get("a")).isEqualTo(before);
    assertThat(out).isEmptyDirectory();
  }

  @Test
  void wiresharksTableHoldsTheDevicesSecretAndOutlastsAnInterruption() {
    Stream.of("m1", "m2").forEach(id -> add(id, "AES-CCM-16-64-128"));
    ExportFolder export =
        new ExportFolder(devices(), "test", ExportFormat.parse("Wireshark, libcoap"), out, this);
    afterExport = ExportTest::stop;
    assertThatThrownBy(() -> export.writeNew(it -> it.id().startsWith("m"))).hasMessage("stopped");
    afterExport = () -> {};

    export.writeNew(it -> it.id().startsWith("m"));

    Device device = devices().get("m2");
    String secret =
        HexFormat.of().formatHex(device.baseContext(store.keys().vault()).masterSecret());
    assertThat(out.resolve("m2/oscore.conf")).content().contains(secret);
    assertThat(out.resolve("m2/oscore_contexts"))
        .hasContent(
            "`%s`,`01`,`%s`,``,``,`AES-CCM-16-64-128 (CCM*)`"
                .formatted(device.credential().identity(), secret)
                .replace('`', '"'));
  }

  @ParameterizedTest
  @CsvSource({
    "wireshark, Name its format",
    "'json,c', one client's format",
    "'', libcoap",
    "pcap, wireshark"
  })
  void anExportIsForOneClient(String format, String cause) {
    assertThatThrownBy(() -> ExportFormat.parse(format)).hasMessageContaining(cause);
  }

  private static void stop() {
    throw new IllegalStateException("stopped");
  }

  private void add(String id, String cipher) {
    devices().add("test", new NewDevice(id, "basic", "private", null, null, null, cipher, null));
  }

  private ExportFolder to(Path place) {
    return new ExportFolder(devices(), "test", ExportFormat.parse("aiocoap"), place, this);
  }

  private void exportNew(Path place) {
    to(place).writeNew(device -> true);
  }

  private void assertWorking(Path place, String... ids) throws IOException {
    assertThat(namesIn(place)).containsExactly(ids);
    for (String id : ids) {
      assertHoldsSecretOf(id, place.resolve(id));
    }
  }

  private void assertHoldsSecretOf(String id, Path place) {
    Device device = devices().get(id);
    assertThat(device.credential().state()).isEqualTo(Credential.State.EXPORTED);
    assertThat(place.resolve("context/secret.json"))
        .content()
        .contains(
            HexFormat.of().formatHex(device.baseContext(store.keys().vault()).masterSecret()));
    assertThat(place.resolve("credentials.json")).content().contains(place + "/context/");
  }

  private static List<String> namesIn(Path place) throws IOException {
    try (Stream<Path> all = Files.list(place)) {
      return all.map(it -> it.getFileName().toString()).sorted().toList();
    }
  }
}
