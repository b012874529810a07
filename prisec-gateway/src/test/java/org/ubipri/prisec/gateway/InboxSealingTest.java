package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.gateway.store.Store;

class InboxSealingTest extends StoreCase {
  private static final String COMMAND = "unlock with code 4711";
  private static final byte[] BYTES = COMMAND.getBytes(UTF_8);

  @BeforeEach
  void enrolTwo() {
    enrol("door");
    enrol("lamp");
  }

  @Test
  void aValueIsSealedAndOpensOnlyForItsDevice() throws IOException {
    put("door", BYTES);
    put("lamp", new byte[0]);

    assertThat(valueOf("door")).isEqualTo(BYTES);
    assertThat(valueOf("lamp")).isEmpty();
    assertNotStoredInTheClear();

    store
        .database()
        .update("UPDATE inbox SET content = (SELECT content FROM inbox WHERE device = 'door')");
    assertThatThrownBy(() -> valueOf("lamp"))
        .hasMessageContaining("The inbox of 'lamp' does not open");
  }

  @Test
  void aValueInTheClearIsSealedAtTheNextStart() throws IOException {
    store
        .database()
        .update("INSERT INTO inbox (device, content_format, content) VALUES ('door', 0, ?)", BYTES);

    start().close();

    assertThat(valueOf("door")).isEqualTo(BYTES);
    assertNotStoredInTheClear();
  }

  @Test
  void aValueKeepsItsKeyFromBeingRetiredUntilItIsSealedAnew() {
    put("door", BYTES);
    String old = Keyring.load(home.keys()).sealingKeyId();
    byte[] sealed = stored();
    store.keyRotation().rotate("test");
    store.database().update("UPDATE inbox SET content = ?, sealed_under = ?", sealed, old);
    assertThatThrownBy(() -> store.keyRotation().requireUnused(old))
        .hasMessageContaining("the inboxes of 1");

    store.keyRotation().rotate("test");

    store.keyRotation().requireUnused(old);
    Keyring.update(home.keys(), KeyChange.retire(old));
    assertThat(valueOf("door")).isEqualTo(BYTES);
  }

  @Test
  void aRotationReachesTheValuesOfEveryPage() {
    List<String> ids = IntStream.range(0, 70).mapToObj(i -> "sensor " + i).toList();
    ids.forEach(this::enrol);
    ids.forEach(id -> put(id, id.getBytes(UTF_8)));
    String old = Keyring.load(home.keys()).sealingKeyId();
    assertThat(store.inbox().page("")).hasSize(64);

    store.keyRotation().rotate("test");
    Keyring.update(home.keys(), KeyChange.retire(old));

    ids.forEach(id -> assertThat(valueOf(id)).asString(UTF_8).isEqualTo(id));
  }

  @Test
  void aDamagedKeyringMakesAValueUnavailableUntilItIsPutBack() throws IOException {
    put("door", BYTES);
    // A store that has read the keys keeps them.
    store.close();
    store = Store.open(home);
    byte[] keys = Files.readAllBytes(home.keys());

    Files.writeString(home.keys(), "{");
    assertThatThrownBy(() -> valueOf("door"))
        .isInstanceOf(UnavailableException.class)
        .hasMessageContaining("keys.json");

    Files.write(home.keys(), keys);
    assertThat(valueOf("door")).isEqualTo(BYTES);
  }

  private void put(String device, byte[] value) {
    store.database().change(() -> store.inbox().put(device, new Payload(0, value)));
  }

  private byte[] valueOf(String device) {
    return store.inbox().of(device).orElseThrow().bytes();
  }

  private byte[] stored() {
    return store
        .database()
        .first("SELECT content FROM inbox WHERE device = 'door'", (row, n) -> row.getBytes(1))
        .orElseThrow();
  }

  private void assertNotStoredInTheClear() throws IOException {
    assertThat(new String(stored(), UTF_8)).doesNotContain(COMMAND);
    try (Stream<Path> files = Files.list(home.folder())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(new String(Files.readAllBytes(file), UTF_8))
            .as("%s", file)
            .doesNotContain(COMMAND);
      }
    }
  }
}
