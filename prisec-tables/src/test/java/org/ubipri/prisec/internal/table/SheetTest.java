package org.ubipri.prisec.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.error.InvalidInputException;

class SheetTest {
  private static final Column[] COLUMNS = {
    Column.required("id", "device id"), Column.required("value"), Column.optional("note")
  };

  private static Sheet sheet(String text) {
    return Sheet.parse(text.getBytes(UTF_8), "t.csv", COLUMNS);
  }

  private static List<String> ids(Sheet sheet) {
    return sheet.rows().stream().map(row -> row.text("id")).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,value\ncafé,1\nb,2",
        "\uFEFFID;Value\r\ncafé;1\r\n;\r\n\r\nb;2\r\n",
        "sep=\t\rvalue\tDevice_ID\t\r1\t café\u00a0\t\r2\t\"b\"\r",
        "\"Lab, 5\" screens\n\nid only\n,id, \"value\"\n,café,1\n,id,value\n,b,2,,\n"
      })
  void readsTheSameTableHoweverItWasSaved(String text) {
    assertThat(ids(sheet(text))).containsExactly("café", "b");
    assertThat(sheet(text).rows().get(1).number("value")).isEqualTo(2);
    assertThat(sheet(text).rows().get(1).text("note")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UTF-16",
        "UTF-16LE",
        "UTF-16BE",
        "x-UTF-16LE-BOM",
        "X-UTF-32LE-BOM",
        "windows-1252"
      })
  void decodes(String charset) {
    byte[] bytes = "id,value\ncafé €,1\n".getBytes(Charset.forName(charset));
    assertThat(ids(Sheet.parse(bytes, "t.csv", COLUMNS))).containsExactly("café €");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Grüße", "Þórður", "Sala 3º"})
  void aShortSheetIsNotTakenForAnotherScript(String id) {
    for (String charset : List.of("UTF-8", "windows-1252")) {
      byte[] bytes = ("id,value\n" + id + ",1\n").getBytes(Charset.forName(charset));
      assertThat(ids(Sheet.parse(bytes, "t.csv", COLUMNS))).containsExactly(id);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE"})
  void damagedUnicodeIsNotTakenForWindowsText(Charset charset) {
    byte[] whole = "\uFEFFid,value\n1,é".getBytes(charset);
    byte[] cut = Arrays.copyOf(whole, whole.length - 1);
    assertThatThrownBy(() -> Sheet.parse(cut, "t.csv", COLUMNS))
        .hasMessageContaining("t.csv: starts as " + charset + " text, but is damaged");
  }

  @ParameterizedTest
  @ValueSource(strings = {"tr-TR", "de-DE"})
  void theMachinesLanguageChangesNothing(String language) {
    Locale original = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag(language));
    try {
      for (String id : List.of("ID", "İD", "ıd")) {
        assertThat(sheet(id + ",value\na,1234.5").rows().get(0).number("value")).isEqualTo(1234.5);
      }
      assertThat(new CsvWriter("value").row(1234.5)).hasToString("value\n1234.5\n");
    } finally {
      Locale.setDefault(original);
    }
  }

  @Test
  void aMisspeltColumnIsAnErrorAndAForeignOneIsNot() {
    Column[] columns = {Column.required("id"), Column.optional("owner")};
    assertThatThrownBy(() -> Sheet.parse("id,Onwer".getBytes(UTF_8), "t.csv", columns))
        .hasMessageContaining("t.csv:1: the column 'Onwer' looks like a misspelling of owner");
    assertThat(Sheet.parse("id,owner,owners,,room".getBytes(UTF_8), "", columns).unknownHeadings())
        .containsExactly("owners", "room");
  }

  @Test
  void rowsAndHeadersHaveBounds() {
    String row = "a," + "x".repeat(50_000) + "\n";
    assertThat(sheet("id,value\n" + row.repeat(3)).rows()).hasSize(3);
    Map.of(
            ",".repeat(70_000),
            ":1: the row has more than",
            "id,value\n" + ",".repeat(100_000),
            ":2: the row has more than",
            "id,value\na,1\n" + "\"\n\",".repeat(25_000),
            ":3: the row has more than",
            "id,value" + ",x".repeat(999),
            "at most 1000 columns",
            row.repeat(2) + "id,value",
            "no row names the columns")
        .forEach(
            (text, cause) ->
                assertThatThrownBy(() -> sheet(text).rows()).hasMessageContaining(cause));
  }

  @Test
  void rowsKnowTheirLines() {
    assertThat(sheet("Title\n\nid,value\n\"a\nb\",1\n\nc,2").rows())
        .extracting(Row::line)
        .containsExactly(4, 7);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1,5|0|1.5",
        "1.234|0|1.234",
        "1.234|0,5|1234",
        "1,234|0,5|1.234",
        "1,234|0.5|1234",
        "1.234,5|0|1234.5",
        "1 234.5|0|1234.5",
        "−2,5E-3|0|-0.0025"
      })
  void theRestOfTheFileSettlesTheDecimalMark(String cell, String other, double expected) {
    Row row = sheet("id;value\na;" + cell + "\nb;" + other).rows().get(0);
    assertThat(row.number("value")).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "|t.csv: is empty",
        "a,b/1,2|t.csv: no row names the columns id, value",
        "Title/id,size/a,1|t.csv:2: the header has no column for value. It has 'id', 'size'",
        "id,Device ID,value|could be the column id",
        "id,value/a,1/\"b,2/c,3|t.csv:3: a quoted cell is not closed",
        "id,value/a,1,5|t.csv:2: has more cells than the header",
        "id;value/a;1,234|t.csv:2: value '1,234' could be a fraction or thousands",
        "id,value/a,NaN|t.csv:2: value must be a number",
        "id,value/a,1e999|t.csv:2: value must be a number",
        "id,value/a|t.csv:2: value is empty",
        "PK\3\4zip|this is a workbook"
      })
  void namesWhatIsWrong(String text, String message) {
    String file = text == null ? "" : text.replace('/', '\n');
    assertThatThrownBy(() -> sheet(file).forEach(row -> row.number("value")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"=1+1", "+a", "-a", "@a", "'=a", "''-a", "'a", "a;=b", "a,\"b\"\nc", "#a"})
  void writtenTextComesBackWhole(String text) {
    Row row = sheet(new CsvWriter("id", "value").row(text, -1e-7).toString()).rows().get(0);
    assertThat(row.text("id")).isEqualTo(text);
    assertThat(row.number("value")).isEqualTo(-1e-7);
  }

  @Test
  void writtenTextIsNeverAFormula() {
    assertThat(new CsvWriter("=a", "b").row(" @b", null, "x;=y", -1.50, 100))
        .hasToString("'=a,b\n' @b,,\"x;=y\",-1.5,100\n");
  }
}
