package org.ubipri.prisec.gateway.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.error.InvalidInputException;

class ConfigFileTest {
  @TempDir private Path folder;

  @Test
  void theTemplateStatesTheDefaults() {
    GatewayConfig stated = parse(ConfigFile.template());
    GatewayConfig silent = parse("echo: true");

    assertThat(stated).usingRecursiveComparison().isEqualTo(silent);
    assertThat(stated.startup().listeners().get(0).address().getAddress().isLoopbackAddress())
        .isTrue();
  }

  @Test
  void everyCommentedExampleOfTheTemplateNamesRealSettings() throws IOException {
    Files.writeString(folder.resolve("db.password"), "\uFEFFs3cret \r\n");
    String all =
        ConfigFile.template()
            .replaceAll("(?m)^#(?=[a-z]| {2})", "")
            .replaceAll("(?m)^ *(tls|certificates?|key|file|profiles|observers):.*$", "");

    GatewayConfig config = parse(all);

    assertThat(config.startup().listeners()).hasSize(2);
    assertThat(((Upstream.Http) config.routes().get(0).upstream()).headers())
        .containsEntry("Authorization", "Bearer s3cret");
    assertThat(config.ubipri().accountOf("alice"))
        .isEqualTo(new UbipriAccount.Fixed("ubipri.tokens.alice", "s3cret"));
    assertThat(config.ubipri().accountOf("ana"))
        .isEqualTo(
            new UbipriAccount.Login("ubipri.users.ana", "prisec", "s3cret", "ana", "s3cret"));
    assertThat(config.ubipri().accounts().toString()).doesNotContain("s3cret");
    assertThat(config.rates()).isEqualTo(parse("echo: true").rates());
    assertThat(config.audit()).isEqualTo(parse("echo: true").audit());
    assertThat(config.startup().database().password()).isEqualTo("s3cret ");
    assertThat(config.grace()).isEqualTo(parse("echo: true").grace());
    assertThat(config.toString()).doesNotContain("s3cret");
  }

  @Test
  void ownersAndGroupsHaveOneSpellingAndAFileWithTwoStillWorks() {
    GatewayConfig config =
        parse(
            """
            routes: [{path: /r, to: 'http://h', groups: ["east\u00a0wing", east  wing]}]
            ubipri: {url: 'http://h', tokens: {Ana Silva: plain, "Ana\u00a0Silva": other}}
            """);

    assertThat(config.routes().get(0).groups()).containsExactly("east wing");
    assertThat(config.ubipri().accountOf("Ana Silva"))
        .isEqualTo(new UbipriAccount.Fixed("ubipri.tokens.Ana Silva", "plain"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          url: https://h, client: {id: a, secret: s3cret}                | both are needed
          url: https://h, users: {a: {name: a, password: s3cret}}        | both are needed
          url: https://h, client: {id: a}, USERS                         | client.secret: a value is needed
          url: https://h, client: {id: a, secret: x,s3cret}, USERS       | in quotes
          url: https://h, client: s3cret, USERS                          | 'name: value'
          url: https://h, CLIENT, users: {a: {name: a, password:s3cret}} | only settings here
          url: https://h, CLIENT, users: {a: {name: a, password: ""}}    | not empty
          url: https://h, CLIENT, USERS, tokens: {a: s3cret}             | set twice
          url: http://127.0.0.1.example.org, CLIENT, USERS               | in the clear
          """)
  void badLoginsAreExplainedWithoutTheirSecrets(String members, String cause) {
    String yaml =
        members
            .replace("CLIENT", "client: {id: a, secret: s3cret}")
            .replace("USERS", "users: {a: {name: a, password: s3cret}}");

    assertThatThrownBy(() -> parse("ubipri: {" + yaml + "}"))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void passwordsMayGoInTheClearIfThatIsAllowed() {
    String yaml =
        "ubipri: {url: 'http://h', allow-plain-http: true, client: {id: a, secret: b}, users: {a: {name: a, password: c}}}";

    assertThat(parse(yaml).ubipri().accounts()).containsOnlyKeys("a");
  }

  @Test
  void namesStayTextAndKeysTakeAnyCase() {
    GatewayConfig config =
        parse("Routes:\n- {PATH: a/b/, To: 'HTTP://h', devices: [no, 007, 1e3], methods: post}");

    assertThat(config.routes().get(0).devices()).containsExactlyInAnyOrder("no", "007", "1e3");
    assertThat(config.routes().get(0).name()).isEqualTo("/a/b");
    assertThat(config.routes().get(0).methods()).containsExactly(Code.POST);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          "# nothing"                                               | no settings
          polcy: default                                            | :1: polcy: no such setting
          listeners: [{address: 5683}]                              | not an address
          admin: {address: 0}                                       | not an address
          name: ${UNSET}                                            | UNSET is not set
          routes: {path: a, to: 'http://${UNSET}:80'}               | to: the environment variable UNSET is not set
          listeners: {address: '${UNSET}'}                          | address: the environment variable UNSET is not set
          routes: {path: a, to: '${SECRET}'}                        | expected a URL
          admin: {address: '[${SECRET}'}                            | the value of '[${SECRET}' is not an address
          admin: {port: '${SECRET}'}                                | not the value of '${SECRET}'
          echo: ${SECRET}                                           | true or false
          policy: ${SECRET}                                         | the value of '${SECRET}'
          profiles: ${SECRET}                                       | names no file
          rules: {zone: '${SECRET}'}                                | not valid here
          ubipri: {url: 'http://h', token: '${MY-TOKEN}'}           | is written ${NAME}
          ubipri: {url: 'http://h', token: *s3cret}                 | undefined alias
          ubipri: {url: 'http://h', token: !s3cret x}               | needs quotes
          ubipri: {url: 'http://h', token: !s3cret!x y}             | tag handle
          database: {url: 'postgresql://h/d', password: &s3cret }   | needs quotes
          routes: {path: a, to: 'http://h', groups: 'a, b'}         | needs brackets
          routes: {path: a, to: 'http://h', headers: {A: x, a: y}}  | set twice
          admin: {\u00a0port: 1}                                   | no-break space
          routes: {path: a, to: 'http://h/b\u202e'}                | invisible character
          ubipri: {url: 'http://h/\u200b', token: t}               | invisible character
          policy: strict                                            | Unknown policy 'strict'
          policy: missing.json                                      | missing.json
          {policy: default, Policy: default}                        | set twice
          listeners: [{port: 70000}]                                | listeners.port: expected a whole number
          listeners: [{port: 1}, {port: 1}]                         | two listeners
          listeners: [{address: 0.0.0.0}, {address: '::'}]          | IPv4 and IPv6
          listeners: [{address: '::'}, {address: 127.0.0.1}]        | two listeners
          listeners: [{protocol: tls}]                              | expected oscore or dtls
          listeners: [{protocol: dtls}, {port: 5684}]               | two listeners
          listeners: [{environment: }]                              | environment: a value is needed
          listeners: [{environment: garden}]                        | Unknown environment 'garden'
          admin: {address: 0.0.0.0}                                 | in the clear
          admin: {tls: }                                            | admin.tls.certificate: a value is needed
          routes: {path: a, to: 'http://h', queue: {age: 1h}}       | Valid ones: max-age, max-size
          routes: {path: a, to: 'http://h', queue: {max-age: 0s}}   | not a length of time
          routes: {path: a, to: 'http://h', queue: {max-size: 9}}   | not a size
          routes: {path: a, to: 'http://h', queue: no}              | 'name: value'
          routes: {path: a, to: 'http://h', queue: , methods: get}  | takes neither
          routes: [{path: /a}]                                      | routes.to: a value is needed
          routes: [{path: /a, to: 'ftp://h'}]                       | coap://, mqtt:// or mqtts://
          routes: [{path: /a, to: 'http://me:s3cret@h'}]            | no user name
          routes: [{path: /a, to: 'http://me:s3cret@a_b'}]          | no user name
          routes: [{path: /a, to: 'http://a_b:70000'}]              | a URL with a host
          routes: [{path: /a, to: 'http://a_b:x'}]                  | a URL with a host
          routes: [{path: /a, to: 'coap://h/%FF'}]                  | 255 bytes of UTF-8
          routes: [{path: /a/*, to: 'http://h'}]                    | without wildcards
          routes: [{path: /inbox, to: 'http://h'}]                  | serves /inbox itself
          routes: [{path: /a, to: 'http://h', groups: []}]          | the list is empty
          routes: [{path: /a, to: 'http://h', devices: }]           | the list is empty
          routes: [{path: /a, to: 'http://h', timeout: 10}]         | not a length of time
          routes: [{path: /a, to: 'coap://h', headers: {A: b}}]     | no effect
          routes: [{path: /a, to: 'http://h', headers: {Prisec-Level: admin}}] | cannot set this header
          routes: [{path: /a, to: 'http://h', headers: {A: '${UNSET}'}}]       | UNSET is not set
          ubipri: {url: 'http://h'}                                 | 'tokens' or 'token'
          ubipri: {token: s3cret, url: [                            | not YAML
          rules: {zone: Mars/Base}                                  | rules.zone
          rules: {holidays: [25/12/2026]}                           | not a date
          limits: {device-rate: 0}                                  | from 1 to
          """)
  void aBadFileIsRefusedByNameAndShowsNoSecret(String yaml, String cause) {
    assertThatThrownBy(() -> parse(yaml))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("gateway.yaml:")
        .hasMessageContaining(cause)
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mysql://db/prisec                      | expected postgresql://
          postgresql://me:s3cret@db/prisec       | move the password
          postgresql://db/prisec?password=s3cret | move the password
          postgresql://db/prisec?ssl_mode=allow  | no option 'ssl_mode'
          postgres://db/p?targetServerType=any   | a standby that lags
          postgresql://db:99999/prisec           | malformed
          """)
  void aBadDatabaseUrlIsNamedButNotRepeated(String url, String cause) {
    assertThatThrownBy(() -> parse("database: {url: '" + url + "'}"))
        .hasMessageContaining(cause)
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @CsvSource({
    "db.example.org/prisec, verify-full",
    "'127.0.0.1,db.example.org/prisec', verify-full",
    "localhost.example.org/prisec, verify-full",
    "localhost/prisec?host=db.example.org, verify-full",
    "'localhost:5432,[::1]/prisec',"
  })
  void onlyADatabaseOnLoopbackGoesWithoutVerifiedTls(String location, String mode) {
    GatewayConfig config = parse("database: {url: 'postgresql://" + location + "'}");

    assertThat(config.startup().database().driverProperties().getProperty("sslmode"))
        .isEqualTo(mode);
  }

  @Test
  void sizeAndNestingAreBoundedAndSoAreMessages() {
    Map.of(
            "#".repeat((1 << 20) + 1),
            "more than 1048576 characters",
            "name: " + "[".repeat(20),
            "Nesting Depth",
            "profiles: [" + "a,".repeat(10_001) + "]",
            "at most 10000 entries",
            "name: \"\\UFFFFFFFF\"",
            "not YAML",
            "? " + "k".repeat(5000) + "\n: 1",
            "no such setting",
            "rules: {zone: " + "z".repeat(5000) + "}",
            "rules.zone")
        .forEach(
            (yaml, cause) ->
                assertThatThrownBy(() -> parse(yaml))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining(cause)
                    .message()
                    .hasSizeLessThan(2000));
  }

  @Test
  void aWindowsFileOnATurkishMachineReadsLikeAnyOther() throws IOException {
    String yaml = "listeners:\n- environment: private\naudit: {retention: 5min}\n";
    String typed = yaml.toUpperCase(Locale.ROOT).replace("\n", "\r\n");
    Path file =
        Files.writeString(folder.resolve("my gateway.yaml"), typed, StandardCharsets.UTF_16);
    GatewayConfig clean = parse(yaml);
    Locale original = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("tr-TR"));
    try {
      assertThat(ConfigFile.readWithoutSecrets(file)).usingRecursiveComparison().isEqualTo(clean);
    } finally {
      Locale.setDefault(original);
    }
  }

  @Test
  void aMisspeltDatabaseIsNotTakenForNone() throws IOException {
    Path file = Files.writeString(folder.resolve("gateway.yaml"), "polcy: default");
    assertThat(ConfigFile.readDatabase(file)).isNull();
    Files.writeString(file, "databse: {url: 'postgresql://localhost/prisec'}");
    assertThatThrownBy(() -> ConfigFile.readDatabase(file)).hasMessageContaining("'database'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"http://readings_api:8080", "https://_a.b_c.example", "coap://my_service_1"})
  void aHostMayHaveUnderscores(String origin) {
    GatewayConfig config =
        parse(
            "routes: [{path: /a, to: '%s/api'}]\nubipri: {url: 'http://ubi_pri', token: t}"
                .formatted(origin));
    assertThat(config.routes().get(0).upstream()).hasToString(origin);
    assertThatThrownBy(
            () ->
                parse(
                    "ubipri: {url: 'http://ubi_pri', client: {id: a, secret: b}, users: {a: {name: a, password: c}}}"))
        .hasMessageContaining("in the clear");
  }

  private static final String FOR_A_CONTAINER =
      """
    name: ${PRISEC_TEST_NAME}
    policy: standards-only
    listeners:
      - {address: "${PRISEC_TEST_ADDRESS}", port: "${PRISEC_TEST_PORT}"}
      - address: 127.0.0.${PRISEC_TEST_HOST}
    admin:
      address: ${PRISEC_TEST_ADDRESS}
    routes:
      - path: a
        to: ${PRISEC_TEST_URL}
        headers: {A: b}
      - path: b
        to: coap://127.0.0.${PRISEC_TEST_HOST}:${PRISEC_TEST_PORT}/b
        observers: 1
    """;

  @Test
  void aVariableStandsForAValueOrAPartAndIsOnlyText() {
    Map<String, String> values =
        Map.of(
            "NAME",
            "one",
            "ADDRESS",
            "127.0.0.2",
            "PORT",
            "7000",
            "HOST",
            "3",
            "URL",
            "http://service/$1");
    String typed = FOR_A_CONTAINER;
    for (var it : values.entrySet()) {
      typed = typed.replace("${PRISEC_TEST_" + it.getKey() + "}", it.getValue());
    }
    assertThat(
            ConfigFile.parse(
                folder.resolve("gateway.yaml"),
                FOR_A_CONTAINER,
                name -> values.get(name.replace("PRISEC_TEST_", ""))))
        .usingRecursiveComparison()
        .isEqualTo(parse(typed));
  }

  @Test
  void aCommandNeedsOnlyTheVariablesThatItsAnswersDependOn() throws IOException {
    Path file = Files.writeString(folder.resolve("gateway.yaml"), FOR_A_CONTAINER);
    assertThat(ConfigFile.readWithoutSecrets(file).policy().name()).startsWith("standards-only");
    assertThatThrownBy(() -> ConfigFile.read(file, any -> {})).hasMessageContaining("is not set");

    Files.writeString(file, "policy: ${PRISEC_TEST_POLICY}");
    assertThatThrownBy(() -> ConfigFile.readWithoutSecrets(file))
        .hasMessageContaining("PRISEC_TEST_POLICY is not set");
  }

  private GatewayConfig parse(String yaml) {
    return ConfigFile.parse(
        folder.resolve("gateway.yaml"), yaml, name -> name.equals("UNSET") ? null : "s3cret");
  }
}
