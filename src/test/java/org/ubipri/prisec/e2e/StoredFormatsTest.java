package org.ubipri.prisec.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.SealedHeader;
import org.ubipri.prisec.access.AccessRules;
import org.ubipri.prisec.access.Frequency;
import org.ubipri.prisec.access.UserProfile;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.context.FileContextStore;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.backup.DatabaseRecovery;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.counters.BaseContextStore;
import org.ubipri.prisec.gateway.database.ChangeFeed;
import org.ubipri.prisec.gateway.devices.cache.DeviceCache;
import org.ubipri.prisec.gateway.operators.TokenCache;
import org.ubipri.prisec.gateway.replicas.Deployment;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.testkit.PostgresServer;

/** Opens what each release wrote. The samples are never changed: a new release adds a folder. */
class StoredFormatsTest {
  private static final Path SAMPLES = Cli.ROOT.resolve("src/test/samples");
  private static final byte[] READING = "21.5 degrees".getBytes(UTF_8);
  private static final AccessContext HOME =
      AccessContext.of(AccessLevel.GUEST, Environment.PRIVATE);

  @TempDir Path scratch;

  static List<Path> releases() throws IOException {
    return filesIn(SAMPLES).stream().filter(Files::isDirectory).toList();
  }

  @Test
  void everyCipherHasASample() throws IOException {
    Set<Cipher> sampled = EnumSet.noneOf(Cipher.class);
    for (Path release : releases()) {
      for (Path file : filesIn(release.resolve("sealed"))) {
        sampled.add(SealedHeader.of(Files.readAllBytes(file)).cipher());
      }
    }
    assertThat(sampled).containsExactly(Cipher.values());
  }

  @ParameterizedTest
  @MethodSource("releases")
  void sealedDataOpensWithAndWithoutNativeCode(Path release) throws IOException {
    Keyring keys = Keyring.load(release.resolve("keyring.json"));
    for (NativeMode mode : List.of(NativeMode.OFF, NativeMode.AUTO)) {
      Prisec prisec = Prisec.builder().keys(keys).nativeMode(mode).build();
      for (Path file : filesIn(release.resolve("sealed"))) {
        byte[] sealed = Files.readAllBytes(file);
        assertThat(file).hasFileName(SealedHeader.of(sealed).cipher() + ".cose");
        assertThat(prisec.open(sealed)).isEqualTo(READING);
      }
      byte[] older = Files.readAllBytes(release.resolve("older-key-with-aad.cose"));
      assertThat(SealedHeader.of(older).keyId()).isNotEqualTo(keys.sealingKeyId());
      assertThat(prisec.open(older, "readings/7".getBytes(UTF_8))).isEqualTo(READING);
    }
  }

  @ParameterizedTest
  @MethodSource("releases")
  void policyProfileAndRulesMeanWhatTheyMeant(Path release) {
    Policy policy = Policy.load(release.resolve("policy.json"));
    assertThat(policy.minKeyBits(HOME)).isEqualTo(192);
    assertThat(policy.grantLifetime(Environment.PUBLIC)).hasMinutes(10);
    assertThat(policy.permits(HOME, Cipher.RC6_256_GCM)).isFalse();
    assertThat(policy.isLastResort(Cipher.AES_CCM_16_64_256)).isTrue();

    Profile profile = Profile.load(release.resolve("profile.json"));
    Prisec prisec = Prisec.builder().policy(policy).profile(profile).build();
    assertThat(prisec.select(HOME, Offer.any().withObjective(Objective.SPEED)).cipher())
        .isEqualTo(Cipher.LEA_192_GCM);

    AccessRules rules = AccessRules.load(release.resolve("rules.json"), ZoneOffset.UTC);
    assertThat(Stream.of("2026-12-24T12:00:00Z", "2026-12-24T22:00:00Z"))
        .map(Instant::parse)
        .map(at -> rules.accessOf(UserProfile.STUDENT, Environment.PRIVATE, Frequency.NORMAL, at))
        .map(AccessContext::level)
        .containsExactly(AccessLevel.ADVANCED, AccessLevel.BLOCKED);
  }

  @ParameterizedTest
  @MethodSource("releases")
  void contextsKeepTheirSecretsAndTheirCounters(Path release) throws IOException {
    Path folder = Files.createDirectory(scratch.resolve("store"));
    for (Path file : filesIn(release.resolve("store"))) {
      Files.copy(file, folder.resolve(file.getFileName()));
    }
    long before = SequenceClock.now();
    try (FileContextStore store = FileContextStore.open(folder)) {
      assertThat(store.devices()).containsExactlyInAnyOrder("unused", "used");
      for (String device : store.devices()) {
        String name = "credentials-" + device + ".json";
        Path copy = Files.copy(release.resolve(name), scratch.resolve(name));
        try (CredentialsFile credentials = CredentialsFile.open(copy)) {
          Enrolment enrolment = store.find(device).orElseThrow();
          assertThat(credentials.credentials()).isEqualTo(enrolment.credentials());
          // The clock is far above their counters, which the files' checksums cover.
          assertThat(List.of(credentials.reserve(1), store.reserve(enrolment, 1)))
              .allSatisfy(first -> assertThat(first).isBetween(before, SequenceClock.now()));
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aGatewaysBackupRestoresWithItsSecretsContextsAndCounters(Path release) throws IOException {
    Path sample = release.resolve("gateway");
    GatewayHome home = homeWith(sample, sample.resolve("marks"));

    assertThat(Backups.restore(home, sample.resolve("backup.db"), "test", false).secretsRefused())
        .isFalse();

    assertIsWhole(home, sample, 64);
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aGatewaysDatabaseOpensWhereItLies(Path release) throws IOException {
    Path sample = release.resolve("gateway");
    GatewayHome home = homeWith(sample, sample.resolve("marks"));
    Files.copy(sample.resolve("backup.db"), home.database());

    assertIsWhole(home, sample, 64);
  }

  @Tag("slow")
  @ParameterizedTest
  @MethodSource("releases")
  void aFleetsDatabaseOpensWhereItLiesAndFromADump(Path release) throws IOException {
    Path sample = release.resolve("gateway");
    try (PostgresServer server = PostgresServer.started()) {
      for (boolean isRestored : List.of(false, true)) {
        GatewayHome home = homeWith(sample, release.resolve("fleet/marks"));
        String database = server.newDatabase();
        server.sql(database, Files.readString(release.resolve("fleet/dump.sql")));
        Files.writeString(home.config(), PostgresServer.settings(server.address(), database) + "}");
        if (isRestored) {
          try (Store store = Store.open(home)) {
            DatabaseRecovery.run(store, "test", Deployment.Means.MARK);
          }
        } else {
          server.sql(database, "UPDATE fleet SET lineage = lineage()");
        }

        assertIsWhole(home, sample, 256);
      }
    }
  }

  private GatewayHome homeWith(Path sample, Path marks) throws IOException {
    GatewayHome home = new GatewayHome(Files.createTempDirectory(scratch, "home"));
    Files.createDirectories(home.marks());
    Files.copy(sample.resolve("keys.json"), home.keys());
    for (Path mark : filesIn(marks)) {
      Files.copy(mark, home.marks().resolve(mark.getFileName()));
    }
    return home;
  }

  private static void assertIsWhole(GatewayHome home, Path sample, long reserved)
      throws IOException {
    GatewayConfig config = ConfigFile.readWithoutSecrets(sample.resolve("gateway.yaml"));
    Path copy = Files.copy(sample.resolve("credentials.json"), home.root().resolve("lamp.json"));
    try (Store store = Store.open(home);
        CredentialsFile lamp = CredentialsFile.open(copy)) {
      DatabaseRecovery.atStart(store);
      ChangeFeed feed = new ChangeFeed(store.database(), store.changes(), () -> false);
      DeviceCache cache = new DeviceCache(feed, store.devices(), store.roles(), store.keys(), 9);
      BaseContextStore contexts =
          BaseContextStore.open(cache, store.counters(), store.deployment().openRuns());
      Enrolment enrolment = contexts.find("lamp").orElseThrow();
      assertThat(enrolment.credentials()).isEqualTo(lamp.credentials());
      assertThat(contexts.reserve(enrolment, 1)).isGreaterThanOrEqualTo(reserved);
      assertThat(
              new Administration(store, () -> config)
                  .views()
                  .views(store.devices().page(null, "", 9)))
          .map(
              it ->
                  String.join(
                      " ",
                      it.id(),
                      it.level(),
                      it.environment(),
                      it.owner(),
                      it.groups().toString(),
                      it.ciphers().toString()))
          .containsExactly(
              "door admin public ana [] []", "lamp advanced private rui [hall] [AES, LEA]");
      assertThat(store.inbox().of("lamp").orElseThrow().bytes()).isEqualTo(READING);
      assertThat(
              new TokenCache(feed, store.tokens())
                  .find(Files.readString(sample.resolve("admin.token")).strip()))
          .isPresent();
      assertThat(config.routes()).map(GatewayConfig.Route::name).containsExactly("/readings");
      contexts
          .tenures()
          .ifPresent(
              it -> assertThat(it.begin(1, Duration.ZERO)).succeedsWithin(Duration.ofMinutes(1)));
      contexts.close();
      cache.close();
    }
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }
}
