package org.ubipri.prisec.internal.table;

import java.util.List;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Text;

/** One row of a {@link Sheet}. Columns go by the names that the reader gave them. */
public final class Row {
  private final Sheet sheet;
  private final int line;
  private final List<String> cells;
  private final List<String> untrimmed;

  Row(Sheet sheet, int line, List<String> cells, List<String> untrimmed) {
    this.untrimmed = untrimmed;
    this.sheet = sheet;
    this.line = line;
    this.cells = cells;
  }

  /** The line of the file where the row starts, counting from 1. */
  public int line() {
    return line;
  }

  /** Every cell, in the order of {@link Sheet#headings}. There may be fewer than headings. */
  public List<String> cells() {
    return cells;
  }

  /**
   * A cell without the spaces around it; empty if the row or the file lacks the column.
   *
   * @throws InvalidInputException if the row runs past the header, so that cells may have shifted
   */
  public String text(String column) {
    for (int i = sheet.headings().size(); i < cells.size(); i++) {
      if (!cells.get(i).isEmpty()) {
        throw error("has more cells than the header. Quote a cell that holds the separator.");
      }
    }
    int index = sheet.indexOf(column);
    return index >= 0 && index < cells.size() ? cells.get(index) : "";
  }

  /**
   * A cell as it was written, for text in which every character counts.
   *
   * @throws InvalidInputException if the file leaves open which characters those are
   */
  public String exactText(String column) {
    if (text(column).isEmpty()) {
      return "";
    }
    String exact = untrimmed.get(sheet.indexOf(column));
    if (cells.size() > sheet.headings().size()) {
      throw error("has more cells than the header. Quote a cell that holds the separator.");
    } else if (exact.equals(exact.strip()) && sheet.isPadded(column, line)) {
      throw error(
          column + " begins or ends with a space. Remove it, or quote the cell if it belongs.");
    }
    return exact;
  }

  List<String> untrimmed() {
    return untrimmed;
  }

  public boolean isNumber(String column) {
    return Double.isFinite(Numbers.parse(text(column)));
  }

  /**
   * A finite number, with a decimal point or comma, grouped or not.
   *
   * @throws InvalidInputException if it is none, or if the file leaves its meaning open
   */
  public double number(String column) {
    String cell = text(column);
    if (Numbers.isAmbiguous(cell)) {
      if (!sheet.numbers().settles(cell)) {
        throw error(
            "%s %s could be a fraction or thousands. Use a decimal point and no grouping."
                .formatted(column, Text.quote(cell)));
      }
      return sheet.numbers().parseAmbiguous(cell);
    }
    double value = Numbers.parse(cell);
    if (!Double.isFinite(value)) {
      throw error(
          cell.isEmpty()
              ? column + " is empty."
              : column + " must be a number, not " + Text.quote(cell) + ".");
    }
    return value;
  }

  /** An exception whose message starts with the file and the line. */
  public InvalidInputException error(String cause) {
    return sheet.error(line, cause);
  }
}
