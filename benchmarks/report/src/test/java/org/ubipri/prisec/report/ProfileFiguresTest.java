package org.ubipri.prisec.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.testkit.Corpus;

/** The expected values are worked out here from the published tables, not from the profiles. */
class ProfileFiguresTest {
  private static final double MIB = 1 << 20;

  @Test
  void throughputIsTheHarmonicMeanOfThePapersTwoDirections() throws IOException {
    Map<String, Reading> reports = new HashMap<>();
    int checked = 0;
    for (String[] row : published("phones-throughput.csv")) {
      boolean softAes =
          row[0].startsWith("redmi") && row[1].startsWith("AES") && row[2].equals("no");
      String id = softAes ? "redmi-note-3-soft-aes" : row[0];
      if (!reports.containsKey(id)) {
        reports.put(id, Reading.of(Reading.profile(id)));
      }
      double expected = 2 * MIB / (1 / Double.parseDouble(row[4]) + 1 / Double.parseDouble(row[5]));
      String bytes = String.valueOf(Integer.parseInt(row[3]) << 20);
      assertThat(
              reports
                  .get(id)
                  .value("round-trip-throughput", row[1], bytes, "B/s", "published", "exact"))
          .isCloseTo(expected, withinPercentage(1e-5));
      checked++;
    }
    assertThat(checked).isGreaterThan(90);
  }

  @Test
  void decisionsAreThoseThatFollowFromThePaper() throws IOException {
    Map<String, Reading> reports = new HashMap<>();
    for (String[] row : published("phones-decisions.csv")) {
      String key = row[0] + row[4];
      if (!reports.containsKey(key)) {
        reports.put(
            key, Reading.of(Reading.profile(row[0]).messageBytes(Integer.parseInt(row[4]))));
      }
      String condition = "%s, %s, %s, over AES-256-GCM".formatted(row[1], row[2], row[3]);
      assertThat(reports.get(key).rows(condition))
          .extracting(it -> it.get("cipher"))
          .containsExactly(row[5]);
    }
    assertThat(reports).hasSizeGreaterThan(2);
  }

  @Test
  void batteryLifeFollowsFromThePapersDrain() throws IOException {
    Reading report =
        Reading.of(
            Reading.profile("galaxy-core-prime")
                .messageBytes(1 << 20)
                .messagesPerHour(60)
                .batteryMah(2000)
                .idleMilliamps(5));
    // 10.40 mAh for 1,600 MiB, and 60 MiB an hour: 0.39 mA. 2000 / 5.39 is 371 hours.
    assertThat(report.value("battery-life", "AES-128-GCM", "d", "estimated"))
        .isCloseTo(2000 / 5.39 / 24, within(1e-6));
    assertThat(report.table("Battery life", "At 60 messages an hour, 1 MiB each"))
        .contains("AES-128-GCM | ≈ 15.5 days ‡ | ≈ 9.36 mAh ‡");
  }

  @Test
  void joulesBecomeChargeAtTheGivenVoltage() throws IOException {
    Reading report = Reading.of(Reading.profile("arduino-uno").volts(5).batteryMah(1000));
    double joules = (18288 + 18228) * 1e-6 * 41.704e-3;
    double seconds = 1.0 * 3600 * 5 / joules;
    assertThat(report.value("battery-life", "AES-128-GCM"))
        .isCloseTo(seconds / 86400, withinPercentage(1e-5));
  }

  @Test
  void aRateThatTheDeviceCannotReachIsFlagged() throws IOException {
    // AES takes 36.5 ms a message and Ascon 11.8 ms; 50 a second leave 20 ms.
    List<String> rows =
        Reading.of(Reading.profile("arduino-uno").messagesPerHour(50 * 3600))
            .table("Battery life", "At 50");
    assertThat(rows)
        .filteredOn(it -> it.startsWith("AES"))
        .singleElement()
        .asString()
        .contains("too slow");
    assertThat(rows)
        .filteredOn(it -> it.startsWith("Ascon"))
        .singleElement()
        .asString()
        .doesNotContain("too slow");
  }

  @Test
  void theSavingIsOverAes256AndBlockedIsRefused() throws IOException {
    Reading report = Reading.of(Report.builder().profile(lab()).messageBytes(16));
    // AES-256 takes 400 ns at 16 bytes; ChaCha20 300 ns, and SPECK with a 128-bit key 100 ns.
    assertThat(report.table("Decisions", "For speed"))
        .hasSize(5)
        .contains(
            "Blocked | refused | refused | refused | refused",
            "Basic | SPECK128-128-GCM saves 75%" + " | ChaCha20-Poly1305 saves 25%".repeat(3));
    assertThat(report.value("basic, private, speed, over AES-256-GCM")).isEqualTo(75);
  }

  @Test
  void decisionsFollowThePolicy() throws IOException {
    Reading report =
        Reading.of(
            Report.builder()
                .profile(lab())
                .messageBytes(16)
                .policy(Policy.named("standards-only")));
    assertThat(report.view("Decisions").text()).contains("standards-only").doesNotContain("SPECK");
  }

  @Test
  void withoutAes256TheBaselineIsNamed() throws IOException {
    Reading report = Reading.of(Reading.profile("arduino-uno"));
    assertThat(
            report.value("basic, private, speed, over AES-128-GCM", "Ascon-AEAD128", "estimated"))
        .isCloseTo(100 * (1 - (5704 + 6144.0) / (18288 + 18228)), within(1e-6));
    assertThat(report.view("Decisions").text())
        .contains("no figure for AES-256-GCM", "saves ≈ 68% over AES-128-GCM");
  }

  @Test
  void crossoversUseTheCheapestBackendAtEachSize() throws IOException {
    Reading report = Reading.of(Report.builder().profile(lab()));
    // SPECK costs 100 + 4(n - 16). AES costs 400 + 2(n - 16) on the JDK and 700 + (n - 16) / 2
    // natively. The first meets SPECK at 166 bytes, where the tie goes to AES, and the second at
    // 188.
    assertThat(report.table("Throughput", "Crossovers: where"))
        .contains("All ciphers | SPECK128-128-GCM | 166 B ‡ | AES-256-GCM")
        // ChaCha20 costs 300 + 5(n - 16), which passes AES between 49 and 50 bytes.
        .contains("Keys of 256 bits or more | ChaCha20-Poly1305 | 50 B ‡ | AES-256-GCM");
    assertThat(report.table("Throughput", "Throughput by message size, in MiB/s; on kernel").get(0))
        .isEqualTo("AES-256-GCM | 76.3 jdk | 391 ‡ jdk | 1,622");
    assertThat(report.table("All figures", "Round-trip time")).hasSize(4);
  }

  @Test
  void mixedLanguagesAndOtherHardwareAreFlagged() throws IOException {
    Document page = Reading.of(Report.builder().profile(lab())).page();
    assertThat(page.select(".study > .caution").text())
        .contains(
            "Profile lab was measured on other hardware",
            "elsewhere",
            "C++ and Java are ranked together");
    assertThat(page.select(".panel"))
        .allMatch(it -> it.select("summary").text().contains("mixes C++ and Java"));
    assertThat(Reading.of(Reading.profile("redmi-note-3")).page().select(".languages")).isEmpty();
  }

  @Test
  void whatRestsOnAnEstimateIsAnEstimate() throws IOException {
    Reading report = Reading.of(Reading.profile("arduino-uno"));
    assertThat(report.rows("Ascon-AEAD128"))
        .isNotEmpty()
        .allMatch(it -> it.get("origin").equals("estimated"));
    assertThat(report.rows("energy"))
        .isNotEmpty()
        .allMatch(it -> it.get("origin").equals("estimated"));
    assertThat(report.table("Cost per message", "Round-trip time at 128 B"))
        .contains(
            "Ascon-AEAD128 | ≈ 11.8 ms estimated | ≈ 32% estimated | nist-rhys (C)",
            "AES-128-GCM | 36.5 ms published | 100% published | nist-rhys (C)");
    assertThat(report.value("rom", "AES-128-GCM", "B")).isEqualTo(7966);
    assertThat(report.value("key-setup", "SPECK128-256-GCM", "ns")).isEqualTo(647_000);
  }

  @Test
  void assumedPowerGivesEstimatesAndLeavesRealEnergyAlone() throws IOException {
    Reading report = Reading.of(Report.builder().profile(lab()).messageBytes(16).watts(2.5));
    assertThat(report.value("energy", "SPECK128-128-GCM", "16", "nJ", "estimated")).isEqualTo(250);
    assertThat(report.rows("energy", "measured")).isEmpty();
    assertThat(Reading.profile("redmi-note-3").watts(2.5).build().csv())
        .isEqualTo(Reading.profile("redmi-note-3").build().csv());
    assertThat(Reading.of(Report.builder().profile(lab())).view("Battery life").text())
        .contains("--watts");
  }

  @Test
  void extrapolatedCostsAreMarkedAndNeverCharted() throws IOException {
    Reading report = Reading.of(Reading.profile("galaxy-core-prime"));
    assertThat(report.value("round-trip", "AES-128-GCM", "128", "extrapolated"))
        .isCloseTo(128 / MIB * 1e9 * (1 / 12.538 + 1 / 12.839), withinPercentage(1e-5));
    assertThat(report.table("Cost per message", "Round-trip time at"))
        .allMatch(it -> it.contains("†"));
    assertThat(report.view("Throughput").select("thead").first().text())
        .isEqualTo("Cipher 1 MiB 5 MiB 10 MiB");
  }

  @Test
  void profilesWithOneIdStayApart() throws IOException {
    Reading report = Reading.of(Report.builder().profile(lab()).profile(lab()));
    assertThat(report.page().select("h2").eachText()).containsExactly("Overview", "lab", "lab (2)");
    assertThat(report.rows("lab (2)")).hasSameSizeAs(report.rows("lab")).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 128, 70_000, Integer.MAX_VALUE})
  void everyShippedProfileHasEveryViewAtAnySize(int bytes) throws IOException {
    Report.Builder all = Report.builder().messageBytes(bytes).watts(1);
    ProfileLibrary library = new ProfileLibrary(Path.of("nowhere"), List.of());
    library.ids().forEach(id -> all.profile(library.named(id)));
    Reading report = Reading.of(all);
    assertThat(report.page().select(".study:not(#overview)"))
        .hasSameSizeAs(library.ids())
        .allSatisfy(
            it ->
                assertThat(it.select(".view > h3").eachText())
                    .contains(
                        "Decisions",
                        "Throughput",
                        "Cost per message",
                        "Relative to AES",
                        "Score",
                        "Battery life"));
    assertThat(report.csv()).allMatch(it -> Double.isFinite(Double.parseDouble(it.get("value"))));
  }

  private static List<String[]> published(String name) throws IOException {
    return Files.readAllLines(Corpus.path("published/" + name)).stream()
        .skip(1)
        .map(it -> it.split(","))
        .toList();
  }

  private static Profile lab() {
    String figures =
        String.join(
            ",",
            figure("AES-256-GCM", "jdk", 400, 2),
            figure("AES-256-GCM", "kernel", 700, 0.5),
            figure("ChaCha20-Poly1305", "kernel", 300, 5),
            figure("SPECK128-128-GCM", "kernel", 100, 4));
    return Profile.parse(
        """
        {"schemaVersion": 1, "id": "lab", "sources": {"lab": "Made up."}, "figures": [%s],
         "hardware": {"architecture": "armv7", "hardwareAes": false, "carrylessMultiply": false,
                      "simd": "neon", "fingerprint": "elsewhere"}}
        """
            .formatted(figures),
        "lab");
  }

  private static String figure(String cipher, String backend, double at16, double perByte) {
    double at1024 = at16 + perByte * 1008;
    return """
        {"cipher": "%1$s", "backend": "%2$s", "time": {"origin": "measured", "source": "lab", "unit": "ns",
         "points": [{"bytes": 16, "encrypt": %3$s, "decrypt": %3$s},
                    {"bytes": 1024, "encrypt": %4$s, "decrypt": %4$s}]}}
        """
        .formatted(cipher, backend, at16 / 2, at1024 / 2);
  }
}
