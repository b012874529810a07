package org.ubipri.prisec.gateway.http;

import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;

/**
 * Part of a list.
 *
 * @param next what to pass as {@code after} for the rest; null on the last page
 */
public record Page<T>(List<T> items, @Nullable String next) {
  public static final String DEFAULT_LIMIT = "100";
  private static final int MAX_LIMIT = 1000;

  /** Fetches one more than the limit, to learn whether the list goes on. */
  public static <T> Page<T> of(int limit, IntFunction<List<T>> fetch, Function<T, String> cursor) {
    List<T> found = fetch.apply(checked(limit) + 1);
    return found.size() <= limit
        ? new Page<>(found, null)
        : new Page<>(found.subList(0, limit), cursor.apply(found.get(limit - 1)));
  }

  public static int checked(int limit) {
    if (limit < 1 || limit > MAX_LIMIT) {
      throw new InvalidInputException(
          "The limit must be from 1 to " + MAX_LIMIT + ", not " + limit + ".");
    }
    return limit;
  }
}
