package org.ubipri.prisec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.ubipri.prisec.Fixtures.FLOOR_128;
import static org.ubipri.prisec.Fixtures.FLOOR_192;
import static org.ubipri.prisec.Fixtures.figure;
import static org.ubipri.prisec.cipher.Cipher.AES_128_GCM;
import static org.ubipri.prisec.cipher.Cipher.AES_256_GCM;
import static org.ubipri.prisec.cipher.Cipher.AES_CCM_16_64_128;
import static org.ubipri.prisec.cipher.Cipher.AES_CCM_16_64_256;
import static org.ubipri.prisec.cipher.Cipher.ASCON_AEAD128;
import static org.ubipri.prisec.cipher.Cipher.CHACHA20_POLY1305;
import static org.ubipri.prisec.cipher.Cipher.LEA_128_GCM;
import static org.ubipri.prisec.cipher.Cipher.RC6_128_GCM;
import static org.ubipri.prisec.cipher.Cipher.SPECK128_128_GCM;
import static org.ubipri.prisec.cipher.Cipher.TWOFISH_128_GCM;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.profile.Cost;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.selection.Candidate;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Objective;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.testkit.Corpus;

class SelectionTest {
  private static final Offer SPEED = Offer.any().withObjective(Objective.SPEED);
  private static final Offer ENERGY = Offer.any().withObjective(Objective.ENERGY);

  private final Prisec prisec = Prisec.builder().build();

  private static Decision decide(Offer offer, String... figures) {
    return Prisec.builder().profile(Fixtures.profile(figures)).build().select(FLOOR_128, offer);
  }

  private static List<Cipher> ranked(Decision decision) {
    return decision.candidates().stream()
        .filter(candidate -> candidate.exclusion().isEmpty())
        .map(Candidate::cipher)
        .toList();
  }

  @Test
  void theGeneralRuleGivesEveryDecisionThatFollowsFromThePaper() throws IOException {
    List<String[]> rows = Fixtures.rows(Corpus.path("published/phones-decisions.csv"), ",");
    assertThat(rows).hasSize(72);
    for (String[] row : rows) {
      AccessContext context =
          AccessContext.of(AccessLevel.parse(row[1]), Environment.parse(row[2]));
      Offer offer =
          Offer.any()
              .withObjective(Objective.parse(row[3]))
              .withMessageBytes(Integer.parseInt(row[4]));
      Prisec phone = Prisec.builder().profile(Profile.named(row[0])).build();
      assertThat(
              List.of(
                  phone.select(context, offer),
                  prisec.selectFor(context, offer.withProfileId(row[0]))))
          .as(String.join(",", row))
          .allMatch(decision -> decision.cipher() == Cipher.parse(row[5]))
          .allMatch(decision -> decision.notes().isEmpty());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "103, 0.04, AES_128_GCM",
    "103, 0.02, LEA_128_GCM",
    "104, 0.50, AES_128_GCM",
    "106, 0.50, LEA_128_GCM",
    "100, 0, AES_128_GCM",
    "100.1, 0, LEA_128_GCM"
  })
  void costsWithinTheirSpreadTieUpToFivePercent(double aes, double spread, Cipher expected) {
    Decision decision =
        decide(SPEED, figure(LEA_128_GCM, "x", 100, spread), figure(AES_128_GCM, "x", aes, 0));
    assertThat(decision.cipher()).isEqualTo(expected);
    assertThat(decision.reason().startsWith("tied")).isEqualTo(expected == AES_128_GCM);
  }

  @Test
  void equalCostsTieEvenWithoutASpread() {
    Decision decision =
        decide(SPEED, figure(LEA_128_GCM, "x", 100, 0), figure(ASCON_AEAD128, "x", 100, 0));

    assertThat(decision.cipher()).isEqualTo(ASCON_AEAD128);
  }

  @Test
  void aTieGoesToTheCheapestStandardCipher() {
    Decision decision =
        decide(
            SPEED,
            figure(LEA_128_GCM, "x", 100, 0.05),
            figure(SPECK128_128_GCM, "x", 101, 0.05),
            figure(ASCON_AEAD128, "x", 102, 0.05),
            figure(AES_128_GCM, "x", 103, 0.05));
    assertThat(ranked(decision)).startsWith(ASCON_AEAD128, LEA_128_GCM, SPECK128_128_GCM);
  }

  @Test
  void ciphersWithoutAFigureRankLastByTheRuleAndThenTheTable() {
    assertThat(ranked(decide(SPEED, figure(LEA_128_GCM, "x", 1e9, 0))))
        .containsExactly(
            LEA_128_GCM,
            CHACHA20_POLY1305,
            AES_128_GCM,
            RC6_128_GCM,
            TWOFISH_128_GCM,
            SPECK128_128_GCM,
            ASCON_AEAD128);
  }

  @Test
  void aFamilyEntersWithItsSmallestKeyEvenIfALargerIsCheaper() {
    Decision decision =
        decide(SPEED, figure(AES_256_GCM, "x", 1, 0), figure(AES_128_GCM, "x", 100, 0));
    assertThat(decision.cipher()).isEqualTo(AES_128_GCM);
    assertThat(prisec.select(FLOOR_128, SPEED.withCiphersNamed("aes-256-gcm")).cipher())
        .isEqualTo(AES_256_GCM);
  }

  @Test
  void timeStandsInForMissingEnergy() {
    Decision decision = decide(ENERGY, figure(RC6_128_GCM, "x", 5, 0));
    assertThat(decision.cipher()).isEqualTo(RC6_128_GCM);
    assertThat(decision.notes()).singleElement().asString().contains("time stands in");
  }

  @Test
  void energyRanksWhereItDisagreesWithTime() {
    String power =
        ", \"energy\": {\"origin\": \"estimated\", \"source\": \"test\", \"milliwatts\": %s}}";
    String fast = figure(RC6_128_GCM, "x", 100, 0).replaceAll("}$", power.formatted(900));
    String frugal = figure(LEA_128_GCM, "x", 200, 0).replaceAll("}$", power.formatted(100));
    assertThat(decide(SPEED, fast, frugal).cipher()).isEqualTo(RC6_128_GCM);
    assertThat(decide(ENERGY, fast, frugal).cipher()).isEqualTo(LEA_128_GCM);

    Decision mixed = decide(ENERGY, figure(RC6_128_GCM, "x", 100, 0), frugal);
    assertThat(mixed.candidates().get(0).cost().orElseThrow().unit())
        .isEqualTo(Cost.Unit.NANOSECONDS);
  }

  @Test
  void aDecisionAccountsForEveryCipherAndNotesExtrapolation() {
    Decision decision = prisec.selectFor(FLOOR_192, SPEED.withProfileId("redmi-note-3"));
    assertThat(decision.candidates())
        .extracting(Candidate::cipher)
        .containsExactlyInAnyOrder(Cipher.values());
    assertThat(decision.candidates())
        .allMatch(candidate -> candidate.cost().isPresent() != candidate.exclusion().isPresent());
    assertThat(decision.notes()).singleElement().asString().contains("extrapolated", "128 bytes");
    assertThat(decision.reason()).contains("192", "redmi-note-3", "published");
  }

  @Test
  void ccmIsALastResortAndOnlyForWhatItCanCarry() {
    Offer ccm = SPEED.withCiphersNamed("AES-CCM");
    assertThat(decide(SPEED, figure(AES_CCM_16_64_128, "x", 1, 0)).cipher())
        .isEqualTo(CHACHA20_POLY1305);
    assertThat(prisec.selectFor(FLOOR_192, SPEED.withCiphersNamed("AES-CCM", "Ascon")).cipher())
        .isEqualTo(AES_CCM_16_64_256);
    assertThatThrownBy(() -> prisec.selectFor(FLOOR_128, ccm.withMessageBytes(65_536)))
        .hasMessageContaining("at most 65535 bytes");
    Prisec longTags = prisec.withPolicy(Fixtures.policy("\"minTagBytes\": 16"));
    assertThatThrownBy(() -> longTags.selectFor(FLOOR_128, ccm))
        .hasMessageContaining("tag under 16 bytes");
  }

  @Test
  void aRefusalSaysWhyAndSuggestsTheFix() {
    assertThatThrownBy(() -> prisec.selectFor(FLOOR_192, SPEED.withCiphersNamed("Ascon")))
        .isInstanceOf(RefusedException.class)
        .hasMessageContainingAll("192 bits", "only Ascon-AEAD128", "Add ChaCha20-Poly1305");
    assertThatThrownBy(() -> prisec.selectFor(FLOOR_128, SPEED.withMinKeyBits(257)))
        .hasMessageContaining("Lower the device's own floor");
    assertThatThrownBy(() -> prisec.selectFor(FLOOR_128, SPEED.withCiphers(List.of())))
        .hasMessageContaining("offers no cipher");
  }

  @Test
  void aCipherThatThisProcessCannotRunIsExcluded() {
    Prisec strict = prisec.withPolicy(Fixtures.policy("\"constantTime\": true"));
    assertThatThrownBy(() -> strict.selectFor(FLOOR_128, SPEED.withCiphersNamed("Twofish")))
        .hasMessageContaining("no constant-time backend");
    assertThat(strict.offer().ciphers()).contains(ASCON_AEAD128).doesNotContain(TWOFISH_128_GCM);
    assertThat(Wiring.backendsOf(strict).available(TWOFISH_128_GCM)).isEmpty();
    assertThat(Wiring.backendsOf(prisec).available(TWOFISH_128_GCM)).isNotEmpty();

    Prisec bare = Wiring.choose(Prisec.builder(), Backends.of(List.of())).build();
    assertThatThrownBy(() -> bare.select(FLOOR_128)).hasMessageContaining("no backend here");
  }

  @Test
  void aRepeatedSelectionAllocatesNothing() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Offer remote = SPEED.withProfileId("redmi-note-3");
    Offer equalToIt = SPEED.withProfileId("redmi-note-3");
    long[] allocated = new long[5];
    int keyBits = 0;
    for (int round = 0; round < allocated.length; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 1000; i++) {
        AccessContext context = AccessContext.of(AccessLevel.ADMIN, Environment.PUBLIC);
        Cipher cipher = prisec.select(context).cipher();
        keyBits += prisec.policy().permits(context, cipher) ? cipher.keyBits() : 0;
        keyBits += prisec.select(context, ENERGY).minKeyBits();
        keyBits += prisec.selectFor(context, i % 2 == 0 ? remote : equalToIt).minKeyBits();
      }
      allocated[round] = threads.getCurrentThreadAllocatedBytes() - before;
    }
    assertThat(keyBits).isEqualTo(allocated.length * 1000 * 3 * 256);
    assertThat(allocated[0]).as("the counter sees the first decisions").isPositive();
    // The JVM itself allocates once as it compiles; a selection that did would spoil every round.
    assertThat(allocated).contains(0L);
  }
}
