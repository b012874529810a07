package org.ubipri.prisec.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.Fixtures.FLOOR_128;
import static org.ubipri.prisec.Fixtures.FLOOR_192;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.Fixtures;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.testkit.Corpus;

class PolicyTest {
  @Test
  void ubiprisIdsAreRead() {
    assertThat(Stream.of("1", "2", "3", "4", "5").map(AccessLevel::parse).map(Object::toString))
        .containsExactly("blocked", "guest", "basic", "advanced", "admin");
    assertThat(Stream.of("1", "2", "3").map(Environment::parse).map(Object::toString))
        .containsExactly("restricted", "private", "public");
  }

  @Test
  void everyNameInUbiprisAccessRulesIsRead() throws IOException {
    List<String[]> rules = Fixtures.rows(Corpus.path("ubipri/access-rules.csv"), ",");
    assertThat(rules).isNotEmpty();
    for (String[] rule : rules) {
      assertThat(Environment.parse(rule[1]).toString()).startsWithIgnoringCase(rule[1]);
      assertThat(rule[6]).startsWithIgnoringCase(AccessLevel.parse(rule[6]).toString());
    }
  }

  @Test
  void aFileChangesOnlyWhatItStates() {
    Policy policy =
        Fixtures.policy(
            """
            "minKeyBits": {"basic": {"public": 256}}, "grantSeconds": {"private": 60}""");
    assertThat(policy.minKeyBits(FLOOR_192)).isEqualTo(256);
    assertThat(policy.minKeyBits(FLOOR_128)).isEqualTo(128);
    assertThat(policy.grantLifetime(Environment.PRIVATE)).hasSeconds(60);
    assertThat(policy.grantLifetime(Environment.PUBLIC)).hasHours(1);
    assertThat(policy.isLastResort(Cipher.AES_CCM_16_64_128)).isTrue();
  }

  private static List<String> forwardSecretIn(Policy policy) {
    return Stream.of(AccessLevel.values())
        .flatMap(level -> Stream.of(Environment.values()).map(it -> AccessContext.of(level, it)))
        .filter(policy::requiresForwardSecrecy)
        .map(it -> it.level() + "/" + it.environment())
        .toList();
  }

  private static List<String> forwardSecretWith(String value) {
    return forwardSecretIn(Fixtures.policy("\"forwardSecrecy\": " + value.replace('`', '"')));
  }

  @Test
  void forwardSecrecyIsDemandedOnlyWhereAPolicySaysSo() {
    assertThat(Policy.names()).allMatch(name -> forwardSecretIn(Policy.named(name)).isEmpty());
    assertThat(forwardSecretWith("false")).isEmpty();
    assertThat(forwardSecretWith("true")).hasSize(16);
    assertThat(forwardSecretWith("{`admin`: true, `guest`: false}"))
        .hasSize(4)
        .allMatch(it -> it.startsWith("admin/"));
    assertThat(forwardSecretWith("{`guest`: {`public`: true, `private`: false}}"))
        .containsOnly("guest/public", "guest/unknown");
    assertThat(forwardSecretWith("{`guest`: {`public`: true, `unknown`: false}}"))
        .containsOnly("guest/public");
  }

  @Test
  void constantTimeIsDemandedOnlyWhereAPolicySaysSo() {
    assertThat(Policy.named("default").requiresConstantTime()).isFalse();
    assertThat(Fixtures.policy("\"minTagBytes\": 16").requiresConstantTime()).isFalse();
    assertThat(Fixtures.policy("\"constantTime\": true").requiresConstantTime()).isTrue();
  }

  @Test
  void levelsAndEnvironmentsMayBeUbiPris() {
    Policy policy =
        Fixtures.policy(
            """
            "minKeyBits": {"3": {"PUBLIC": 256}, "Administrative": 192},
            "grantSeconds": {"Restrict": 60}""");
    assertThat(policy.minKeyBits(FLOOR_192)).isEqualTo(256);
    assertThat(policy.minKeyBits(AccessContext.of(AccessLevel.ADMIN, Environment.PRIVATE)))
        .isEqualTo(192);
    assertThat(policy.grantLifetime(Environment.RESTRICTED)).hasSeconds(60);
  }

  @Test
  void aListOfCiphersInheritsNoOthers() {
    Policy policy = Fixtures.policy("\"ciphers\": [\"acorn\", \"lea-256-gcm\"]");
    assertThat(Stream.of(Cipher.values()).filter(cipher -> policy.permits(FLOOR_128, cipher)))
        .containsExactly(Cipher.LEA_256_GCM, Cipher.ACORN_128);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "minKeyBits": {"guest": 64}             | minKeyBits.guest: must be a whole number from 128
          "minKeyBits": {"blocked": 128}          | Unknown key 'blocked'
          "minKeyBits": {"guest": {"pubic": 256}} | Valid ones: private, restricted
          "minKeyBits": {"admin": 256, "5": 128}  | 'admin' is given twice
          "constanttime": true                    | Unknown key 'constanttime'
          "constantTime": "true"                  | expected true or false
          "forwardSecrecy": "yes"                 | expected true or false
          "forwardSecrecy": {"public": true}      | Valid ones:
          "forwardSecrecy": {"admin": {"public": 1}} | expected true or false
          "ciphers": []                           | must not be empty
          "ciphers": ["AES", "DES"]               | ciphers[1]: Unknown cipher 'DES'. Valid
          "minTagBytes": 4                        | from 8 to 16
          "grantSeconds": 0                       | grantSeconds: must be
          """)
  void aBrokenFileGetsThePlaceAndTheCause(String members, String cause) {
    assertThatThrownBy(() -> Fixtures.policy(members))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageFindingMatch("\\.json:1:\\d+: ")
        .hasMessageContaining(cause);
  }

  @Test
  void withoutABaseEveryFloorMustBeStated() {
    Path file =
        Fixtures.file(
            """
            {"schemaVersion": 1, "name": "x", "ciphers": ["AES"], "grantSeconds": 60,
             "minKeyBits": {"guest": 128, "basic": 128, "advanced": 192, "admin": {"private": 256}}}
            """);
    assertThatThrownBy(() -> Policy.load(file))
        .hasMessageContaining("minKeyBits.admin: the key 'restricted' is missing");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"public": 256}                 | 256
          {"private": 256}                | 256
          {"public": 128}                 | 192
          {"public": 256, "unknown": 128} | 128
          """)
  void anUnstatedUnknownPlaceTakesTheHighestFloor(String row, int bits) {
    Policy policy = Fixtures.policy("\"minKeyBits\": {\"guest\": " + row + "}");
    assertThat(policy.minKeyBits(AccessContext.of(AccessLevel.GUEST, Environment.UNKNOWN)))
        .isEqualTo(bits);
  }

  @Test
  void anUnstatedUnknownPlaceTakesTheShortestGrant() {
    Policy policy = Fixtures.policy("\"grantSeconds\": {\"public\": 60}");
    assertThat(policy.grantLifetime(Environment.UNKNOWN)).hasSeconds(60);
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "Standards-Only", "default-2026-12"})
  void aFileCannotPassForABuiltInPolicy(String name) {
    Path file =
        Fixtures.file(
            """
            {"schemaVersion": 1, "name": "%s", "extends": "default"}"""
                .formatted(name));
    assertThatThrownBy(() -> Policy.load(file))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("name of a built-in policy");
  }
}
