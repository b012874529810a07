package org.ubipri.prisec.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.internal.json.JsonValue;
import org.ubipri.prisec.testkit.Corpus;

class InspectCommandsTest {
  @TempDir Path folder;

  private Cli.Result run(String line) {
    return Cli.packaged(folder).run(line.split(" ", -1));
  }

  @Test
  void detectReadsThisMachine() {
    JsonValue device = run("detect --json").expect(0).json();
    assertThat(device.get("cores").number()).isPositive();
    assertThat(device.get("backends").list()).map(JsonValue::string).contains("jdk");
  }

  @Test
  void detectTellsWhoServesEachCipherAndWhyAnotherDoesNot() {
    JsonValue device = run("detect --backend java --json").expect(0).json();
    assertThat(device.get("nativeMode").string()).isEqualTo("off");
    JsonValue aes = device.get("routes").list().get(0);
    assertThat(aes.get("at64Bytes").string()).isEqualTo("jdk");
    assertThat(aes.get("passedOver").get("bouncy-castle").string()).isEqualTo("estimated slower");
    assertThat(run("detect --backend java").expect(0).out())
        .containsPattern("ChaCha20-Poly1305 .*jdk")
        .containsPattern("LEA-256-GCM +bouncy-castle");
  }

  @Test
  void detectReadsADump() {
    String dump = Corpus.path("cpuinfo/raspberry-pi-4.txt").toString();
    JsonValue pi = Cli.packaged(folder).run("detect", "--cpuinfo", dump, "--json").expect(0).json();
    assertThat(pi.get("architecture").string()).isEqualTo("aarch64");
    assertThat(pi.get("hardwareAes").bool()).isFalse();
  }

  @Test
  void ciphersListsEachWithABackend() {
    assertThat(run("ciphers --json").expect(0).json().list())
        .allMatch(cipher -> !cipher.get("backends").list().isEmpty())
        .map(cipher -> cipher.get("name").as(Cipher::parse))
        .containsExactly(Cipher.values());
  }

  @Test
  void ciphersLeavesOutWhatAConstantTimePolicyBars() throws IOException {
    Files.writeString(
        folder.resolve("strict.json"),
        """
        {"schemaVersion": 1, "name": "strict", "extends": "default", "constantTime": true}""");
    assertThat(run("ciphers --backend java --policy strict.json").expect(0).out())
        .containsPattern("Twofish-128-GCM .* no +none")
        .containsPattern("Ascon-AEAD128 .* yes +bouncy-castle");
  }

  @Test
  void detectCallsAnEstimateAnEstimate() {
    assertThat(run("detect --backend java").expect(0).out()).contains(": estimated slower");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PRISEC_HOEM", "PRISECHOME", "PRISC_HOME", "prisec_home"})
  void aMisspeltVariableDoesNotLeadToAnotherFolder(String name) {
    Cli misspelt = Cli.packaged(folder).with(name, "/state");
    misspelt.run("detect").expect(0);

    assertThat(misspelt.with("PRISEC_HOME", "").run("detect").expect(2).err())
        .contains(name, "Rename it to PRISEC_HOME");
  }

  @Test
  void neitherAnotherVariableNorHelpIsRefused() {
    Cli homeless =
        Cli.packaged(folder).with("PRISEC_HOME", "").with("XDG_DATA_HOME", folder.toString());
    homeless.with("PRISEC_HOST", "h").run("detect").expect(0);
    homeless.with("PRISEC_HOEM", "/state").run("detect", "--help").expect(0);
  }

  @Test
  void selectExplainsItselfAlikeInEveryLocale() {
    String line =
        "select --level ADMIN --environment PUBLIC --profile REDMI-NOTE-3 --allow lea,rc6";
    String text = run(line).expect(0).out();
    assertThat(text).containsPattern("Cipher +LEA-256-GCM").contains("published", "not offered");
    Cli turkish = Cli.packaged(folder).with("JAVA_TOOL_OPTIONS", "-Duser.language=tr");
    assertThat(turkish.run(line.split(" ", -1)).expect(0).out()).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "--level boss, 2, 'blocked, guest, basic'",
    "--level basic --allow DES, 2, AES-128-GCM",
    "--level basic --profile pi, 2, galaxy-core-prime",
    "--level basic --size 0, 2, at least 1 byte",
    "--level basic --policy broken.json, 2, broken.json:2:1: not valid JSON",
    "--level blocked, 3, Blocked",
    "--level basic --allow ascon, 3, Add ChaCha20-Poly1305"
  })
  void badInputAndRefusalsNameTheCause(String options, int code, String cause) throws IOException {
    Files.writeString(folder.resolve("broken.json"), "{\"schemaVersion\": 1,\n}");
    Cli.Result result = run("select --json --environment public " + options).expect(code);
    assertThat(result.err()).contains(cause);
    assertThat(result.json().get("message").string()).contains(cause);
  }
}
