package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.gateway.common.BadRowsException;
import org.ubipri.prisec.gateway.context.ContextChange;
import org.ubipri.prisec.gateway.context.Contexts;
import org.ubipri.prisec.gateway.devices.Credential;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.OscoreCredential;
import org.ubipri.prisec.gateway.devices.sheet.DeviceImport;
import org.ubipri.prisec.gateway.devices.sheet.DeviceSheet;
import org.ubipri.prisec.gateway.devices.sheet.Imported;
import org.ubipri.prisec.internal.table.Sheet;

class ImportTest extends StoreCase {
  private static final String FLEET =
      """
      id,level,environment,owner,groups,profile,cipher,ciphers
      =cmd|x,basic,private,"O'Brien, Zoë",a|b,galaxy-core-prime,ChaCha20-Poly1305,
      Sala 3,rules,public,ana,,,LEA-256-GCM,LEA|Ascon
      """;

  @Test
  void aSpreadsheetsFormOfAFileGivesTheSameFleet() {
    String saved =
        """
        Campus sensors;;;
        ;;;
        Device ID;LEVEL;Environment;Owner;Groups;Profile;Cipher List
        =cmd|x;3;Private;O'Brien, Zoë;"a; b";Galaxy-Core-Prime;

        Sala 3; Rules ;PUBLIC;ana;;;LEA, Ascon
        """;
    load(FLEET);
    String expected = sheet();
    idsIn(store).forEach(id -> devices().remove("test", id));

    adminOf(store)
        .imports()
        .run("test", DeviceSheet.parse(saved.replace("\n", "\r\n").getBytes(UTF_16)), false);

    assertThat(sheet()).isEqualTo(expected).contains("Sala 3,rules,public,ana,,,LEA-256-GCM");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itSaysWhomThePolicyWouldRefuseAndTheWayOut(boolean dryRun) {
    String file =
        """
        id,level,environment,owner,cipher,accept_key_bits
        home,basic,private,,AES-CCM-16-64-128,
        a,basic,public,,AES-CCM-16-64-128,
        b,basic,public,,AES-CCM-16-64-128,
        c,basic,public,,AES-CCM-16-64-128,
        d,basic,public,,AES-CCM-16-64-128,
        excused,basic,public,,AES-CCM-16-64-128,128
        strong,admin,public,,,
        roleless,rules,public,ana,,128
        """;

    Imported done =
        adminOf(store).imports().run("test", DeviceSheet.parse(file.getBytes(UTF_8)), dryRun);

    assertThat(done.refused()).isEqualTo(5);
    assertThat(done.notes())
        .satisfiesExactly(
            it -> assertThat(it).isEqualTo("The policy would refuse 5 of the devices."),
            it ->
                assertThat(it)
                    .contains(
                        "'a', 'b', 'c' and 1 more: ",
                        "has a key under 192 bits",
                        "asks for grants"),
            it -> assertThat(it).isEqualTo("'roleless': The user is Blocked here."),
            it -> assertThat(it).contains("let in 4 of them", "accept_key_bits"));
    assertThat(idsIn(store)).hasSize(dryRun ? 0 : 8);
  }

  @Test
  void aKeyThatIsTooShortForItsPlaceIsCountedToo() {
    String file =
        "id,level,environment,psk_identity,psk_hex\nshort,admin,private,short,8f3a1c77d20be9645a01fe38c4b7926d";

    Imported done =
        adminOf(store).imports().run("test", DeviceSheet.parse(file.getBytes(UTF_8)), true);

    assertThat(done.refused()).isOne();
    assertThat(done.notes().toString())
        .contains("'short': Its secret has 128 bits", "let in 1 of them")
        .doesNotContain("grants");
  }

  @Test
  void theColumnOfExceptionsIsAuditedAndWrittenAgain() {
    load("id,level,environment,accept_key_bits\nmeter,basic,public,128\nlamp,basic,public,\n");
    String written = sheet();
    assertThat(store.audit().page("meter", null, Long.MAX_VALUE, 9).toString())
        .contains("128 key bits are accepted");
    idsIn(store).forEach(id -> devices().remove("test", id));

    load(written);

    assertThat(devices().get("meter").waivers().keyBits()).isEqualTo(128);
    assertThat(devices().get("lamp").waivers().keyBits()).isZero();
    assertThatThrownBy(() -> load("id,level,environment,accept_key_bits\nodd,basic,public,64\n"))
        .isInstanceOfSatisfying(
            BadRowsException.class, it -> assertThat(it.problems().get(0)).contains("128 or 192"));
  }

  @Test
  void anExportedSheetDoesNotPutADeviceBackInAPlaceThatItLeft() {
    enrol("lamp");
    adminOf(store).contexts().leave("test", Contexts.Target.device("lamp"));

    assertThat(sheet()).contains("lamp,basic,unknown");
  }

  @Test
  void anExportedSheetHoldsNoFormulaAndImportsAgain() {
    load(FLEET);
    String exported = sheet();
    idsIn(store).forEach(id -> devices().remove("test", id));

    load(exported);

    assertThat(exported).doesNotContainPattern("(?m)^\"?=");
    assertThat(idsIn(store)).containsExactlyInAnyOrder("=cmd|x", "Sala 3");
  }

  @Test
  void everyBadRowIsNamedAndNothingIsImported() {
    enrol("old");
    String rows =
        """
        id,level,environment,profile,ciphers
        good,basic,private
        a,boss,private
        b,basic,
        good,basic,private
        old,basic,private
        ../up,basic,private
        c,rules,private
        d,basic,private,no-such-board
        e,basic,private,,DES
        8.61234E+14,basic,private
        f,basic,private,,,extra
        """;

    assertThatThrownBy(() -> load(rows))
        .isInstanceOfSatisfying(
            BadRowsException.class,
            e ->
                assertThat(e.problems())
                    .zipSatisfy(
                        List.of(
                            ":3: .*'boss'",
                            ":4: .*environment is missing",
                            ":5: .*line 2",
                            ":6: .*already",
                            ":7: .*slash",
                            ":8: .*owner",
                            ":9: .*no-such-board",
                            ":10: .*DES",
                            ":11: .*rounded",
                            ":12: .*more cells"),
                        (problem, pattern) -> assertThat(problem).containsPattern(pattern)));
    assertThat(idsIn(store)).containsExactly("old");
  }

  @Test
  void checkingStopsAtAThousandWrongRows() {
    assertThatThrownBy(() -> load("id,level,environment\n" + "a\n".repeat(2000)))
        .isInstanceOfSatisfying(
            BadRowsException.class,
            e -> assertThat(e.problems()).hasSize(1000).last().asString().endsWith("not checked."));
  }

  @Test
  void aDryRunCountsAndChangesNothing() {
    Sheet sheet =
        DeviceSheet.parse("id,level,environment,Room\na,basic,private,ana\n".getBytes(UTF_8));

    assertThat(adminOf(store).imports().run("test", sheet, true).devices()).isOne();
    assertThat(sheet.unknownHeadings()).containsExactly("Room");
    assertThat(store.devices().count()).isZero();
  }

  @Test
  void aLargeImportBringsNothingIntoMemoryAndHoldsUpNoBlock() {
    enrol("lamp");
    try (Memory memory = start()) {
      load(rows(1200));
      adminOf(store)
          .contexts()
          .set("test", Contexts.Target.device("lamp"), new ContextChange("blocked", null, null));
      devices().remove("test", "new 7");

      memory.feed.sync();

      assertThat(memory.devices.get("lamp").device().whereabouts().assigned().levelName())
          .isEqualTo("blocked");
      assertThat(memory.devices.size()).isEqualTo(1200);
      assertThat(memory.devices.inMemory()).isOne();
    }
  }

  @Test
  void aRepeatedIdIsFoundHoweverFarApartItsRowsAre() {
    assertThatThrownBy(() -> load(rows(2500) + "new 3,basic,private\n"))
        .isInstanceOfSatisfying(
            BadRowsException.class,
            e ->
                assertThat(e.problems())
                    .singleElement()
                    .asString()
                    .containsPattern(":2502: .*line 5 too"));
    assertThat(store.devices().count()).isZero();
  }

  @Test
  void aSheetOfSeveralPagesHasEachDeviceOnce() {
    load(rows(2000));

    assertThat(sheet().lines()).hasSize(2001).doesNotHaveDuplicates();
  }

  @Test
  void aTakenSenderIdIsToldApartFromTheRestOfItsPage() {
    enrol("lamp");
    Device lamp = devices().get("lamp");
    Credential own = lamp.credential();
    List<Device> page =
        Stream.of(own.identity(), "0102030405")
            .map(
                it ->
                    new OscoreCredential(
                        Cipher.AES_256_GCM,
                        it,
                        "",
                        null,
                        "sealed " + it,
                        Credential.State.NOT_EXPORTED,
                        own.since()))
            .map(it -> new Device(it.identity(), lamp.description(), lamp.whereabouts(), it))
            .toList();

    assertThat(store.database().write(() -> store.devices().addUnexported(page)))
        .containsExactly(page.get(0));
    assertThat(idsIn(store)).containsExactlyInAnyOrder("0102030405", "lamp");
  }

  private static String rows(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> "new " + i + ",basic,private\n")
        .collect(Collectors.joining("", "id,level,environment\n", ""));
  }

  @Test
  void aDeviceThatIsAddedDuringAnImportIsNotReplacedByIt() {
    DeviceImport pending = prepare("id,level,environment\ndoor,admin,public\nlamp,admin,public");
    enrol("lamp");

    assertThatThrownBy(() -> pending.commit("test"))
        .isInstanceOfSatisfying(
            BadRowsException.class,
            e -> assertThat(e.problems()).singleElement().asString().contains("enrolled already"));
    assertThat(idsIn(store)).containsExactly("lamp");
  }

  @Test
  void keysThatAreRotatedDuringAnImportSealItsSecrets() {
    DeviceImport pending = prepare("id,level,environment\nlamp,admin,public");
    String key = store.keyRotation().rotate("test").key();
    pending.commit("test");

    byte[] sealed = Base64.getDecoder().decode(devices().get("lamp").credential().sealed());
    assertThat(sealed).containsSequence(key.getBytes(UTF_8));
  }

  private DeviceImport prepare(String csv) {
    return adminOf(store).imports().prepare(DeviceSheet.parse(csv.getBytes(UTF_8)));
  }

  private void load(String csv) {
    adminOf(store).imports().run("test", DeviceSheet.parse(csv.getBytes(UTF_8)), false);
  }

  private String sheet() {
    StringBuilder text = new StringBuilder();
    DeviceSheet.write(store.devices().pages(null), text);
    return text.toString();
  }
}
