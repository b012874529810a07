package org.ubipri.prisec.gateway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.error.InvalidInputException;

/** Brokers and placeholders in the settings. Nothing here connects. */
class BrokerFormatTest {
  @TempDir private Path folder;

  @Test
  void aBrokerIsReadAndItsPasswordIsNeverShown() throws IOException {
    Files.writeString(folder.resolve("password"), "s3cret\r\n");
    GatewayConfig config =
        parse(
            "routes: {path: /r, to: 'MQTTS://h/a/{device}', mqtt-version: 3.1.1, username: me, password-file: password}");

    GatewayConfig.Route route = config.routes().get(0);
    assertThat(route.methods()).containsExactlyInAnyOrder(Code.POST, Code.PUT);
    assertThat(((Upstream.Mqtt) route.upstream()).broker())
        .isEqualTo(new Broker(Broker.Version.V3_1_1, "me", "s3cret", List.of()));
    assertThat(config + " " + ((Upstream.Mqtt) route.upstream()).broker()).doesNotContain("s3cret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          to: 'mqtt://h'                                        | needs a topic
          to: 'mqtt://h/a/+'                                    | wildcards
          to: 'mqtt://h/a/#'                                    | wildcards
          to: 'mqtt://h/a/%23'                                  | wildcards
          to: 'mqtt://h/a?qos=0'                                | no query
          to: 'mqtt://h/a%00'                                   | MQTT bars
          to: 'mqtt://me:s3cret@h/a'                            | 'username' and 'password'
          to: 'mqtt://h/a', methods: [GET]                      | only POST and PUT
          to: 'mqtt://h/a', mqtt-version: 4                     | 5 or 3.1.1
          to: 'mqtt://h/a', password: s3cret                    | needs a user name
          to: 'mqtt://h/a', username: me, password: s3cret      | in the clear
          to: 'mqtts://h/a', username: me, password: a,s3cret   | in quotes
          to: 'mqtts://h/a', username: me, password-file: none  | none
          to: 'mqtt://h/a', certificates: ca.pem                | no effect
          to: 'mqtt://h/a', headers: {A: b}                     | no effect
          to: 'https://h/a', username: me                       | no effect
          to: 'http://h/a', format: xml                         | expected json
          to: 'http://h/{room}'                                 | only placeholders
          to: 'http://{device}.h/'                              | in the host
          to: 'http://h/?{device}=1'                            | only be values
          to: 'mqtt://h/{owner}-{device}'                       | a segment or a parameter of its own
          """)
  void aBadRouteIsExplainedWithoutItsSecret(String members, String cause) {
    assertThatThrownBy(() -> parse("routes: {path: /r, " + members + "}"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("gateway.yaml:1: routes")
        .hasMessageContaining(cause)
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          from: 'https://h/{device}'                             | a/b            | mqtt:// or mqtts://
          from: 'mqtt://h/commands'                              | a/b            | needs {device} once
          from: 'mqtt://h/{device}/{device}'                     | a/b/c          | needs {device} once
          from: 'mqtt://h/$share/g/{device}'                     | a/b            | no $share
          from: 'mqtt://h/c/{device}', ttl: 31d                  | a/b            | at most 30d
          from: 'mqtt://h/c/{device}', format: json              | a/b            | only settings here
          from: 'mqtt://h/c/{device}', username: a, password: s3cret | a/b        | in the clear
          from: 'mqtt://h/c/{device}/do'                         | c              | commands for another
          from: 'mqtts://H/c/{device}/do'                        | c/             | commands for another
          from: 'mqtt://h/c/{device}/do'                         | c/{owner}      | commands for another
          from: 'mqtt://h/c/{device}/do'                         | {device}       | commands for another
          from: 'mqtt://h/{owner}/{device}'                      | {owner}        | commands for another
          """)
  void aBadSourceOfCommandsIsExplained(String members, String route, String cause) {
    assertThatThrownBy(() -> withCommands(members, route))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("gateway.yaml:2: commands")
        .hasMessageContaining(cause)
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"c/{device}/readings", "c/{device}", "d", "c/{owner}/do/more"})
  void aRouteMayShareTheBrokerIfItReachesNoOtherDevicesCommands(String route) {
    assertThat(withCommands("from: 'mqtt://h/c/{device}/do'", route).commands()).isNotNull();
  }

  private GatewayConfig withCommands(String members, String route) {
    return parse("routes: {path: /r, to: 'mqtt://h/%s'}\ncommands: {%s}".formatted(route, members));
  }

  private GatewayConfig parse(String yaml) {
    return ConfigFile.parse(folder.resolve("gateway.yaml"), yaml, name -> null);
  }
}
