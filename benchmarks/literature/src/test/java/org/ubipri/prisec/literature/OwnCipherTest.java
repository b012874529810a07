package org.ubipri.prisec.literature;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.literature.catalogue.Catalogue;
import org.ubipri.prisec.literature.catalogue.Suite;
import org.ubipri.prisec.literature.lab.Platform;
import org.ubipri.prisec.literature.lab.Series;

/** A user adds one file and one line. Whatever is wrong with either, nothing is timed. */
class OwnCipherTest {
  private static final String TOY =
      """
      #include "block.h"
      static uint8_t k;
      void block_set_key(const uint8_t* key) { k = key[0]; }
      void block_encrypt(uint8_t* block) { block[0] += k; }
      void block_decrypt(uint8_t* block) { block[0] -= k; }
      """;
  private static final String ANSWER =
      "\uFEFF# A toy\r\n\r\nKEY = 05\r\nPT = 0102\r\nCT = 0602\r\n";

  @TempDir Path folder;

  @BeforeEach
  void needACompiler() {
    Fixtures.assumeCompiler();
  }

  @Test
  void isCheckedAndTimed() throws Exception {
    Results results = measure(TOY, ANSWER, "toy.rsp,");
    assertThat(results.own())
        .singleElement()
        .satisfies(
            series -> {
              assertThat(series.check()).isEqualTo("1 vector");
              assertThat(series.find("encrypt", 2).orElseThrow().value()).isPositive();
            });
    assertThat(results.toCsv()).contains(",'=Toy,");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "+= k | ^= k | gives a wrong answer to",
        "-= k | += k | does not decrypt",
        "+= k | += q | failed: ",
        "k = key[0] | __builtin_trap() | failed: "
      })
  void aFaultyOneIsRefused(String right, String wrong, String cause) {
    assertThatThrownBy(() -> measure(TOY.replace(right, wrong), ANSWER, "toy.rsp,"))
        .isInstanceOf(PrisecException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "0602 | 060 | toy.rsp:3: CT is not whole bytes",
        "CT | Cipher | toy.rsp:3: a record needs Key, PT and CT",
        "CT | PT | toy.rsp:5: expected a new",
        "05 | 0506 | has no record with the sizes"
      })
  void badVectorsAreRefused(String right, String wrong, String cause) {
    assertThatThrownBy(() -> measure(TOY, ANSWER.replace(right, wrong), "toy.rsp,"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void vectorsMayBeSavedAsUtf16() throws Exception {
    Files.writeString(folder.resolve("wide.rsp"), ANSWER, StandardCharsets.UTF_16LE);

    assertThat(measure(TOY, "", "wide.rsp,").own().get(0).check()).isEqualTo("1 vector");
  }

  @Test
  void withoutVectorsItNeedsADigestWhichThenHoldsItToItsAnswers() throws Exception {
    String[] digest = new String[1];
    assertThatThrownBy(() -> measure(TOY, ANSWER, ","))
        .hasMessageStartingWith("Nothing checks")
        .satisfies(e -> digest[0] = e.getMessage().replaceFirst(".* put (\\S+) in .*", "$1"));
    assertThat(measure(TOY, ANSWER, "," + digest[0]).own().get(0).check()).isEqualTo("digest only");
    assertThatThrownBy(() -> measure(TOY.replace("block[0]", "block[1]"), ANSWER, "," + digest[0]))
        .hasMessageContaining("not the catalogue's " + digest[0]);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "lightweight-blocks,blocks/piccolo.c modes/ecb.c,64,128,,,25 | last byte of its key",
        "mcu-operations,ECB/AESEngine,128,128,128,,10 | failed: ",
        "mcu-operations,streams/chacha.c,512,128,96,,20 | last byte of its IV",
        "nist-finalists,streams/chacha.c,512,128,64,128,20 | leaves out of its tag",
        "nist-finalists,blocks/xtea.c modes/gcm.c,64,128,96,128,64 | needs block_bits 128",
        "mcu-operations,blocks/xtea.c modes/ctr.c,64,128,,,64 | needs iv_bits equal to",
        "mcu-operations,JDK,128,128,96,,10 | failed: "
      })
  void sizesThatTheCodeDoesNotHaveAreRefused(String line, String cause) throws IOException {
    Catalogue mine = Fixtures.with(folder, "Mine," + line).named(List.of("Mine"));
    Suite suite = mine.entries().get(0).suites().get(0);
    assertThatThrownBy(
            () -> Results.measure(suite, mine, Fixtures.quick(Platform.HOST, Fixtures.COMPILER)))
        .isInstanceOf(PrisecException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aStreamCiphersFirstByteNeedNotShowItsWholeKey() throws Exception {
    Files.writeString(
        folder.resolve("pad.c"),
        """
        #include "cipher.h"
        static const uint8_t* pad;
        void cipher_set_key(const uint8_t* key) { pad = key; }
        void cipher_start(const uint8_t* iv, const uint8_t* associated, size_t length) {}
        void cipher_encrypt(uint8_t* data, size_t n) { while (n--) data[n] ^= pad[n % 4]; }
        void cipher_decrypt(uint8_t* data, size_t n) { cipher_encrypt(data, n); }
        void cipher_finish(uint8_t* tag) {}
        """);
    Files.writeString(folder.resolve("pad.rsp"), "Key = 05060708\nPT = 01\nCT = 04\n");
    Catalogue pad =
        Fixtures.with(folder, "Pad,mcu-operations,pad.c,1,32,,,1,pad.rsp").named(List.of("Pad"));
    Results results =
        Results.measure(
            Suite.MCU_OPERATIONS, pad, Fixtures.quick(Platform.HOST, Fixtures.COMPILER));
    assertThat(results.own()).extracting(Series::check).containsExactly("1 vector");
  }

  private Results measure(String source, String vectors, String lastCells)
      throws IOException, InterruptedException {
    Files.writeString(folder.resolve("toy.c"), source);
    Files.writeString(folder.resolve("toy.rsp"), vectors);
    Catalogue toy =
        Fixtures.with(folder, "=Toy,lightweight-blocks,toy.c modes/ecb.c,16,8,,,1," + lastCells)
            .named(List.of("=Toy"));
    return Results.measure(
        Suite.LIGHTWEIGHT_BLOCKS, toy, Fixtures.quick(Platform.HOST, Fixtures.COMPILER));
  }
}
