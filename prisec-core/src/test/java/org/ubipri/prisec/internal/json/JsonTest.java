package org.ubipri.prisec.internal.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.error.InvalidInputException;

class JsonTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void readsWhatEditorsSave(Charset charset) throws IOException {
    for (String mark : List.of("", "\uFEFF")) {
      Path file = Files.writeString(folder.resolve("f"), mark + "{\r\n\"a\": \"é\"}\r\n", charset);
      assertThat(Json.read(file).get("a").string()).isEqualTo("é");
      assertThatThrownBy(() -> Json.read(file).get("a").bool()).hasMessageContaining(":2:6: a:");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                  | f:1:1  | empty
          {"a": 1, "a": 2}    | f:1:10 | appears twice
          {"a": 1,}           | f:1:9  | one too many
          {"a": [1,]}         | f:1:10 | one too many
          {"a": 1,5}          | f:1:9  | decimal point
          {"a": [1}           | f:1:9  | not valid JSON
          {"a": [1,           | f:1:10 | ends too early
          {"a": "x            | f:1:9  | ends too early
          {"a": 1} {}         | f:1:10 | more text follows
          {"a": NaN}          | f:1:   | finite
          {"a": +1}           | f:1:   | plus sign
          {"a": hunter2}      | f:1:   | double quotes
          {/* x */}           | f:1:2  | comments
          {"a": 1.5}          | f:1:7  | whole number
          {"a": 1e999}        | f:1:7  | whole number
          {"a": 18446744073709551617} | f:1:7 | whole number
          {"a": "hunter2"}    | f:1:7  | found text
          {"a": null}         | f:1:7  | found null
          {"A": 1}            | f:1:2  | Valid ones: a.
          {}                  | f:1:1  | is missing
          []                  | f:1:1  | expected an object
          """)
  void errorsGiveThePlaceAndTheCauseButNoSecret(String text, String place, String cause) {
    assertThatThrownBy(() -> Json.parse(text, "f").allowKeys("a").get("a").integer(0, 9))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith(place)
        .hasMessageContaining(cause)
        .hasMessageNotContainingAny("hunter2", "Feature", "Source:");
  }

  @Test
  void deepNestingIsAnErrorAndNotACrash() {
    assertThatThrownBy(() -> Json.parse("[".repeat(100_000), "f"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("nesting depth");
  }

  @Test
  void sizeIsBoundedAndSoAreMessages() {
    assertThat(Json.parse("[" + "0,".repeat(199_998) + "0]", "f").list()).hasSize(199_999);
    // Each value once kept its own copy of the long key.
    String many = "{\"" + "k".repeat(40_000) + "\": [" + "0,".repeat(199_998) + "0]}";
    assertThatThrownBy(() -> Json.parse(many, "f")).hasMessageContaining("more than 200000 values");
    assertThatThrownBy(() -> Json.parse(" ".repeat(8 << 20) + "0", "f"))
        .hasMessageContaining("over 8 MiB");
    String key = "\u202e".repeat(5000);
    assertThatThrownBy(() -> Json.parse("{\"" + key + "\": 1}", "f").get(key).string())
        .message()
        .hasSizeLessThan(200);
  }

  @Test
  void unreadableFilesAreNamed() throws IOException {
    Path latin1 = Files.writeString(folder.resolve("old"), "{\n\"é\": 1}", ISO_8859_1);
    assertThatThrownBy(() -> Json.read(latin1)).hasMessageContaining("old:2:2: not UTF-8");
    assertThatThrownBy(() -> Json.read(folder)).hasMessageContaining("folder");
    assertThatThrownBy(() -> Json.read(folder.resolve("x"))).hasMessageEndingWith("no such file.");
  }
}
