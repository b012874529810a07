package org.ubipri.prisec.bench.internal.trace;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ubipri.prisec.internal.table.Column;

/**
 * A column's heading taken apart, as in {@code Current (mA)}, {@code current_mA} or {@code millis}.
 *
 * @param key the name in lower case, with only its letters and digits
 * @param unit as it was written; empty if the heading has none
 */
record Heading(String key, String unit) {
  private static final Pattern BRACKETED = Pattern.compile("(.+)[(\\[]([^()\\[\\]]+)[)\\]]");
  private static final Pattern SUFFIXED = Pattern.compile("(.+)[\\s_/](\\p{L}{1,2})");

  static Heading of(String text) {
    Matcher bracketed = BRACKETED.matcher(text);
    if (bracketed.matches()) {
      return new Heading(Column.key(bracketed.group(1)), bracketed.group(2));
    }
    // "Channel A" is an oscilloscope's input, and not a current.
    Matcher suffixed = SUFFIXED.matcher(text);
    if (suffixed.matches()
        && Unit.parse(suffixed.group(2)).isPresent()
        && !Column.key(suffixed.group(1)).matches("ch|channel")) {
      return new Heading(Column.key(suffixed.group(1)), suffixed.group(2));
    }
    return new Heading(Column.key(text), Unit.parse(text).isPresent() ? text : "");
  }
}
