package org.ubipri.prisec.literature;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.literature.catalogue.Catalogue;
import org.ubipri.prisec.literature.catalogue.Entry;
import org.ubipri.prisec.literature.catalogue.Suite;

class CatalogueTest {
  private final Catalogue catalogue = Catalogue.builtIn();

  @Test
  void hasElHajjsThirtyNineBlockCiphersInThirteenFamiliesAfterAes() {
    List<Entry> blocks = catalogue.inSuite(Suite.LIGHTWEIGHT_BLOCKS).entries();
    assertThat(blocks.get(0).name()).isEqualTo("AES-128");
    assertThat(blocks).hasSize(1 + 39).allMatch(Entry::isC);
    assertThat(families(blocks.stream().skip(1))).hasSize(13);
  }

  @Test
  void hasAllTenFinalists() {
    Stream<Entry> finalists =
        catalogue.inSuite(Suite.NIST_FINALISTS).entries().stream()
            .filter(it -> it.standing().equals("finalist"));
    assertThat(String.join(" ", families(finalists)))
        .isEqualTo("Ascon Elephant GIFT Grain ISAP PHOTON Romulus Schwaemm TinyJAMBU Xoodyak");
  }

  @Test
  void everyEntryHasAStructureAndADigest() {
    assertThat(catalogue.entries())
        .noneMatch(it -> it.structure().isEmpty())
        .noneMatch(it -> it.digest().isEmpty());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "AES-128-GCM | standard",
        "LEA-128 | standard, unauthenticated",
        "PRESENT-80 | standard, unauthenticated, too short a key",
        "DES-CBC | broken, unauthenticated, too short a key",
        "XTEA | unauthenticated"
      })
  void standingFollowsFromTheVerdictAndTheSizes(String name, String standing) {
    assertThat(catalogue.named(List.of(name)).entries().get(0).standing()).isEqualTo(standing);
  }

  @Test
  void anUnknownNameListsTheKnownOnes() {
    Catalogue legacy = catalogue.inSuite(Suite.LEGACY_MODES);
    assertThat(legacy.named(List.of("des", " RC2-cfb")).entries()).hasSize(3);
    assertThatThrownBy(() -> legacy.named(List.of("des", "speck")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("'speck'", "Blowfish-CBC");
    assertThatThrownBy(() -> legacy.named(List.of("des", "")))
        .isInstanceOf(InvalidInputException.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "X,blocks,ECB/AESEngine,128,128,,,10 | Unknown suite 'blocks'",
        "X,mcu-operations,lost.c,128,128,,,10 | 'lost.c' is neither",
        "X,mcu-operations,-fplugin=x,128,128,,,10 | must be C files or an engine",
        "X,mcu-operations,ECB/AESEngine,128,100,,,10 | key_bits must be a multiple of 8",
        "X,mcu-operations,ECB/AESEngine,0,128,,,10 | block_bits must be",
        "X,mcu-operations,ECB/AESEngine,128,128,,,1 -DX | rounds must be",
        "X,mcu-operations,ECB/AESEngine,128,128,,,10,a.rsp:backwards | not 'backwards'",
        "X,mcu-operations,ECB/AESEngine,128,128,,,10,,12345 | digest must be",
        "X,size-sweep,ECB/AESEngine,128,128,,,10 | takes only ciphers with a tag",
        "X,mcu-operations,XoodyakEngine,192,128,128,128,12 | times single steps",
        "X,legacy-modes,blocks/aes.c modes/cbc.c,128,128,128,,10 | only Bouncy Castle's",
        "X,legacy-modes,CBC/RijndaelEngine:192,192,128,192,,12 | must be a power of two",
        "xtea,lightweight-blocks,blocks/xtea.c modes/ecb.c,64,128,,,64 | listed already",
        ",mcu-operations,ECB/AESEngine,128,128,,,10 | name is empty"
      })
  void aBadLineIsNamedWithItsCause(String line, String cause, @TempDir Path folder) {
    assertThatThrownBy(() -> Fixtures.with(folder, line))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("mine.csv:2: ", cause);
  }

  @Test
  void aFileHasBoundsAndItsTextCannotSteerATerminal(@TempDir Path folder) throws Exception {
    String rest = ",mcu-operations,ECB/AESEngine,128,128,,,10";
    assertThat(Fixtures.with(folder, "Y\033[2J" + rest).named(List.of("Y")).entries().get(0).name())
        .doesNotContain("\033");
    String many = String.join("\n", IntStream.range(0, 1000).mapToObj(n -> n + rest).toList());
    Map.of(
            many,
            "at most 1000 ciphers",
            "Y".repeat(201) + rest,
            "more than 200 characters",
            "Y" + rest + "/1".repeat(20_000),
            "rounds must be")
        .forEach(
            (lines, cause) ->
                assertThatThrownBy(() -> Fixtures.with(folder, lines)).hasMessageContaining(cause));
  }

  @Test
  void aWholeNumberMayHaveAPoint(@TempDir Path folder) throws Exception {
    Catalogue more = Fixtures.with(folder, "Y,mcu-operations,ECB/AESEngine,128.0,128.0,,,10.0");
    assertThat(more.named(List.of("Y")).entries().get(0).rounds()).isEqualTo("10");
  }

  private static List<String> families(Stream<Entry> entries) {
    return entries.map(it -> it.name().replaceFirst("[-\\d].*", "")).distinct().toList();
  }
}
