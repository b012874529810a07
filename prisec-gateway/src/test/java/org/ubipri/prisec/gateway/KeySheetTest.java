package org.ubipri.prisec.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.gateway.common.BadRowsException;
import org.ubipri.prisec.gateway.devices.OscoreCredential;
import org.ubipri.prisec.gateway.devices.own.HexCell;
import org.ubipri.prisec.gateway.devices.sheet.DeviceImport;
import org.ubipri.prisec.gateway.devices.sheet.DeviceSheet;
import org.ubipri.prisec.gateway.devices.sheet.Imported;

/** Files that bring devices' own keys. */
@DisabledIf(value = TestDatabase.IS_SHARED, disabledReason = "OwnKeysTest imports into PostgreSQL")
class KeySheetTest extends StoreCase {
  private static final String SECRET = "0102030405060708090a0b0c0d0e0f10";
  private static final String OSCORE =
      "master_secret,master_salt,sender_id,recipient_id,id_context";
  private static final String PSK = "psk_identity,psk_hex,psk_text";

  /** The rows are those of d2, d3 and so on, after their lines. */
  private static String csv(String columns, String... rows) {
    StringBuilder text = new StringBuilder("id,level,environment," + columns + "\n");
    for (int i = 0; i < rows.length; i++) {
      text.append(
          "d"
              + (i + 2)
              + ",basic,private,"
              + rows[i].replace("KEY", SECRET).replace('`', '"')
              + "\n");
    }
    return text.toString();
  }

  private Imported load(String csv) {
    return load(csv.getBytes(UTF_8));
  }

  private Imported load(byte[] csv) {
    return adminOf(store).imports().run("test", DeviceSheet.parse(csv), false);
  }

  private List<String> problemsOf(String csv) {
    return catchThrowableOfType(BadRowsException.class, () -> load(csv)).problems();
  }

  private Credentials contextOf(String id) {
    return devices().get(id).baseContext(store.keys().vault());
  }

  private String textKeyOf(String id) {
    return new String(devices().get(id).credential().unseal(store.keys().vault(), id), UTF_8);
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }

  @Test
  void rfc8613sParametersAreTakenFromTheDevicesSide() {
    Imported done =
        load(
            csv(
                OSCORE,
                "KEY,9e7ca92223786340,,01,",
                "KEY,,00,01,",
                "KEY,9e7ca92223786340,,01,37cbf3210017a2d3"));

    Credentials first =
        Credentials.of(
            Cipher.AES_CCM_16_64_128, hex(SECRET), hex("9e7ca92223786340"), hex(""), hex("01"));
    assertThat(contextOf("d2")).isEqualTo(first);
    assertThat(contextOf("d3").masterSalt()).isEmpty();
    assertThat(contextOf("d4")).isEqualTo(first.withIdContext(hex("37cbf3210017a2d3")));
    assertThat(done.withOwnKeys()).isEqualTo(3);
    assertThat(done.notes())
        .anyMatch(it -> it.startsWith("Line 4 has the same sender_id as line 2."));
    assertThat(adminOf(store).diagnose("d4").findings())
        .anyMatch(it -> it.startsWith("'d2' has the same sender id"));
  }

  @Test
  void harmlessSpellingsGiveTheSameBytes() {
    for (String typed :
        List.of(
            "000aff",
            "000AFF",
            "0x000aFF",
            "'000aff",
            "=\"000aff\"",
            "00 0a ff",
            "00:0A:FF",
            "h'000aff'",
            " 000aff ")) {
      assertThat(HexCell.parse("it", typed)).as(typed).isEqualTo(hex("000aff"));
    }
    assertThat(HexCell.parse("it", "12e4")).isEqualTo(hex("12e4"));
    assertThat(HexCell.parse("it", "0x12345678901234500000")).hasSize(10);
  }

  @Test
  void aMangledCellIsRefusedWithItsLineAndCauseAndIsNotRepeated() {
    List<List<String>> cases =
        Stream.of(
                "1.23457E+31|scientific",
                "1,2E+05|scientific",
                "1E+20|scientific",
                "987|leading zero",
                "9876|shorter than others",
                "98765432109876500000|past the 15th",
                "9876543210987650|16th digit",
                "02/03/2001|a date",
                "2001-02-03|a date",
                "01.02.2003|a date",
                "3-Dec|a date",
                "Dec-10|a date",
                "1:02|time of day",
                "01:02:00|time of day",
                "98,76|decimal",
                "9,876,543|thousands",
                "9 876 543|thousands",
                "#NAME?|formula's error",
                "#N/A|formula's error",
                "=B7|a formula",
                "9z|not hexadecimal")
            .map(it -> List.of(it.split("\\|")))
            .toList();
    Stream<String> rows =
        IntStream.range(0, cases.size())
            .mapToObj(i -> "KEY,`%s`,0x%02x,,".formatted(cases.get(i).get(0), i));

    List<String> problems = problemsOf(csv(OSCORE, rows.toArray(String[]::new)));

    assertThat(problems).hasSameSizeAs(cases);
    for (int i = 0; i < cases.size(); i++) {
      assertThat(problems.get(i))
          .startsWith("upload:" + (i + 2) + ": master_salt ")
          .contains(cases.get(i).get(1))
          .doesNotContain(cases.get(i).get(0));
    }
  }

  @Test
  void aServersNumberMayHaveAFractionOfZero() {
    load(csv(OSCORE + ",server_sequence_number", "KEY,,01,,,5000000000.0"));

    assertThat(((OscoreCredential) devices().get("d2").credential()).offset() + SequenceClock.FIRST)
        .isBetween(5_000_000_000L, 5_000_001_000L);
  }

  @Test
  void aColumnThatKeptALeadingZeroHasLostNone() {
    assertThat(load(csv(OSCORE, "KEY,01,01,,", "KEY,02,10,,", "KEY,03,0100,,")).devices())
        .isEqualTo(3);
  }

  @Test
  void unfitKeysAreRefused() {
    assertThat(
            problemsOf(
                csv(
                    OSCORE + ",cipher,server_sequence_number",
                    "0102030405060708090a0b0c0d0e0f,,01,,,,",
                    "KEY,,01,01,,,",
                    "KEY,,0a0b0c0d0e0f0a0b,,,,",
                    "KEY,,0a0b0c0d0e0f0a,,,AES-256-GCM,",
                    ",,01,,,,",
                    "KEY,,01,,,,1.1E+12",
                    "KEY,,01,,,,1099511627775",
                    ",,,,,,",
                    "KEY,,0a0b0c0d0e0f0a,,,,")))
        .zipSatisfy(
            List.of(
                "has 120 bits",
                "are the same",
                "at most 7",
                "at most 6",
                "master_secret is missing",
                "whole number",
                "too few numbers",
                "keys are missing"),
            (problem, cause) -> assertThat(problem).contains(cause));
    assertThat(
            problemsOf(
                csv(
                    PSK + ",cipher",
                    ",KEY,,",
                    "a,,,",
                    "a,KEY,KEY,",
                    "a,,fifteen letters,",
                    "KEY,KEY,,",
                    "3.5E+14,KEY,,",
                    "a,KEY,,AES-256-GCM")))
        .zipSatisfy(
            List.of(
                "psk_identity is missing",
                "psk_text is missing",
                "both",
                "has 120 bits",
                "in the clear",
                "rounded",
                "no base cipher"),
            (problem, cause) -> assertThat(problem).contains(cause).doesNotContain(SECRET));
    assertThat(problemsOf(csv("master_secret,sender_id", "KEY,01")))
        .singleElement()
        .asString()
        .contains("recipient_id is missing");
  }

  @Test
  void aClashNamesBothSides() {
    Credentials exported = enrol("lamp");
    load(csv(OSCORE, "KEY,ee,aa,bb,").replace("d2", "old"));

    assertThat(
            problemsOf(
                csv(
                    OSCORE,
                    "KEY,,01,02,",
                    "KEY,ff,01,02,",
                    "KEY,,02,01,",
                    "KEY,,03,02,",
                    "KEY,dd,aa,,",
                    "KEY,ee,cc,bb,")))
        .zipSatisfy(
            List.of(
                "upload:3: It has the same sender_id as line 2",
                "upload:4: It derives the same key as line 2",
                "upload:5: It derives the same key as line 2",
                "upload:6: It has the same sender_id as the device 'old'",
                "upload:7: It derives the same key as the device 'old'"),
            (problem, start) -> assertThat(problem).startsWith(start).doesNotContain(SECRET));
    HexFormat hex = HexFormat.of();
    String copy =
        "0x%s,,aaaa,0x%s,,%s"
            .formatted(
                hex.formatHex(exported.masterSecret()),
                hex.formatHex(exported.recipientId()),
                exported.cipher());
    assertThat(problemsOf(csv(OSCORE + ",cipher", copy)))
        .singleElement()
        .asString()
        .startsWith("upload:2: It derives the same key as the device 'lamp'");
  }

  @Test
  void keysThatAreEnrolledDuringAnImportAreNotOverwrittenOrShared() {
    byte[] file = csv(OSCORE, "KEY,,01,02,").getBytes(UTF_8);
    try (DeviceImport prepared = adminOf(store).imports().prepare(DeviceSheet.parse(file))) {
      load(csv(OSCORE, "KEY,,02,01,").replace("d2", "quicker"));

      assertThatThrownBy(() -> prepared.commit("test")).isInstanceOf(BadRowsException.class);
    }
    assertThat(idsIn(store)).containsExactly("quicker");
  }

  @Test
  void aRotationOfTheKeyringDuringAnImportKeepsItsKeys() {
    byte[] file = csv(OSCORE, "KEY,,01,02,").getBytes(UTF_8);
    try (DeviceImport prepared = adminOf(store).imports().prepare(DeviceSheet.parse(file))) {
      String old = store.keys().vault().sealingKey();
      store.keyRotation().rotate("test");
      Keyring.update(home.keys(), KeyChange.retire(old));
      prepared.commit("test");
    }
    assertThat(contextOf("d2").masterSecret()).isEqualTo(hex(SECRET));
  }

  @Test
  void textIsTakenExactlyOrNotAtAll() {
    load(
        csv(PSK, "a,,` pass, phrase ``one`` `", "b,,'=starts like a formula", "c,,zwölf Boxkämpfer")
            .getBytes(UTF_16));

    assertThat(Stream.of("d2", "d3", "d4").map(this::textKeyOf))
        .containsExactly(" pass, phrase \"one\" ", "'=starts like a formula", "zwölf Boxkämpfer");
    assertThat(
            problemsOf(
                csv(PSK, "x,,a phrase that ends ", "y,,a phrase that is cut,")
                    .replace("\nd", "\nx")))
        .zipSatisfy(
            List.of("ends with a space", "more cells"),
            (problem, cause) -> assertThat(problem).contains(cause));
    byte[] legacy = csv(PSK, "z,,zwölf Boxkämpfer").replace("\nd", "\nx").getBytes(ISO_8859_1);
    assertThat(catchThrowableOfType(BadRowsException.class, () -> load(legacy)).problems())
        .singleElement()
        .asString()
        .contains("UTF-8");
  }

  @Test
  void aFileIsNeverImportedWithoutItsKeys() {
    for (String heading :
        List.of(
            "key",
            "PSK",
            "Secret",
            "secert",
            "Pasword",
            "AppKey",
            "pre-shared key",
            "master_secrt",
            "OSCORE salt",
            "Senha")) {
      assertThatThrownBy(() -> load(csv(heading, "KEY")))
          .as(heading)
          .hasMessageContaining("the column '" + heading + "' looks like");
    }
    assertThatThrownBy(() -> load(csv(OSCORE + ",AEAD alg", "KEY,,01,,,3")))
        .hasMessageContaining("looks like keys");
    assertThat(problemsOf(csv("", "KEY"))).singleElement().asString().contains("no heading");
    assertThat(idsIn(store)).isEmpty();

    assertThat(load(csv(PSK + ",own_keys,Keypad", "a,KEY,,,x", ",,,No,y")).withOwnKeys()).isOne();
    StringBuilder listed = new StringBuilder();
    DeviceSheet.write(store.devices().pages(null), listed);
    idsIn(store).forEach(id -> devices().remove("test", id));
    assertThat(problemsOf(listed.toString()))
        .singleElement()
        .asString()
        .startsWith("upload:2: Its keys are missing");
  }

  @Test
  void norWithoutKeysThatOnlyTheirCellsGiveAway() {
    for (String heading : List.of("Token", "PMK", "OSCORE MS", "密钥")) {
      assertThat(problemsOf(csv(heading, "KEY")))
          .singleElement()
          .asString()
          .contains("upload:2: Its cell under '" + heading + "' looks like a key")
          .doesNotContain(SECRET);
    }

    assertThat(load(csv("Token,own_keys", "KEY,no")).devices()).isOne();
    String names = csv("UUID,Firmware SHA-256,Token", "KEY,KEYKEY,17").replace("\nd", "\nx");
    assertThat(load(names).devices()).isOne();
  }

  @Test
  void aKeyThatSlippedIntoAnotherColumnIsNotRepeated() {
    assertThat(
            problemsOf(
                "id,level,environment,psk_text,psk_identity\nd,private,correct horse battery,urn:d\n"))
        .singleElement()
        .asString()
        .doesNotContain("horse");
  }

  @Test
  void oneDevicesKeysComeFromItsRow() throws IOException {
    Path fleet = Files.writeString(folder.resolve("fleet.csv"), csv(PSK, "two,KEY,", "three,KEY,"));
    Path single =
        Files.writeString(folder.resolve("one.csv"), "PSK identity;PSK hex\none;" + SECRET);

    assertThat(DeviceSheet.keysOf("d3", fleet, null).keys().pskIdentity()).isEqualTo("three");
    assertThat(DeviceSheet.keysOf("any", single, null).keys().pskHex()).isEqualTo(SECRET);
    assertThatThrownBy(() -> DeviceSheet.keysOf("d4", fleet, null)).hasMessageContaining("no row");
    Files.writeString(single, "\ntwo;" + SECRET, StandardOpenOption.APPEND);
    assertThatThrownBy(() -> DeviceSheet.keysOf("any", single, null))
        .hasMessageContaining("Keep one row");
  }

  @Test
  void anExceptionComesWithItsRowAndIsAudited() {
    load(csv(PSK + ",accept_key_bits", "a,KEY,,128", "b,KEY,,"));

    assertThat(devices().get("d2").waivers().keyBits()).isEqualTo(128);
    assertThat(adminOf(store).events("d2", null, 9))
        .singleElement()
        .asString()
        .contains("128 key bits are accepted");
    assertThat(adminOf(store).events("d3", null, 9)).isEmpty();
  }
}
