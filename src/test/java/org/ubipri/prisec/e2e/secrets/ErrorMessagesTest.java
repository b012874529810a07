package org.ubipri.prisec.e2e.secrets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.KeyChange;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.access.AccessRules;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.coap.context.FileContextStore;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.devices.sheet.DeviceSheet;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.testkit.SecretSearch;

/** Damaged and misplaced secrets. Parsers like to quote what they could not read. */
class ErrorMessagesTest {
  private static final String PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ \t\n";

  private final SecretSearch search = new SecretSearch();
  private final Set<String> leaks = new TreeSet<>();
  private int failures;
  @TempDir Path folder;
  private String keyring;
  private String credentials;
  private String token;

  @BeforeEach
  void makeSecrets() throws IOException {
    Random random = new Random(1);
    byte[][] secrets = new byte[4][32];
    for (byte[] secret : secrets) {
      random.nextBytes(secret);
      search.add("secret", secret);
    }
    Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
    keyring =
        "{\"keys\":[{\"kty\":\"oct\",\"kid\":\"a\",\"k\":\"%s\"}]}"
            .formatted(base64.encodeToString(secrets[0]));
    token = "prisec_" + base64.encodeToString(secrets[1]);
    Path file = folder.resolve("lamp.json");
    CredentialsFile.write(
        file, Credentials.of(Cipher.AES_256_GCM, secrets[2], secrets[3], new byte[1], new byte[0]));
    credentials = Files.readString(file);
  }

  @Test
  void aDamagedKeyringIsNotQuoted() {
    damaged(keyring).forEach(text -> attempt(() -> Keyring.parse(text)));

    assertNoLeakAmong(250);
  }

  @Test
  void damagedCredentialsAreNotQuotedByAClientOrAStore() throws IOException {
    Path store = Files.createDirectory(folder.resolve("store"));
    for (String text : damaged(credentials)) {
      Path file = Files.writeString(store.resolve("00.json"), text);
      attempt(() -> CredentialsFile.open(file).close());
      attempt(() -> FileContextStore.open(store).close());
    }

    assertNoLeakAmong(1500);
  }

  @Test
  void aSecretInPlaceOfAnotherValueIsNotQuoted() throws IOException {
    for (String secret :
        List.of(token, valueOf("k", keyring), valueOf("masterSecret", credentials))) {
      for (String text : withEachStringReplaced(keyring, secret)) {
        attempt(() -> Keyring.parse(text));
      }
      for (String text : withEachStringReplaced(credentials, secret)) {
        Path file = Files.writeString(folder.resolve("edited.json"), text);
        attempt(() -> CredentialsFile.open(file).close());
      }
      attempt(() -> Keyring.parse(keyring).exportSecrets(KeyChange.retire(secret)));
    }

    assertNoLeakAmong(40);
  }

  @Test
  void noReaderQuotesASecretThatItGetsAsItsFileOrAsTheFilesName() throws IOException {
    List<Consumer<Path>> readers =
        List.of(
            Keyring::load,
            file -> Keyring.update(file, KeyChange.rotate()),
            file -> CredentialsFile.open(file).close(),
            Policy::load,
            Profile::load,
            Capabilities::fromCpuinfo,
            file -> AccessRules.load(file, ZoneOffset.UTC),
            DeviceSheet::read,
            ConfigFile::readWithoutSecrets);
    for (String secret :
        List.of(keyring, credentials, token, valueOf("masterSecret", credentials))) {
      Path file = Files.writeString(folder.resolve("secret"), secret);
      for (Consumer<Path> reader : readers) {
        attempt(() -> reader.accept(file));
        attempt(() -> reader.accept(folder.resolve(secret)));
      }
    }

    assertNoLeakAmong(60);
  }

  /** SECRET is tried bare, and with each character before it and within it. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "database:\n  url: postgresql://me@db/prisec\n  password: SECRET\n  grace: never",
        "database:\n  url: postgresql://me@db/prisec\n  password: \"SECRET\"\n  grace: never",
        "database:\n  url: postgresql://me@db/prisec\n  password-file: SECRET",
        "database:\n  url: postgresql://me:SECRET@db/prisec",
        "database:\n  url: postgresql://db/prisec?password=SECRET",
        "database:\n  url: postgresql://db/prisec&password=SECRET",
        "database:\n  url: postgresql://db/prisec;user=me;Password=SECRET",
        "routes:\n- path: /a\n  to: http://me:SECRET@service/",
        "routes:\n- path: /a\n  to: http://service/?key=SECRET\n  timeout: never",
        "routes:\n- path: /a\n  to: http://service/\n  headers:\n    X-Key: SECRET\n    Host: a",
        "ubipri:\n  url: http://service/\n  token: SECRET\n  trusted: maybe",
        "ubipri:\n  url: http://service/\n  tokens:\n    alice: SECRET\n  trusted: maybe"
      })
  void settingsDoNotQuoteAPasswordWhateverItsCharacters(String yaml) {
    String password = search.invent("password");
    readSettings(yaml.replace("SECRET", password));
    for (String mark : PUNCTUATION.split("", 0)) {
      for (String form : List.of("MP", "MMP", "aMP", "MPMz")) {
        readSettings(yaml.replace("SECRET", form.replace("M", mark).replace("P", password)));
      }
    }

    assertNoLeakAmong(100);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "database: {url: 'postgresql://db/prisec', password:SECRET}",
        "database: {url: 'postgresql://db/prisec', password=SECRET}",
        "database: {url: 'postgresql://db/prisec', password SECRET}",
        "database: postgresql://me:SECRET@db/prisec",
        "routes: [{path: /a, to: 'http://service/', headers: {Authorization:Bearer SECRET}}]",
        "routes: [{path: /a, to: 'http://service/', headers: ['X-Key: SECRET']}]",
        "ubipri: {url: 'http://service/', tokens: {alice:SECRET}}",
        "ubipri: {url: 'http://service/', tokens: {TOKEN}}",
        "admin:\n  tls:\n    certificate: FILE\n    key: |\n      -----BEGIN PRIVATE KEY-----\n"
            + "      SECRET\n      -----END PRIVATE KEY-----"
      })
  void settingsDoNotQuoteASecretThatIsWrittenInTheWrongForm(String yaml) {
    readSettings(
        yaml.replace("SECRET", search.invent("password"))
            .replace("TOKEN", token)
            .replace("FILE", "lamp.json"));

    assertNoLeakAmong(1);
  }

  /** Settings that are accepted are printed, as a log would name their database and upstreams. */
  private void readSettings(String yaml) {
    attempt(
        () -> {
          Object settings = ConfigFile.parse(folder.resolve("gateway.yaml"), yaml, name -> null);
          leaks.addAll(search.in(settings.toString()));
        });
  }

  /** Cut short, with a character or a stretch missing, and with a stray character. */
  private static List<String> damaged(String text) {
    List<String> variants = new ArrayList<>();
    for (int at = 0; at < text.length(); at += 2) {
      String head = text.substring(0, at);
      variants.add(head);
      variants.add(head + text.substring(at + 1));
      variants.add(head + text.substring(Math.min(at + 24, text.length())));
      for (String stray : List.of("\"", "\\", "\\u", "\n", "\0")) {
        variants.add(head + stray + text.substring(at));
      }
    }
    variants.add(text.replace("\"", ""));
    variants.add(text.replace('"', '\''));
    variants.add(text.replaceAll("\"([\\w-]{40,})\"", "$1"));
    return variants;
  }

  private static List<String> withEachStringReplaced(String json, String value) {
    return Pattern.compile("\"([^\"]*)\"")
        .matcher(json)
        .results()
        .map(it -> json.substring(0, it.start(1)) + value + json.substring(it.end(1)))
        .toList();
  }

  private static String valueOf(String key, String json) {
    return json.replaceFirst("(?s).*\"" + key + "\" ?: ?\"([^\"]*)\".*", "$1");
  }

  private void attempt(Runnable reading) {
    Throwable failure = catchThrowable(reading::run);
    if (failure != null) {
      assertThat(failure).isInstanceOf(PrisecException.class);
      failures++;
      leaks.addAll(search.in(failure));
    }
  }

  private void assertNoLeakAmong(int leastFailures) {
    assertThat(leaks).isEmpty();
    assertThat(failures).isGreaterThanOrEqualTo(leastFailures);
  }
}
