package org.ubipri.prisec.gateway.devices.sheet;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.common.BadRowsException;
import org.ubipri.prisec.gateway.common.Labels;
import org.ubipri.prisec.gateway.devices.DeviceRules;
import org.ubipri.prisec.gateway.devices.own.TypedKeys;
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

  /**
   * A row as far as it could be read by itself.
   *
   * @param fault null if there is a device; it starts with the file and the line
   * @param isLegible false if its cells may have slipped, so that none may be quoted
   */
  private record Reading(
      Row row, DeviceRules.@Nullable Checked device, @Nullable String fault, boolean isLegible) {}

  private final DeviceRules rules;
  private final Roster roster;
  private final KeyReview keys;
  private final Consumer<DeviceRules.Checked> action;
  private final List<Reading> waiting = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private int count;
  private int withOwnKeys;

  SheetReview(DeviceRules rules, Roster roster, Consumer<DeviceRules.Checked> action) {
    this.rules = rules;
    this.roster = roster;
    this.keys = new KeyReview(roster);
    this.action = action;
  }

  /** Throws {@link BadRowsException} unless every row is good. */
  Imported run(Sheet sheet) {
    KeyColumns columns = new KeyColumns(sheet);
    sheet.forEach(
        row -> {
          waiting.add(read(row, columns));
          if (waiting.size() == ROWS_AT_ONCE) {
            checkWaiting();
          }
        });
    checkWaiting();
    if (problems.isEmpty()) {
      Map<Integer, String> clashes = new TreeMap<>();
      keys.finish(clashes::put);
      clashes.entrySet().stream()
          .limit(MAX_PROBLEMS)
          .forEach(
              it ->
                  problems.add(
                      String.valueOf(sheet.error(it.getKey(), it.getValue()).getMessage())));
    }
    if (!problems.isEmpty()) {
      throw new BadRowsException(problems);
    }
    if (count == 0) {
      throw new InvalidInputException("The file has a header, but no devices below it.");
    }
    return new Imported(count, withOwnKeys, 0, keys.notes());
  }

  private Reading read(Row row, KeyColumns columns) {
    TypedKeys own;
    try {
      own = columns.keysIn(row);
    } catch (InvalidInputException e) {
      return new Reading(row, null, e.getMessage(), false);
    }
    try {
      return new Reading(row, rules.check(DeviceSheet.typedIn(row, own)), null, true);
    } catch (InvalidInputException e) {
      return new Reading(row, null, row.error(String.valueOf(e.getMessage())).getMessage(), true);
    }
  }

  private void checkWaiting() {
    Set<String> enrolled =
        roster.enrolledAmong(
            waiting.stream().filter(Reading::isLegible).map(it -> idIn(it.row())).toList());
    keys.prepare(
        waiting.stream()
            .map(Reading::device)
            .filter(Objects::nonNull)
            .map(DeviceRules.Checked::keys)
            .filter(Objects::nonNull)
            .toList());
    waiting.forEach(reading -> check(reading, enrolled));
    waiting.clear();
  }

  private static String idIn(Row row) {
    return Labels.normalise(row.text("id"));
  }

  private void check(Reading reading, Set<String> enrolled) {
    if (problems.size() == MAX_PROBLEMS) {
      String last = problems.remove(MAX_PROBLEMS - 1);
      problems.add(last + " Later rows were not checked.");
      throw new BadRowsException(problems);
    }
    Row row = reading.row();
    DeviceRules.Checked device = reading.device();
    try {
      if (reading.isLegible()) {
        requireNew(idIn(row), row.line(), enrolled);
      }
      if (device != null && device.keys() != null) {
        keys.check(device.keys(), row);
        withOwnKeys++;
      }
    } catch (InvalidInputException e) {
      problems.add(String.valueOf(row.error(String.valueOf(e.getMessage())).getMessage()));
      return;
    }
    if (device == null) {
      problems.add(String.valueOf(reading.fault()));
      return;
    }
    count++;
    if (problems.isEmpty()) {
      action.accept(device);
    }
  }

  private void requireNew(String id, int line, Set<String> enrolled) {
    OptionalInt earlier = id.isEmpty() ? OptionalInt.empty() : roster.earlierLine(id, line);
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
