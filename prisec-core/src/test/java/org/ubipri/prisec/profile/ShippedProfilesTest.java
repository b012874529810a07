package org.ubipri.prisec.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.Fixtures;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.testkit.Corpus;

/** Holds the shipped files against the tables that they were taken from. */
class ShippedProfilesTest {
  private static final int MIB = 1 << 20;

  private static List<String[]> table(String name) throws IOException {
    return Fixtures.rows(Corpus.path("published/" + name + ".csv"), ",");
  }

  private static void assertCost(Optional<Cost> cost, double amount, Origin origin) {
    assertThat(cost.orElseThrow().amount())
        .isCloseTo(amount, withinPercentage(origin == Origin.PUBLISHED ? 1e-6 : 0.05));
    assertThat(cost.orElseThrow().origin()).isEqualTo(origin);
  }

  private static double number(String text) {
    return Double.parseDouble(text);
  }

  @Test
  void everyFileIsShippedUnderItsNameAndRanksChaCha(@TempDir Path emptyHome) {
    List<String> ids = new ProfileLibrary(emptyHome, List.of()).ids();
    assertThat(
            Fixtures.ROOT.resolve("profiles").toFile().list((in, name) -> name.endsWith(".json")))
        .containsExactlyInAnyOrderElementsOf(ids.stream().map(id -> id + ".json").toList());
    for (String id : ids) {
      assertThat(Profile.named(id).id()).isEqualTo(id);
      assertThat(
              new ProfileLibrary(emptyHome, List.of()).ofClass(Profile.named(id).hardwareClass()))
          .map(Profile::id)
          .contains(id);
      assertThat(Profile.named(id).time(Cipher.CHACHA20_POLY1305, 128)).isPresent();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "galaxy-core-prime, galaxy-core-prime, no",
    "redmi-note-3, redmi-note-3, yes",
    "redmi-note-3-soft-aes, redmi-note-3, no"
  })
  void phonesHoldThePapersFigures(String id, String device, String hardwareAes) throws IOException {
    Profile profile = Profile.named(id);
    List<String[]> speeds = rowsOf("phones-throughput", device, hardwareAes);
    assertThat(speeds).hasSize(48);
    for (String[] row : speeds) {
      int mebibytes = Integer.parseInt(row[3]);
      double seconds = mebibytes / number(row[4]) + mebibytes / number(row[5]);
      assertCost(
          profile.time(Cipher.parse(row[1]), mebibytes * MIB), seconds * 1e9, Origin.PUBLISHED);
    }
    List<String[]> drains = rowsOf("phones-battery", device, hardwareAes);
    assertThat(drains).hasSize(16);
    for (String[] row : drains) {
      assertCost(
          profile.energy(Cipher.parse(row[1]), MIB), number(row[3]) * 1e6 / 1600, Origin.PUBLISHED);
    }
  }

  private static List<String[]> rowsOf(String name, String device, String hardwareAes)
      throws IOException {
    return table(name).stream()
        .filter(row -> row[0].equals(device))
        .filter(row -> !row[1].startsWith("AES") || row[2].equals(hardwareAes))
        .toList();
  }

  @ParameterizedTest
  @CsvSource({
    "arduino-uno, arduino-uno, 1, PUBLISHED",
    "arduino-due, arduino-due, 1, PUBLISHED",
    "nrf52840, nrf52840, 64, PUBLISHED",
    "esp8266, esp8266, 80, PUBLISHED",
    "stm32f103c8t6, arduino-due, 0.857142857, ESTIMATED"
  })
  void boardsHoldNistsFigures(String id, String board, double unitsPerMicro, Origin ofAes)
      throws IOException {
    Profile profile = Profile.named(id);
    for (String variant : List.of("aes-gcm", "ascon128av12")) {
      String[] row = find("nist-mcu", board, 2, variant);
      boolean aes = variant.equals("aes-gcm");
      for (int i = 0; i < 5; i++) {
        assertCost(
            profile.time(aes ? Cipher.AES_128_GCM : Cipher.ASCON_AEAD128, 8 << i),
            1e3 * (number(row[7 + i]) + number(row[12 + i])) / unitsPerMicro,
            aes ? ofAes : Origin.ESTIMATED);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"stm32f103c8t6, STM32F103C8T6", "esp8266, ESP8266"})
  void chaChaEstimatesFollowTheirStatedDerivation(String id, String device) throws IOException {
    String[] chaCha = find("mcu-operations", device, 1, "Chacha20_Encryption");
    double setIv = number(find("mcu-operations", device, 1, "ChaCha_Set_IV")[3]);
    double onAvr = number(find("mcu-operations", "ATmega328", 1, "Chacha20_Encryption")[3]);
    double perByte = number(chaCha[3]) * 41.20 / onAvr;
    double nanos = 2e3 * (setIv + 4 * number(chaCha[3]) + 128 * perByte);

    Profile profile = Profile.named(id);
    assertCost(profile.time(Cipher.CHACHA20_POLY1305, 128), nanos, Origin.ESTIMATED);
    assertCost(
        profile.energy(Cipher.CHACHA20_POLY1305, 128),
        nanos * number(chaCha[2]) / 1e3,
        Origin.ESTIMATED);
  }

  private static String[] find(String name, String device, int column, String value)
      throws IOException {
    return table(name).stream()
        .filter(row -> row[0].equals(device) && row[column].equals(value))
        .findFirst()
        .orElseThrow();
  }
}
