package org.ubipri.prisec.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.gateway.backup.DatabaseMove;
import org.ubipri.prisec.gateway.commands.CommandView;
import org.ubipri.prisec.gateway.commands.Commands;
import org.ubipri.prisec.gateway.commands.Instruction;
import org.ubipri.prisec.gateway.commands.NewCommand;
import org.ubipri.prisec.gateway.commands.StoredCommand;
import org.ubipri.prisec.gateway.config.DefinedPolicy;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.gateway.devices.own.TypedKeys;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.gateway.store.Store;

class DatabaseMoveTest extends FleetCase {
  private static final String ODD = "Zoë's \"lamp\"; 灯";

  private String database;

  @BeforeEach
  void runOnSqlite() throws IOException {
    settings = "";
    a = node("a", null);
    lamp = a.enrol("lamp");
    a.enrol(ODD);
    StoreCase.adminOf(a.store).tokens().createFirst(a.store.home().adminToken());
    a.store.policies().apply("test", DefinedPolicy.named("standards-only"));
    Commands commands = StoreCase.adminOf(a.store).commands();
    NewCommand on =
        new NewCommand(
            Instruction.of(new Payload(0, new byte[] {1})), Duration.ofHours(1), null, null);
    commands.cancel("test", ODD, StoredCommand.hex(commands.send("test", ODD, on).id()));
    commands.send("test", ODD, on);
    use(a.start());
    database = TestDatabase.settings(TestDatabase.server().newDatabase());
  }

  private DatabaseMove.Moved move() throws IOException {
    a.close();
    settings = database;
    Files.writeString(a.home.config(), settings);
    return DatabaseMove.toPostgres(a.home, "test");
  }

  @Test
  void aDeviceWhoseClaimsStayBehindIsChallengedAgain() throws IOException {
    StoreCase.skipChallenge(a.store, "lamp", true);

    move();

    assertThat(node("a", null).store.devices().get("lamp").waivers().skipsChallenge()).isFalse();
  }

  private static List<Object> contentOf(Store store) {
    return List.of(
        store.devices().page(null, "", 10),
        store.tokens().byHash(),
        store.policies().applied(),
        StoreCase.adminOf(store).commands().list(ODD, null, null, 9).stream()
            .map(CommandView::of)
            .toList(),
        store.database().number("SELECT last_command FROM state"));
  }

  @Test
  void everythingArrivesAndNoNumberIsUsedAgain() throws IOException {
    String key = "0102030405060708090a0b0c0d0e0f10";
    Devices devices = StoreCase.adminOf(a.store).devices();
    devices.replaceKeys("test", ODD, null, TypedKeys.psk("urn:odd", key));
    devices.add(
        "test",
        new NewDevice("own", "basic", "private", null, null, null, null, null)
            .with(new TypedKeys(key, "aa", "", "01", "0x", "5000000000", null, null, null)));
    List<Object> before = contentOf(a.store);
    var events = a.store.audit().page(null, null, Long.MAX_VALUE, 99);

    assertThat(move().devices()).isEqualTo(3);

    b = node("b", a).start();
    assertThat(contentOf(b.store)).isEqualTo(before);
    assertThat(b.store.audit().page(null, null, Long.MAX_VALUE, 99))
        .hasSize(events.size() + 1)
        .containsAll(events);
    use(b);
  }

  @Test
  void tenuresFromBeforeTheMoveSayNothingOfTheGatewayThatMoved() throws IOException {
    String name = TestDatabase.server().newDatabase();
    database = TestDatabase.settings(name);
    settings = database;
    node("earlier", a);
    TestDatabase.server()
        .sql(name, "INSERT INTO tenures VALUES (1, '2020-01-01', '3 s', '2020-01-02')");

    move();

    assertThat(node("b", a).start().endOf(2)).isEmpty();
  }

  @Test
  void theFileThatIsLeftServesNoSecretAgain() throws IOException {
    Files.move(move().kept(), a.home.database());
    assertThatThrownBy(() -> Store.open(a.home)).hasMessageContaining("prisec gateway move");

    settings = "";

    assertThat(node("a", null).start().memory.contexts.find("lamp")).isEmpty();
  }

  @Test
  void aMoveThatWasCutShortAtItsLastStepIsFinishedByTheNext() throws IOException {
    Files.move(move().kept(), a.home.database());

    assertThat(move().secretsRefused()).isFalse();

    use(node("a", null).start());
  }

  @Test
  void aDatabaseInUseIsLeftAloneAndSoIsTheFile() throws IOException {
    settings = database;
    b = node("b", null);
    b.enrol("other");

    assertThatThrownBy(this::move).hasMessageContaining("in use already");

    assertThat(StoreCase.idsIn(b.store)).containsExactly("other");
    settings = "";
    use(node("a", null).start());
  }
}
