package org.ubipri.prisec.internal.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TextFilesTest {
  @ParameterizedTest
  @CsvSource({
    "'',''",
    "fffe,''",
    "feff,''",
    "efbbbf,''",
    "fffe0000,''",
    "41,A",
    "4100,A",
    "0041,A"
  })
  void theShortestFilesAreReadInTheirEncodings(String hex, String text) {
    assertThat(TextFiles.decode(HexFormat.of().parseHex(hex), "a file")).isEqualTo(text);
  }
}
