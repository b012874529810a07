package org.ubipri.prisec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.access.AccessRules;
import org.ubipri.prisec.access.Frequency;
import org.ubipri.prisec.access.UserProfile;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;

/** Files as people save them, on machines whose language is not English, and files past a limit. */
class OrdinaryFilesTest {
  private static final Path ROOT = Path.of(System.getProperty("prisec.root"));
  private static final Path SAMPLES = ROOT.resolve("src/test/samples/0.1");

  private final Locale original = Locale.getDefault();

  @TempDir Path folder;

  @AfterEach
  void restoreTheLocale() {
    Locale.setDefault(original);
  }

  @ParameterizedTest
  @CsvSource({
    "tr-TR, UTF-8, 1",
    "de-DE, UTF-8, 2",
    "tr-TR, UTF-16LE, 1",
    "de-DE, UTF-16BE, 0",
    "de-DE, UTF-32LE, 1"
  })
  void giveWhatCleanOnesGive(String locale, Charset charset, int marks) throws IOException {
    Map<Path, Function<Path, Object>> readers =
        Map.of(
            SAMPLES.resolve("keyring.json"),
            Keyring::load,
            SAMPLES.resolve("policy.json"),
            file -> Policy.load(file).grantLifetime(Environment.PUBLIC),
            SAMPLES.resolve("profile.json"),
            file -> Profile.load(file).time(Cipher.LEA_192_GCM, 100).orElseThrow().toString(),
            SAMPLES.resolve("rules.json"),
            file ->
                AccessRules.load(file, ZoneOffset.UTC)
                    .accessOf(
                        UserProfile.USER, Environment.PUBLIC, Frequency.NORMAL, Instant.EPOCH),
            ROOT.resolve("src/test/fuzz/cpuinfo/arm.txt"),
            file -> Capabilities.fromCpuinfo(file).fingerprint());
    for (var reader : readers.entrySet()) {
      Locale.setDefault(Locale.ROOT);
      Object clean = reader.getValue().apply(reader.getKey());
      String text =
          "\uFEFF".repeat(marks) + Files.readString(reader.getKey()).replace("\n", "\r\n");
      Path saved = Files.writeString(folder.resolve("my file (1).txt"), text, charset);

      Locale.setDefault(Locale.forLanguageTag(locale));

      assertThat(reader.getValue().apply(saved)).as("%s", reader.getKey()).isEqualTo(clean);
    }
  }

  @Test
  void textThatWasReadWithItsByteOrderMarkIsStillJson() throws IOException {
    Path file = SAMPLES.resolve("keyring.json");
    assertThat(Keyring.parse("\uFEFF" + Files.readString(file))).isEqualTo(Keyring.load(file));
  }

  @Test
  void aRewrittenKeyringKeepsTheDigitsOfOtherTools() throws IOException {
    String text = Files.readString(SAMPLES.resolve("keyring.json"));
    String numbers = "{\"a\": 1e999, \"b\": 0.12345678901234567890123,";
    assertThat(Keyring.parse(numbers + text.substring(1)).exportSecrets())
        .contains("\"a\": 1e999", "\"b\": 0.12345678901234567890123");
  }

  @Test
  void aProfileHasBounds() {
    assertThat(Profile.parse(profile(500, 1), "p").backends(Cipher.AES_128_GCM)).hasSize(500);
    assertThat(Profile.parse(profile(1, 256), "p").time(Cipher.AES_128_GCM, 256)).isPresent();
    Map.of(
            profile(501, 1), "at most 500 figures",
            profile(1, 257), "at most 256 different message sizes",
            profile(1, 1).replace("Made up", "x".repeat(2001)), "more than 2000 characters",
            profile(1, 1).replace("\"bytes\"", "\"spread\": 1e308, \"bytes\""), "a fraction")
        .forEach(
            (json, cause) ->
                assertThatThrownBy(() -> Profile.parse(json, "p")).hasMessageContaining(cause));
  }

  @Test
  void whatIsLoggedOfAPolicyOrAProcessorIsShort() throws IOException {
    String policy = "{\"schemaVersion\": 1, \"extends\": \"default\", \"name\": \"%s\"}";
    assertThat(Policy.parse(policy.formatted("n".repeat(64)), "p").name()).hasSize(64);
    assertThatThrownBy(() -> Policy.parse(policy.formatted("n".repeat(65)), "p"))
        .hasMessageContaining("more than 64 characters");

    String dump =
        "# processors: 4294967296\n" + repeated(100, "model name: %s" + "x".repeat(500), "\n");
    Capabilities device = Capabilities.fromCpuinfo(Files.writeString(folder.resolve("c"), dump));
    assertThat(device.coreNames()).hasSize(16).allMatch(name -> name.length() < 90);
  }

  private static String profile(int figures, int sizes) {
    String points = repeated(sizes, "{'bytes': %s, 'encrypt': 1, 'decrypt': 1}", ",");
    String time = "{'origin': 'measured', 'source': 's', 'unit': 'ns', 'points': [" + points + "]}";
    return ("{'schemaVersion': 1, 'id': 'p', 'sources': {'s': 'Made up'}, 'hardware': {"
            + "'architecture': 'avr', 'hardwareAes': false, 'carrylessMultiply': false,"
            + "'simd': 'none'}, 'figures': ["
            + repeated(
                figures, "{'cipher': 'AES-128-GCM', 'backend': 'b%s', 'time': " + time + "}", ",")
            + "]}")
        .replace('\'', '"');
  }

  private static String repeated(int times, String numbered, String separator) {
    return IntStream.rangeClosed(1, times)
        .mapToObj(numbered::formatted)
        .collect(Collectors.joining(separator));
  }
}
