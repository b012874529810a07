package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.gateway.context.ContextChange;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.export.CredentialFormat;
import org.ubipri.prisec.gateway.devices.export.ExportFolder;
import org.ubipri.prisec.gateway.devices.export.ExportFormat;
import org.ubipri.prisec.gateway.operators.Token;
import org.ubipri.prisec.gateway.operators.Tokens;
import tools.jackson.databind.json.JsonMapper;

class SecretsTest extends StoreCase {
  @Test
  void noFileOfTheDatabaseHoldsASecretAndAllAreTheOwnersAlone() throws IOException {
    byte[] secret = enrol("lamp").masterSecret();
    start();

    for (Path file : files()) {
      String content = HexFormat.of().formatHex(Files.readAllBytes(file));
      for (byte[] form :
          List.of(
              secret,
              HexFormat.of().formatHex(secret).getBytes(UTF_8),
              Base64.getEncoder().withoutPadding().encode(secret))) {
        assertThat(content).doesNotContain(HexFormat.of().formatHex(form));
      }
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .as("%s", file)
          .isEqualTo("rw-------");
    }
  }

  @Test
  void aBlockOrARemovalTakesEffectEvenIfTheKeysHaveGone() throws IOException {
    enrol("lamp");
    enrol("lock");
    Memory running = start();
    Files.delete(home.keys());

    adminOf(store)
        .contexts()
        .set("test", Contexts.Target.device("lamp"), new ContextChange("blocked", null, null));
    devices().remove("test", "lock");
    running.feed.sync();

    assertThat(running.devices.get("lamp").device().whereabouts().assigned().levelName())
        .isEqualTo("blocked");
    assertThat(running.contexts.find("lock")).isEmpty();
  }

  @Test
  void aSecretThatWaitsForTheKeysHoldsUpNoOtherChange() throws IOException {
    enrol("lamp");
    Tokens tokens = adminOf(store).tokens();
    String leaked = tokens.create("test", "leaked", Token.Scope.ADMIN);
    Memory running = start();
    Enrolment renewed = new Enrolment("lamp", export(store, "lamp"));
    Path aside = Files.move(home.keys(), home.root().resolve("aside"));
    tokens.revoke("test", "leaked");

    running.feed.sync();

    assertThat(running.tokens.find(leaked)).isEmpty();
    assertThat(running.contexts.find("lamp")).isEmpty();
    assertThatThrownBy(running.devices::openSecrets).hasMessageContaining("keys.json is missing");
    Files.move(aside, home.keys());
    running.devices.openSecrets();
    assertThat(running.contexts.find("lamp")).contains(renewed);
  }

  @Test
  void aRevokedTokenDoesNotOutliveTheGrace() {
    Tokens tokens = adminOf(store).tokens();
    String leaked = tokens.create("test", "leaked", Token.Scope.ADMIN);
    String kept = tokens.create("test", "kept", Token.Scope.ADMIN);
    Memory frozen = start();
    tokens.revoke("test", "leaked");

    frozen.feed.lease().setTerm(Duration.ZERO);

    assertThat(frozen.tokens.find(leaked)).isEmpty();
    assertThat(frozen.tokens.find(kept)).isPresent();
  }

  /** aiocoap sends in the clear if nothing matches. */
  @Test
  void aiocoapsCredentialsCoverEveryUri() {
    String file =
        CredentialFormat.AIOCOAP
            .files(Credentials.generate(Cipher.AES_256_GCM), ".")
            .get("credentials.json");

    assertThat(JsonMapper.shared().readTree(file).propertyNames()).containsExactly("*");
  }

  @Test
  void afterARotationTheOldKeyCanGoAndDevicesNoticeNothing() throws IOException {
    Credentials given = enrol("lamp");
    Memory running = start();
    String oldKey = Keyring.load(home.keys()).sealingKeyId();
    String oldSealed = devices().get("lamp").credential().sealed();
    long before = running.contexts.reserve(new Enrolment("lamp", given), 64);

    store.keyRotation().rotate("test");
    Keyring.update(home.keys(), KeyChange.retire(oldKey));
    Credentials later = enrol("new");
    running.feed.sync();

    assertThat(running.contexts.find("new").orElseThrow().credentials()).isEqualTo(later);
    assertThat(running.contexts.reserve(new Enrolment("lamp", given), 1000))
        .isGreaterThanOrEqualTo(before + 64);
    assertThat(start().contexts.find("lamp").orElseThrow().credentials()).isEqualTo(given);
    for (Path file : files()) {
      assertThat(new String(Files.readAllBytes(file), UTF_8)).doesNotContain(oldSealed);
    }
  }

  @Test
  void missingOrForeignKeysStopTheStartAndAreNotReplaced() throws IOException {
    enrol("lamp");
    Files.delete(home.keys());
    assertThatThrownBy(this::start).hasMessageContaining("keys.json is missing");

    Keyring.create(home.keys());
    assertThatThrownBy(this::start)
        .hasMessageContaining(TestDatabase.isShared() ? "lacks key" : "does not open");
  }

  @Test
  void aSecretMovedToAnotherDeviceDoesNotOpen() {
    enrol("lamp");
    enrol("lock");
    Credential own = devices().get("lock").credential();
    Credential moved = own.withSealed(devices().get("lamp").credential().sealed());
    store.database().change(() -> store.devices().save(List.of(devices().get("lock").with(moved))));

    Memory memory = start();

    assertThat(memory.contexts.find("lock")).isEmpty();
    assertThat(memory.contexts.find("lamp")).isPresent();
  }

  @Test
  void everyExportMakesANewSecretAndTheOldOneReservesNothing() {
    Credentials first = enrol("lamp");
    Memory stale = start();
    stale.contexts.reserve(new Enrolment("lamp", first), 64);

    Credentials second = export("lamp");

    assertThat(second.masterSecret()).isNotEqualTo(first.masterSecret());
    assertThat(second.senderId()).isEqualTo(first.senderId());
    assertThatThrownBy(() -> stale.contexts.reserve(new Enrolment("lamp", first), 128))
        .isInstanceOf(ProtectionException.class);
  }

  @Test
  void anExportThatCannotBeWrittenLeavesTheOldSecretAndNoFiles() throws IOException {
    Credentials given = enrol("lamp");
    Path out = Files.createDirectory(folder.resolve("out"));
    Files.writeString(out.resolve("credentials.json"), "in use");

    assertThatThrownBy(
            () ->
                new ExportFolder(
                        devices(),
                        "test",
                        new ExportFormat(CredentialFormat.AIOCOAP, false),
                        out,
                        new ExportFolder.Listener() {})
                    .write(devices().get("lamp")))
        .hasMessageContaining("exists already");

    assertThat(out.resolve("context/secret.json")).doesNotExist();
    assertThat(out.resolve("credentials.json")).hasContent("in use");
    assertThat(start().contexts.find("lamp").orElseThrow().credentials()).isEqualTo(given);
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> all = Files.walk(home.folder())) {
      return all.filter(Files::isRegularFile).toList();
    }
  }
}
