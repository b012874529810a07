package org.ubipri.prisec.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.error.InvalidInputException;

class ResultsTest {
  private static final String BLOCKS =
      """
      AES-128,C,encrypt,16,1600,cycles,simulated
      AES-128,C,energy,16,32,uJ,simulated
      AES-128,C,rom,,2000,B,measured
      XTEA,C,encrypt,8,1200,cycles,simulated
      XTEA,C,energy,8,1,uJ/B,simulated
      XTEA,C,rom,,500,B,measured
      SPECK,C,encrypt,4,50,cycles/B,simulated
      SPECK,C,energy,4,12,uJ,simulated
      SPECK,C,rom,,500,B,measured
      """;

  @TempDir Path folder;

  @Test
  void blockCiphersAreComparedPerByte() throws IOException {
    assertThat(read(BLOCKS).table("Cost per message", "Encryption cycles per byte"))
        .containsExactly(
            "SPECK | 50.0 cycles/B | 200 cycles 4 B | 50%",
            "AES-128 | 100 cycles/B | 1,600 cycles 16 B | 100%",
            "XTEA | 150 cycles/B | 1,200 cycles 8 B | 150%");
  }

  @Test
  void aSingleSizeStillGetsItsThroughput() throws IOException {
    Reading report = read("A,C,encrypt,1024,1,ms,measured\nA,C,decrypt,1024,3,ms,measured");
    assertThat(report.value("encrypt-throughput")).isEqualTo(1_024_000);
    assertThat(report.table("Cost per message", "Round-trip time"))
        .containsExactly("A | 4.00 ms | 500 KiB/s");
  }

  @Test
  void theLowestSumOfRanksWinsAndTiesShareARank() throws IOException {
    Reading report = read(BLOCKS);
    // By speed, energy and ROM: XTEA 3 + 1 + 1, SPECK 1 + 3 + 1, AES 2 + 2 + 3.
    assertThat(report.rows("score"))
        .extracting(it -> it.get("cipher") + " " + it.get("value"))
        .containsExactly("XTEA 5", "SPECK 5", "AES-128 7");
    assertThat(report.rows("place"))
        .extracting(it -> it.get("value"))
        .containsExactly("1", "1", "3");
    assertThat(report.rows("score"))
        .allMatch(it -> it.get("origin").equals("measured and simulated"));
    assertThat(report.value("rom-merit", "AES-128")).isEqualTo(25);
    assertThat(report.value("encrypt-per-byte-merit", "XTEA")).isCloseTo(100 / 3.0, within(1e-6));
    assertThat(report.view("Score").select("figure")).hasSize(3);
  }

  @Test
  void aCipherWithoutAFigureIsNamedAndNotScored() throws IOException {
    Reading report = read(BLOCKS + "LEA,C,encrypt,16,16,cycles,simulated\n");
    assertThat(report.view("Score").select(".caution").text())
        .contains("Not scored, for lack of a figure: LEA.");
    assertThat(report.value("encrypt-rank", "SPECK")).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "2, us, 2000",
    "2, µs, 2000",
    "3, ms, 3e6",
    "0.5, s, 5e8",
    "2, ns/B, 2048",
    "1024, B/s, 1e9",
    "2, KiB/s, 5e8",
    "1, MiB/s, 976562.5",
    "1, MB/s, 1024000"
  })
  void unitsAreConverted(String value, String unit, double nanos) throws IOException {
    assertThat(read("A,C,encrypt,1024," + value + "," + unit + ",measured").value("encrypt", "ns"))
        .isEqualTo(nanos);
  }

  @Test
  void otherMetricsAreShownAsTheyAreAndRatesRankDownwards() throws IOException {
    Reading report =
        read(
            "AES,C,Keys,,10,keys/s,measured\nB,C,Keys,,40,keys/s,measured\nB,C,power,,7,mW,measured");
    assertThat(report.table("Cost per message", "Keys (keys/s)"))
        .containsExactly("B | 40.0 keys/s | 400%", "AES | 10.0 keys/s | 100%");
    assertThat(report.view("Relative to AES").select(".far-better").text()).isEqualTo("400%");
    assertThat(report.table("Cost per message", "Power (mW) · C")).containsExactly("B | 7.00 mW");
  }

  @Test
  void languagesAreNamedWhereTheyAreMixed() throws IOException {
    Reading report =
        Reading.of(
            Reading.results(
                folder,
                ",implementation,reference",
                """
                AES,Java,encrypt,16,10,ns,measured,bc,
                Jambu,C,encrypt,16,40,ns,measured,-O0,yes
                Jambu,C,encrypt,16,20,ns,measured,-O2,
                """));
    assertThat(report.table("Relative to the reference", "Each figure"))
        .containsExactly("AES (Java) | 25%", "Jambu (C, -O0) | 100%", "Jambu (C, -O2) | 50%");
    assertThat(report.view("Score").select(".languages").text()).isEqualTo("mixes C and Java");
  }

  @Test
  void aCrossoverWithinTheSpreadSaysSo() throws IOException {
    String rows =
        """
        AES,C,encrypt,16,101,ns,measured,S
        AES,C,encrypt,64,199,ns,measured,S
        B,C,encrypt,16,100,ns,measured,S
        B,C,encrypt,64,300,ns,measured,S
        """;
    for (String spread : List.of("0.05", "0.001")) {
      Reading report =
          Reading.of(Reading.results(folder, ",spread", rows.replace(",S\n", "," + spread + "\n")));
      assertThat(report.view("Throughput").text().contains("Rings"))
          .isEqualTo(spread.equals("0.001"));
      assertThat(report.table("Throughput", "Crossovers: where"))
          .containsExactly(
              "All ciphers | B | 17 B ‡"
                  + (spread.equals("0.05") ? " within noise" : "")
                  + " | AES");
    }
  }

  @Test
  void aSeriesThatEndsIsNotOvertaken() throws IOException {
    Reading report =
        read(
            """
            A,C,encrypt,16,10,ns,measured
            A,C,encrypt,64,20,ns,measured
            B,C,encrypt,16,30,ns,measured
            B,C,encrypt,256,90,ns,measured
            """);
    assertThat(report.rows("crossover")).isEmpty();
    assertThat(report.view("Throughput").text()).contains("never overtaken");
  }

  @Test
  void crossoversAgreeWithTryingEverySize() throws IOException {
    Random random = new Random(7);
    int total = 0;
    for (int round = 0; round < 20; round++) {
      double[][] lines = new double[6][];
      StringBuilder rows = new StringBuilder();
      for (int i = 0; i < lines.length; i++) {
        lines[i] = new double[] {1 + 900 * random.nextDouble(), 0.1 + 4 * random.nextDouble()};
        for (int size : new int[] {16, 256, 1024}) {
          rows.append(
              "c"
                  + i
                  + ",C,encrypt,"
                  + size
                  + ","
                  + (lines[i][0] + size * lines[i][1])
                  + ",ns,measured\n");
        }
      }
      List<String> expected = new ArrayList<>();
      for (int size = 17; size <= 1024; size++) {
        if (cheapest(lines, size) != cheapest(lines, size - 1)) {
          expected.add("c" + cheapest(lines, size) + " " + size);
        }
      }
      assertThat(read(rows.toString()).rows("crossover"))
          .extracting(it -> it.get("cipher") + " " + it.get("value"))
          .isEqualTo(expected);
      total += expected.size();
    }
    assertThat(total).isGreaterThan(15);
  }

  @Test
  void platformsAreNeverRankedTogetherAndFilesAreMerged() throws IOException {
    Path first =
        Files.writeString(
            folder.resolve("a.csv"),
            Reading.HEADER
                + "\ns,uno,AES,C,encrypt,16,100,us,simulated\ns,pi,AES,C,encrypt,16,2,us,measured");
    Path second =
        Files.writeString(
            folder.resolve("b.csv"),
            Reading.HEADER
                + "\nS,Uno,X,c,Encrypt,16,25,us,Simulated\ns,pi,X,C,encrypt,16,3,us,measured");
    Reading report = Reading.of(Report.builder().results(first).results(second));
    assertThat(report.table("Across platforms", "s"))
        .containsExactly("AES | 100% | 100%", "X | 25% | 150%");
    assertThat(report.view("Across platforms").select("thead th").eachText())
        .containsExactly(
            "Cipher",
            "uno: Encryption time at 16 B, of AES simulated",
            "pi: Encryption time at 16 B, of AES measured");
  }

  @Test
  void noisyFiguresAreFlagged() throws IOException {
    Reading report =
        Reading.of(Reading.results(folder, ",spread", "A,C,encrypt,16,1,ns,measured,0.2"));
    assertThat(report.page().select(".study > .caution").text())
        .contains("the typical spread is 20%");
  }

  @Test
  void accentsAreOneNameHoweverTheyAreEncoded() throws IOException {
    Reading report = read("Ze\u0301,C,rom,,1,B,measured\nZ\u00e9,C,ram,,2,B,measured");
    assertThat(report.table("All figures", "The ciphers")).containsExactly("Zé | C");
  }

  @Test
  void noMemoryAtAllIsAFigure() throws IOException {
    Reading report = read("AES,C,ram,,0,B,measured\nX,C,ram,,1,KiB,measured");
    assertThat(report.table("Cost per message", "RAM"))
        .containsExactly("AES | 0 B | –", "X | 1,024 B | –");
  }

  @Test
  void theManualsExampleIsAccepted() throws IOException {
    String manual = Files.readString(Path.of(System.getProperty("prisec.root"), "docs/report.md"));
    String example = manual.split("```csv\n", -1)[1].split("```", -1)[0];
    Path file = Files.writeString(folder.resolve("example.csv"), example);
    assertThat(Reading.of(Report.builder().results(file)).value("rom", "AES-128")).isEqualTo(1890);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          A,C,encrypt,16,0,ns,measured           | value must be above zero
          A,C,encrypt,16,-3,ns,measured          | value must be above zero
          A,C,encrypt,16,NaN,ns,measured         | value must be a number
          A,C,encrypt,16,1e999,ns,measured       | value must be a number
          A,C,encrypt,,3,ns,measured             | bytes is empty
          A,C,encrypt,1.5,3,ns,measured          | bytes must be a whole number
          A,C,encrypt,16,3,Mb/s,measured         | unit must be one of ns, us
          A,C,rom,,3,ns,measured                 | unit must be one of B, KiB
          A,C,encrypt,16,3,ns,guessed            | origin must be one of published
          A,,encrypt,16,3,ns,measured            | language is empty
          A,C,encrypt,16,3,ns,measured,-1        | spread must be a fraction
          A,C,encrypt,16,3,ns,measured,,maybe    | reference must be yes
          A,C,encrypt,16,3,ns,measured,,yes      | one reference on a platform
          Z,C,encrypt,16,3,MiB/s,measured        | already has a figure for 'encrypt' at 16 B
          Z,C,decrypt,16,3,ns,measured,,,broken  | an earlier row of this cipher says 'standard'
          """)
  void badRowsAreRefusedWithTheirLine(String row, String cause) throws IOException {
    Report.Builder builder =
        Reading.results(
            folder,
            ",spread,reference,standing",
            "Z,C,encrypt,16,1,ns,measured,,yes,standard\n" + row);
    assertThatThrownBy(builder::build)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("results.csv:3: ")
        .hasMessageContaining(cause);
  }

  @Test
  void aFileWithoutFiguresIsRefused() throws IOException {
    assertThatThrownBy(Reading.results(folder, "", "")::build).hasMessageContaining("no figures");
  }

  @ParameterizedTest
  @CsvSource({
    "'c%s,C,encrypt,16,1,ns,measured', 1001, 1000 implementations",
    "'A,C,m%s,16,1,ns,measured', 101, 100 metrics",
    "'%s', 50001, 50000 rows",
    "'A,C,%sm%1$2000sm,16,1,ns,measured', 1, 2000 characters"
  })
  void aFileHasBounds(String row, int rows, String bound) throws IOException {
    String text = String.join("\n", IntStream.range(0, rows).mapToObj(row::formatted).toList());
    assertThatThrownBy(Reading.results(folder, "", text)::build).hasMessageContaining(bound);
  }

  private Reading read(String rows) throws IOException {
    return Reading.of(Reading.results(folder, "", rows));
  }

  private static int cheapest(double[][] lines, int size) {
    return IntStream.range(0, lines.length)
        .boxed()
        .min(Comparator.comparingDouble(i -> lines[i][0] + size * lines[i][1]))
        .orElseThrow();
  }
}
