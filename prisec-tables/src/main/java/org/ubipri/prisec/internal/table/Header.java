package org.ubipri.prisec.internal.table;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Redaction;
import org.ubipri.prisec.internal.text.Text;

/**
 * The row that names a table's columns, and the format that it reveals.
 *
 * @param offset where in the text the row starts
 */
record Header(List<String> headings, CSVFormat format, int offset, int line) {
  /** An oscilloscope writes some dozens of lines of settings first. */
  private static final int MAX_LINES_ABOVE = 200;

  private static final int MAX_LENGTH_ABOVE = 65_536;
  private static final int MAX_COLUMNS = 1000;

  private static final List<CSVFormat> FORMATS =
      Stream.of(',', ';', '\t', '|').map(Header::formatWith).toList();
  private static final Pattern LINE = Pattern.compile("([^\\r\\n]*+)(?:\\r\\n?|\\n|\\z)");

  /** Lines are tried one by one, so that a stray quote in a title cannot swallow the header. */
  static Header find(String text, String source, List<Column> columns) {
    Header best = null;
    long bestFit = 0;
    Matcher lines = LINE.matcher(text);
    for (int line = 1; line <= MAX_LINES_ABOVE && lines.find(); line++) {
      if (lines.start() > MAX_LENGTH_ABOVE) {
        break;
      } else if (lines.end(1) - lines.start() > RowReader.MAX_ROW_LENGTH) {
        throw tooLong(source, line);
      }
      String row = lines.group(1);
      for (CSVFormat format : FORMATS) {
        if (!row.contains(format.getDelimiterString()) && !format.equals(FORMATS.get(0))) {
          continue;
        }
        Header tried = new Header(split(row, format), format, lines.start(), line);
        if (tried.headings.stream().filter(it -> !it.isEmpty()).count() > MAX_COLUMNS) {
          throw new InvalidInputException(
              source + ":" + line + ": a table has at most " + MAX_COLUMNS + " columns.");
        }
        long fit = tried.fit(columns);
        if (fit > bestFit) {
          best = tried;
          bestFit = fit;
        }
      }
      if (best != null && best.line == line && best.missing(columns).isEmpty()) {
        return best;
      }
    }
    boolean anyIsRequired = columns.stream().anyMatch(Column::required);
    String needed =
        columns.stream()
            .filter(it -> it.required() || !anyIsRequired)
            .map(Column::name)
            .collect(joining(", "));
    if (text.isBlank()) {
      throw new InvalidInputException(source + ": is empty. It needs the columns " + needed + ".");
    }
    if (best == null) {
      throw new InvalidInputException(source + ": no row names the columns " + needed + ".");
    }
    throw new InvalidInputException(
        "%s:%s: the header has no column for %s. It has %s."
            .formatted(
                source,
                best.line(),
                String.join(", ", best.missing(columns)),
                best.headings().stream()
                    .limit(20)
                    .map(Redaction::hideKeys)
                    .map(Text::quote)
                    .collect(joining(", "))));
  }

  static InvalidInputException tooLong(String source, int line) {
    return new InvalidInputException(
        "%s:%s: the row has more than %s characters, or a quoted cell is not closed."
            .formatted(source, line, RowReader.MAX_ROW_LENGTH));
  }

  private long fit(List<Column> columns) {
    return columns.stream().filter(this::has).count();
  }

  private List<String> missing(List<Column> columns) {
    return columns.stream().filter(it -> it.required() && !has(it)).map(Column::name).toList();
  }

  private boolean has(Column column) {
    return headings.stream().anyMatch(it -> !it.isEmpty() && column.heading().test(it));
  }

  private static CSVFormat formatWith(char delimiter) {
    return CSVFormat.RFC4180
        .builder()
        .setDelimiter(delimiter)
        .setIgnoreSurroundingSpaces(true)
        .get();
  }

  private static List<String> split(String line, CSVFormat format) {
    try (CSVParser parser = CSVParser.parse(line, format)) {
      return parser.stream().findFirst().map(Header::cells).orElse(List.of());
    } catch (IOException | UncheckedIOException notInThisFormat) {
      return List.of();
    }
  }

  /** A record's cells, without the spaces around them, non-breaking ones included. */
  static List<String> cells(CSVRecord record) {
    return record.stream().map(Header::trim).map(Formulas::unguard).toList();
  }

  private static String trim(String cell) {
    int start = 0;
    int end = cell.length();
    while (start < end && isSpace(cell.charAt(start))) {
      start++;
    }
    while (start < end && isSpace(cell.charAt(end - 1))) {
      end--;
    }
    return cell.substring(start, end);
  }

  private static boolean isSpace(char c) {
    return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\u200B';
  }
}
