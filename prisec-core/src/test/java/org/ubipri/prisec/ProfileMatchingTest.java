package org.ubipri.prisec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.Fixtures.FLOOR_128;
import static org.ubipri.prisec.Fixtures.figure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.selection.ProfileMatch.Kind;
import org.ubipri.prisec.testkit.Corpus;

class ProfileMatchingTest {
  private static final Capabilities THIS_MACHINE = Capabilities.detect();
  private static final String FAST_RC6 = figure(Cipher.RC6_128_GCM, "bouncy-castle", 10, 0);
  private static final String FASTER_LEA_ELSEWHERE = figure(Cipher.LEA_128_GCM, "absent", 1, 0);

  @TempDir Path home;

  private Prisec.Builder builder() {
    return Prisec.builder().home(home);
  }

  private Path install(String id, String fingerprint, String... figures) throws IOException {
    Path file = Files.createDirectories(home.resolve("profiles")).resolve(id + ".json");
    return Files.writeString(file, Fixtures.profileText(id, fingerprint, figures));
  }

  @ParameterizedTest
  @CsvSource({
    "raspberry-pi-4, RULE, CHACHA20_POLY1305",
    "raspberry-pi-5, CLASS, AES_128_GCM",
    "raspberry-pi-3b-32bit, CLASS, CHACHA20_POLY1305",
    "redmi-note-3-snapdragon-650, CLASS, AES_128_GCM",
    "starfive-jh7110-riscv, RULE, CHACHA20_POLY1305",
    "zenfone-c-atom-z2520-no-aesni, RULE, CHACHA20_POLY1305"
  })
  void realDevicesGetTheirCipherLocallyAndRemotely(String dump, Kind kind, Cipher cipher) {
    Capabilities device = Capabilities.fromCpuinfo(Corpus.path("cpuinfo/" + dump + ".txt"));
    Offer offer = Offer.any().withHardwareClass(device.hardwareClass());
    assertThat(
            List.of(
                builder().capabilities(device).build().select(FLOOR_128),
                builder().build().selectFor(FLOOR_128, offer)))
        .allMatch(decision -> decision.cipher() == cipher)
        .allMatch(decision -> decision.profileMatch().kind() == kind);
  }

  @Test
  void anInstanceFindsShippedAndInstalledProfilesByTheirIds() throws IOException {
    install("mine", "other hardware", FAST_RC6);
    Prisec prisec = builder().build();

    assertThat(prisec.profileNamed(" MINE ").id()).isEqualTo("mine");
    assertThat(prisec.profileNamed("ESP8266").id()).isEqualTo(Profile.named(" Esp8266").id());
    assertThatThrownBy(() -> prisec.profileNamed("yours"))
        .hasMessageContainingAll("esp8266", "mine");
    assertThatThrownBy(() -> Profile.named("../mine")).hasMessageContaining("Valid ones: galaxy");
  }

  @Test
  void theNewestProfileMeasuredOnThisHardwareIsUsedUnlessOneIsNamed() throws IOException {
    Path old = install("a-old", THIS_MACHINE.fingerprint(), FAST_RC6);
    Files.setLastModifiedTime(old, FileTime.fromMillis(0));
    install("mine", THIS_MACHINE.fingerprint(), FAST_RC6);
    install("a-neighbour", "other hardware", FAST_RC6);

    Decision decision = builder().build().select(FLOOR_128);
    assertThat(decision.cipher()).isEqualTo(Cipher.RC6_128_GCM);
    assertThat(decision.profile().map(Profile::id)).contains("mine");
    assertThat(decision.profileMatch().kind()).isEqualTo(Kind.MEASURED);
    assertThat(builder().profile(Profile.named("esp8266")).build().profileMatch().kind())
        .isEqualTo(Kind.NAMED);
  }

  @Test
  void figuresOfAMissingBackendCountForEveryoneButThisProcess() throws IOException {
    Path file = install("mine", THIS_MACHINE.fingerprint(), FAST_RC6, FASTER_LEA_ELSEWHERE);

    assertThat(builder().build().select(FLOOR_128).cipher()).isEqualTo(Cipher.RC6_128_GCM);
    assertThat(
            List.of(
                builder().profile(Profile.load(file)).build().select(FLOOR_128),
                builder().capabilities(THIS_MACHINE).build().select(FLOOR_128),
                builder().build().selectFor(FLOOR_128, Offer.any().withProfileId("MINE"))))
        .allMatch(decision -> decision.cipher() == Cipher.LEA_128_GCM);
  }

  @Test
  void profilesThatAreBrokenOrOfNoUseArePassedOverWithANote() throws IOException {
    install("useless", THIS_MACHINE.fingerprint(), FASTER_LEA_ELSEWHERE);
    install("broken", THIS_MACHINE.fingerprint(), "nonsense");

    Decision decision = builder().build().select(FLOOR_128);
    assertThat(decision.profileMatch().kind()).isIn(Kind.CLASS, Kind.RULE);
    assertThat(decision.notes())
        .anyMatch(note -> note.contains("broken.json:4:"))
        .anyMatch(note -> note.contains("useless") && note.contains("backends"));
  }

  @Test
  void otherHardwaresProfileIsFlaggedByNameAndNeverMatched() throws IOException {
    Path file = install("a-neighbour", "other hardware", FAST_RC6);

    Decision unnamed = builder().build().select(FLOOR_128);
    Decision named = builder().profile(Profile.load(file)).build().select(FLOOR_128);
    assertThat(unnamed.profileMatch().kind()).isIn(Kind.CLASS, Kind.RULE);
    assertThat(List.of(unnamed, named))
        .allSatisfy(
            decision ->
                assertThat(decision.notes())
                    .anyMatch(
                        note -> note.matches("Measured on other hardware.*: a-neighbour\\.")));
  }

  @Test
  void aProfileFromBeforeABackendCameSaysSo() throws IOException {
    install("mine", THIS_MACHINE.fingerprint(), FAST_RC6);
    assertThat(builder().build().select(FLOOR_128).notes())
        .anyMatch(note -> note.matches(".*mine lacks backends.*\\(java, jdk\\).*"));
  }

  @Test
  void onlyThisHardwaresProfileRoutes() throws IOException {
    Cipher cipher = Cipher.CHACHA20_POLY1305;
    String[] figures = {figure(cipher, "jdk", 900, 0), figure(cipher, "bouncy-castle", 1, 0)};
    Profile foreign = Profile.load(install("a-neighbour", "other hardware", figures));
    assertThat(builder().profile(foreign).build().backendFor(cipher, 4096)).isEqualTo("jdk");

    Profile own =
        Profile.parse(Fixtures.profileText("own", THIS_MACHINE.fingerprint(), figures), "own");
    assertThat(builder().profile(own).build().backendFor(cipher, 4096)).isEqualTo("bouncy-castle");

    install("mine", THIS_MACHINE.fingerprint(), figures);
    Policy constantTime = Fixtures.policy("\"constantTime\": true");
    for (Prisec.Builder builder :
        List.of(builder(), builder().profile(foreign), builder().policy(constantTime))) {
      assertThat(builder.build().backendFor(cipher, 4096)).isEqualTo("bouncy-castle");
    }
  }

  @Test
  void aRemoteDeviceNeverGetsTheServersProfile() throws IOException {
    install("mine", THIS_MACHINE.fingerprint(), FAST_RC6);
    for (Prisec.Builder server :
        List.of(builder(), builder().profile(Fixtures.profile(FAST_RC6)))) {
      Decision decision = server.build().selectFor(FLOOR_128, Offer.any());
      assertThat(decision.profile()).isEmpty();
      assertThat(decision.cipher()).isEqualTo(Cipher.CHACHA20_POLY1305);
    }
  }

  @Test
  void aRemoteDeviceGetsTheServersNamedProfileOnlyByItsId() {
    Prisec server = builder().profile(Fixtures.profile(FAST_RC6)).build();

    for (String id : List.of("test", "esp8266")) {
      assertThat(
              server.selectFor(FLOOR_128, Offer.any().withProfileId(id)).profile().map(Profile::id))
          .contains(id);
    }
  }

  @Test
  void anUnknownRemoteIdIsANoteAndTheClassDecides() {
    Offer offer =
        Offer.any()
            .withProfileId("../x\n")
            .withHardwareClass(Profile.named("redmi-note-3-soft-aes").hardwareClass());
    Decision decision = builder().build().selectFor(FLOOR_128, offer);
    assertThat(decision.cipher()).isEqualTo(Cipher.SPECK128_128_GCM);
    assertThat(decision.notes().get(0)).contains("'../x\\u000a' is not known");
  }

  @Test
  void aDevicesOwnOfferLeadsAServerToTheSameDecisions() {
    Profile custom = Fixtures.profile(FAST_RC6);
    Prisec server = builder().knownProfiles(List.of(custom)).build();
    for (Profile profile : List.of(custom, Profile.named("redmi-note-3-soft-aes"))) {
      Prisec device = builder().profile(profile).build();
      assertThat(server.selectFor(FLOOR_128, device.offer()).reason())
          .isEqualTo(device.select(FLOOR_128).reason());
    }
  }
}
