package org.ubipri.prisec.gateway.devices.sheet;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.BadRowsException;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.internal.table.Row;
import org.ubipri.prisec.internal.table.Sheet;
import org.ubipri.prisec.internal.text.Text;

/** Checks a spreadsheet's rows a few at a time, and passes the good ones on. For one use. */
final class SheetReview {
  /** What a spreadsheet makes of a long serial number, with its last digits gone. */
  private static final Pattern ROUNDED_NUMBER = Pattern.compile("\\d([.,]\\d+)?[eE]\\+\\d+");

  /** A wrong file has a fault in every row, and nobody reads a million of them. */
  private static final int MAX_PROBLEMS = 1000;

  private static final int ROWS_AT_ONCE = 100;

  private final DeviceRules rules;
  private final Function<List<String>, Set<String>> enrolledAmong;
  private final BiFunction<String, Integer, OptionalInt> earlierLine;
  private final Consumer<DeviceRules.Checked> action;
  private final List<Row> waiting = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private int count;

  /** {@code earlierLine} is told each id and its line, and says where it has seen the id before. */
  SheetReview(
      DeviceRules rules,
      Function<List<String>, Set<String>> enrolledAmong,
      BiFunction<String, Integer, OptionalInt> earlierLine,
      Consumer<DeviceRules.Checked> action) {
    this.rules = rules;
    this.enrolledAmong = enrolledAmong;
    this.earlierLine = earlierLine;
    this.action = action;
  }

  /** Returns the number of devices, or throws {@link BadRowsException}. */
  int run(Sheet sheet) {
    sheet.forEach(
        row -> {
          waiting.add(row);
          if (waiting.size() == ROWS_AT_ONCE) {
            checkWaiting();
          }
        });
    checkWaiting();
    if (!problems.isEmpty()) {
      throw new BadRowsException(problems);
    }
    if (count == 0) {
      throw new InvalidInputException("The file has a header, but no devices below it.");
    }
    return count;
  }

  private void checkWaiting() {
    Set<String> enrolled = enrolledAmong.apply(waiting.stream().map(SheetReview::idIn).toList());
    waiting.forEach(row -> check(row, enrolled));
    waiting.clear();
  }

  private static String idIn(Row row) {
    try {
      return Labels.normalise(row.text("id"));
    } catch (InvalidInputException reportedInItsTurn) {
      return "";
    }
  }

  private void check(Row row, Set<String> enrolled) {
    if (problems.size() == MAX_PROBLEMS) {
      String last = problems.remove(MAX_PROBLEMS - 1);
      problems.add(last + " Later rows were not checked.");
      throw new BadRowsException(problems);
    }
    NewDevice typed;
    try {
      typed = DeviceSheet.typedIn(row);
    } catch (InvalidInputException e) {
      problems.add(String.valueOf(e.getMessage()));
      return;
    }
    DeviceRules.Checked device;
    try {
      requireNew(idIn(row), row.line(), enrolled);
      device = rules.check(typed);
    } catch (InvalidInputException e) {
      problems.add(String.valueOf(row.error(String.valueOf(e.getMessage())).getMessage()));
      return;
    }
    count++;
    if (problems.isEmpty()) {
      action.accept(device);
    }
  }

  private void requireNew(String id, int line, Set<String> enrolled) {
    OptionalInt earlier = id.isEmpty() ? OptionalInt.empty() : earlierLine.apply(id, line);
    if (ROUNDED_NUMBER.matcher(id).matches()) {
      throw new InvalidInputException(
          "The id "
              + Text.quote(id)
              + " is a number that the spreadsheet rounded. Format the column as text.");
    } else if (earlier.isPresent()) {
      throw new InvalidInputException(
          "The id " + Text.quote(id) + " is on line " + earlier.getAsInt() + " too.");
    } else if (enrolled.contains(id)) {
      throw new InvalidInputException("The device " + Text.quote(id) + " is enrolled already.");
    }
  }
}
