package org.ubipri.prisec.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;
import static org.ubipri.prisec.spring.Applications.starter;

import ch.qos.logback.classic.Logger;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** What an application prints when its settings are wrong. */
class SettingsTest {
  private static final List<String> LOGGERS = List.of("org.springframework", "org.ubipri");
  private static final String SECRET = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8";
  private static final String KEYRING =
      "{\"keys\":[{\"kty\":\"oct\",\"kid\":\"a\",\"k\":\"" + SECRET + "\"}]}";

  private final PrintStream console = System.out;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();

  @TempDir Path folder;

  @BeforeEach
  void captureTheLog() {
    System.setOut(new PrintStream(output, true, UTF_8));
  }

  @AfterEach
  void restoreTheConsole() {
    System.setOut(console);
    LOGGERS.forEach(name -> ((Logger) LoggerFactory.getLogger(name)).setLevel(null));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          prisec.keys.jwks: KEYRING               | are: prisec.keys.jwks.
          prisec.keys.jwk: 'KEYRING'              | are: prisec.keys.jwk.
          prisec.key.jwks: 'KEYRING'              | are: prisec.key.jwks.
          prisec.keys: 'KEYRING'                  | prisec.keys has a value
          prisec.keys.refresh: 'KEYRING'          | prisec.keys.refresh has a value
          prisec.keys.file: 'KEYRING'             | takes a path
          prisec.keys: {file: a, jwks: 'KEYRING'} | not both
          """)
  void aMisplacedKeyringIsNamedAndNotShown(String yaml, String report) throws IOException {
    Path file = Files.writeString(folder.resolve("a.yaml"), yaml.replace("KEYRING", KEYRING));
    assertThatRuntimeException()
        .isThrownBy(
            () ->
                SpringApplication.run(
                    PrisecAutoConfiguration.class,
                    "--spring.config.location=file:" + file,
                    "--logging.level.org.springframework=debug"));
    assertThat(output.toString(UTF_8)).contains(report).doesNotContainIgnoringCase(SECRET);
  }

  @Test
  void strayVariablesAndSystemPropertiesStopTheStartAndAreNamed() {
    withVariables(Map.of("PRISEC_KEYS_JWK", KEYRING, "PRISEC_PORT", "5684", "PRISEC_HOME", "h"))
        .withSystemProperties("prisec.polcy=standards-only", "prisec.native.levl=portable")
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .isInstanceOf(SetupException.class)
                    .hasMessageContaining(
                        ": PRISEC_KEYS_JWK, PRISEC_PORT, prisec.native.levl, prisec.polcy."));
    assertThat(output.toString(UTF_8)).doesNotContain(SECRET);
  }

  @Test
  void variablesThatAreReadOrThatKubernetesSetsAreNotStray() {
    Map<String, Object> variables = new HashMap<>();
    variables.put("PRISEC_KEYRING", KEYRING);
    variables.put("PRISEC_KEYS_REFRESH", "1s");
    variables.put("PRISEC_RULES_WORKING_DAYS", "2026-12-26");
    variables.put("PRISEC_RULES_HOLIDAYS_0", "2026-12-25");
    variables.put("PRISEC_HOME", folder.toString());
    variables.put("PRISEC_JAVA_OPTS", "-Xmx1g");
    variables.put("PRISEC_SERVICE_HOST", "10.0.0.11");
    variables.put("PRISEC_GATEWAY_SERVICE_PORT_COAP", "5683");
    variables.put("PRISEC_PORT", "udp://10.0.0.11:5683");
    variables.put("PRISEC_PORT_5683_UDP_PROTO", "udp");
    withVariables(variables)
        .withSystemProperties("prisec.native.level=portable")
        .withPropertyValues("prisec.keys.jwks=${PRISEC_KEYRING}")
        .run(context -> assertThat(context).hasNotFailed());
  }

  private static ApplicationContextRunner withVariables(Map<String, Object> variables) {
    return starter()
        .withInitializer(
            context ->
                context
                    .getEnvironment()
                    .getPropertySources()
                    .addFirst(new SystemEnvironmentPropertySource("systemEnvironment", variables)));
  }
}
