package org.ubipri.prisec.report.internal.study;

import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.table.Column;
import org.ubipri.prisec.internal.table.Row;
import org.ubipri.prisec.internal.table.Sheet;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.report.internal.study.Evidence.Fit;

/** One row of a results file, which docs/report.md defines. */
record ResultRow(Row row) {
  /** Far beyond any real figure, and near enough that no arithmetic on one overflows. */
  private static final double LARGEST = 1e15;

  private static final int MAX_ROWS = 50_000;

  /** Names and sources are repeated in every view. */
  private static final int MAX_CELL_LENGTH = 2000;

  private static final Pattern SPACES = Pattern.compile("[\\s\\h]+");

  static List<ResultRow> read(Path file) {
    List<Column> columns = new ArrayList<>();
    Stream.of("suite", "platform", "cipher", "language", "metric", "value", "unit", "origin")
        .forEach(name -> columns.add(Column.required(name)));
    Stream.of("implementation", "bytes", "spread", "source", "reference", "fit")
        .forEach(name -> columns.add(Column.optional(name)));
    Stream.of(Trait.values()).forEach(trait -> columns.add(Column.optional(trait.column())));
    Sheet sheet = Sheet.read(file, columns.toArray(Column[]::new));
    String name = Text.printable(file.toString());
    if (sheet.heading("fit").isPresent()) {
      throw new InvalidInputException(
          name + ": this is a report's own CSV. Name the profiles and results that it came from.");
    }
    List<ResultRow> rows = new ArrayList<>();
    sheet.forEach(
        row -> {
          if (rows.size() == MAX_ROWS) {
            throw row.error("a results file has at most " + MAX_ROWS + " rows.");
          }
          rows.add(new ResultRow(row));
        });
    if (rows.isEmpty()) {
      throw new InvalidInputException(name + ": there are no figures below the header.");
    }
    return rows;
  }

  /**
   * On one line, with accents in one form, and with nothing in it that could hide or reverse other
   * text.
   */
  String text(String column) {
    String cell = Normalizer.normalize(row.text(column), Normalizer.Form.NFC);
    if (cell.length() > MAX_CELL_LENGTH) {
      throw row.error(column + " has more than " + MAX_CELL_LENGTH + " characters.");
    }
    return Text.printable(SPACES.matcher(cell).replaceAll(" "));
  }

  String required(String column) {
    String text = text(column);
    if (text.isEmpty()) {
      throw row.error(column + " is empty.");
    }
    return text;
  }

  boolean isReference() {
    return switch (text("reference").toLowerCase(Locale.ROOT)) {
      case "yes", "true", "1" -> true;
      case "no", "false", "0", "" -> false;
      default -> throw invalid("reference", "yes, no or empty");
    };
  }

  Figure figure(Implementation implementation) {
    String metric = metric();
    WrittenUnit unit =
        WrittenUnit.find(metric, required("unit"))
            .orElseThrow(() -> invalid("unit", "one of " + listed(WrittenUnit.of(metric))));
    Measure measure = new Measure(metric, unit.unit());
    int bytes = bytes(measure);
    double value = unit.convert(value(unit.unit()), bytes);
    Evidence evidence = Evidence.of(origin(), text("source"), Fit.EXACT);
    return new Figure(measure, bytes, value, spread(), implementation, evidence);
  }

  private String metric() {
    String written = required("metric");
    String plain = written.toLowerCase(Locale.ROOT).replaceAll("[ _]", "-");
    return Measure.KNOWN.contains(plain) ? plain : written;
  }

  private int bytes(Measure measure) {
    if (text("bytes").isEmpty()) {
      if (measure.growsWithSize()) {
        throw row.error("bytes is empty, and " + measure.metric() + " needs a size.");
      }
      return 0;
    }
    double bytes = row.number("bytes");
    if (bytes < 1 || bytes > Integer.MAX_VALUE || bytes != Math.rint(bytes)) {
      throw invalid("bytes", "a whole number from 1 to " + Integer.MAX_VALUE);
    }
    return (int) bytes;
  }

  private double value(Unit unit) {
    double value = row.number("value");
    if (value == 0 && unit.equals(Unit.BYTES)) {
      return 0;
    }
    if (value < 1 / LARGEST || value > LARGEST) {
      throw invalid("value", "above zero, from 1e-15 to 1e15");
    }
    return value;
  }

  private double spread() {
    double spread = text("spread").isEmpty() ? 0 : row.number("spread");
    if (spread < 0 || spread > LARGEST) {
      throw invalid("spread", "a fraction of the value, such as 0.02");
    }
    return spread;
  }

  private Origin origin() {
    return Evidence.originNamed(text("origin"))
        .orElseThrow(() -> invalid("origin", "one of " + listed(Arrays.asList(Origin.values()))));
  }

  private InvalidInputException invalid(String column, String expected) {
    return row.error(column + " must be " + expected + ", not " + Text.quote(text(column)) + ".");
  }

  private static String listed(List<?> values) {
    return String.join(", ", values.stream().map(Object::toString).toList());
  }
}
