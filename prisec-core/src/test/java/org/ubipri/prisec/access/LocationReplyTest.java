package org.ubipri.prisec.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

class LocationReplyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          basic   | false | [{"accessLevel":{"accessType":"Guest"}}] | guest, unknown |
          blocked | false | [{"accessLevel":{"accessType":"Guest"}}] | guest, unknown |
                  | false | []     | admin, unknown   | named no level
          basic   | false | []     | admin, unknown   | named no level
          basic   | false |        | admin, unknown   | did not accept
          basic   | true  | <html> | admin, unknown   | location reply
          blocked | false | []     | blocked, unknown | named no level
          blocked | true  |        | blocked, unknown | did not accept
          blocked | true  | <html> | blocked, unknown | location reply
          blocked | true  | null   | admin, unknown   |
          basic   | true  | null   | basic, unknown   |
          """)
  void withoutALevelTheFloorIsTheHighestAndOnlyAnAcceptedExitEndsABlock(
      String level, boolean exiting, String reply, String context, String doubt) {
    AccessContext earlier =
        level == null ? null : AccessContext.of(AccessLevel.parse(level), Environment.PRIVATE);
    List<String> doubts = new ArrayList<>();

    assertThat(LocationReply.contextAfter(earlier, exiting, reply, doubts::add))
        .hasToString(context);
    assertThat(doubts).hasSize(doubt == null ? 0 : 1).allMatch(it -> it.contains(doubt));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'accessType': {'name': 'Administrative'}, 'environmentType': {'name': 'Public'} | admin, public
          'id': 5, 'accessType': {'name': 'GUEST'}, 'environmentType': {'name': 'Restrict'} | guest, restricted
          'accessType': {'id': 3, 'name': null}, 'environmentType': {'id': 2} | basic, private
          'accessType': {'id': 5, 'name': 'Blocked'}, 'environmentType': 1    | blocked, restricted
          'accessType': 'advanced', 'environmentType': null                   | advanced, unknown
          """)
  void readsTheLevelAndThePlace(String members, String context) {
    assertThat(LocationReply.parse(reply(members, members)).orElseThrow()).hasToString(context);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[]", "null", "", "\n"})
  void aReplyWithoutActionsCarriesNoLevel(String reply) {
    assertThat(LocationReply.parse(reply)).isEmpty();
  }

  @Test
  void anythingElseIsAnErrorAndNeverAGuess() {
    Map.of(
            reply("'id': 5"),
            "'accessType' is missing",
            reply("'accessType': {}"),
            "neither",
            reply("'accessType': 'Root'"),
            "Unknown access level",
            reply("'accessType': 2", "'accessType': 5"),
            "an earlier one (guest",
            "{\"error\": \"Unauthorized\"}",
            "expected a list",
            "<html>",
            "not valid JSON",
            "[".repeat(10_000),
            "nesting")
        .forEach(
            (reply, cause) ->
                assertThatThrownBy(() -> LocationReply.parse(reply))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining(cause));
  }

  private static String reply(String... accessLevels) {
    return Stream.of(accessLevels)
        .map("{'accessLevel': {%s}, 'functionality': {'name': 'Wi-Fi'}, 'action': 'on'}"::formatted)
        .collect(Collectors.joining(",", "[", "]"))
        .replace('\'', '"');
  }
}
