package org.ubipri.prisec.internal.table;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;

/** Builds CSV in which text stays text in a spreadsheet, and which {@link Sheet} reads back. */
public final class CsvWriter {
  private final StringBuilder out = new StringBuilder();

  public CsvWriter(String... headings) {
    row(Arrays.asList(headings));
  }

  /** A {@link Number} is written as a plain number, null as an empty cell, and all else as text. */
  public CsvWriter row(@Nullable Object... cells) {
    return row(Arrays.asList(cells));
  }

  public CsvWriter row(List<? extends @Nullable Object> cells) {
    out.append(String.join(",", cells.stream().map(CsvWriter::cell).toList())).append('\n');
    return this;
  }

  /** Returns what has been built and forgets it, so that a long table can be written in parts. */
  public String drain() {
    String text = out.toString();
    out.setLength(0);
    return text;
  }

  private static String cell(@Nullable Object value) {
    if (value instanceof Number number) {
      return Double.isFinite(number.doubleValue())
          ? new BigDecimal(number.toString()).stripTrailingZeros().toPlainString()
          : "";
    }
    String text = value == null ? "" : Formulas.guard(value.toString());
    if (text.isEmpty()) {
      return text;
    }
    // A spreadsheet that splits at semicolons or tabs must not find a new cell inside this one.
    boolean splits = text.indexOf(';') >= 0 || text.indexOf('\t') >= 0;
    return splits ? '"' + text.replace("\"", "\"\"") + '"' : CSVFormat.RFC4180.format(text);
  }

  @Override
  public String toString() {
    return out.toString();
  }
}
