package org.ubipri.prisec.cli.support;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ubipri.prisec.internal.text.Text;

/** Aligned columns of plain text. Picocli's own table would read markup in users' text. */
public final class Table {
  private static final String GAP = "  ";

  private final List<List<String>> rows = new ArrayList<>();
  private final BitSet rightAligned = new BitSet();
  private boolean hasHeadings;
  private int[] widths = {};

  /** Without headings, it suits a list of labels and values. */
  public Table(String... headings) {
    hasHeadings = headings.length > 0;
    if (hasHeadings) {
      rows.add(List.of(headings));
    }
  }

  /** Aligns columns of numbers to the right; the first column is 0. */
  public Table alignRight(int... columns) {
    for (int column : columns) {
      rightAligned.set(column);
    }
    return this;
  }

  public Table row(Object... cells) {
    rows.add(Stream.of(cells).map(cell -> Text.printable(String.valueOf(cell))).toList());
    return this;
  }

  /** Prints the rows that it has and forgets them, so a long table can be printed in parts. */
  public void print(PrintWriter out) {
    widths =
        Arrays.copyOf(widths, rows.stream().mapToInt(List::size).reduce(widths.length, Math::max));
    for (List<String> row : rows) {
      for (int column = 0; column < row.size(); column++) {
        widths[column] = Math.max(widths[column], width(row.get(column)));
      }
    }
    for (int i = 0; i < rows.size(); i++) {
      out.println(line(rows.get(i)));
      if (i == 0 && hasHeadings) {
        out.println(line(IntStream.of(widths).mapToObj("-"::repeat).toList()));
      }
    }
    rows.clear();
    hasHeadings = false;
  }

  private String line(List<String> cells) {
    StringBuilder line = new StringBuilder();
    for (int column = 0; column < cells.size(); column++) {
      String cell = cells.get(column);
      String padding = " ".repeat(widths[column] - width(cell));
      line.append(rightAligned.get(column) ? padding + cell : cell + padding).append(GAP);
    }
    return line.toString().stripTrailing();
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
