package org.ubipri.prisec.internal.table;

import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ubipri.prisec.internal.text.Spelling;

/**
 * A column that a reader expects.
 *
 * @param name what the reader calls it
 * @param required whether a row without it cannot be the header
 * @param heading tells whether a cell of the header names it
 */
public record Column(String name, boolean required, Predicate<String> heading) {
  private static final int MIN_LENGTH_TO_MISSPELL = 5;

  /** Found by its name or an alias, whatever the letter case, spaces and punctuation. */
  public static Column required(String name, String... aliases) {
    return new Column(name, true, anyOf(name, aliases));
  }

  /** Like {@link #required}; if the file lacks it, its cells are empty. */
  public static Column optional(String name, String... aliases) {
    return new Column(name, false, anyOf(name, aliases));
  }

  /** Whether an unknown heading was probably meant for this column. Short names are too alike. */
  boolean isMisspeltAs(String text) {
    return name.length() >= MIN_LENGTH_TO_MISSPELL && Spelling.isClose(key(text), key(name));
  }

  private static Predicate<String> anyOf(String name, String[] aliases) {
    Set<String> keys =
        Stream.concat(Stream.of(name), Stream.of(aliases))
            .map(Column::key)
            .collect(Collectors.toUnmodifiableSet());
    return text -> keys.contains(key(text));
  }

  /** A heading's letters and digits in lower case, where Turkish has two more forms of i. */
  public static String key(String heading) {
    StringBuilder key = new StringBuilder();
    heading
        .codePoints()
        .filter(Character::isLetterOrDigit)
        .forEach(it -> key.appendCodePoint(Character.toLowerCase(Character.toUpperCase(it))));
    return key.toString();
  }
}
