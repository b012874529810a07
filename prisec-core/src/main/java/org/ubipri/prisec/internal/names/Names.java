package org.ubipri.prisec.internal.names;

import java.util.Arrays;
import java.util.Collection;
import java.util.StringJoiner;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Redaction;
import org.ubipri.prisec.internal.text.Text;

/** Looks up what people type among a fixed set of names. */
public final class Names {
  /** Some sets of names come from a user's files. */
  private static final int MAX_LISTED = 24;

  private Names() {}

  /** Finds the value whose {@code toString} is this text, in any letter case. */
  public static <T> T parse(String kind, String text, T[] values) {
    for (T value : values) {
      if (String.valueOf(value).equalsIgnoreCase(text.strip())) {
        return value;
      }
    }
    throw unknown(kind, text, Arrays.asList(values));
  }

  /** The error for a name that is not among the valid ones, which it lists. */
  public static InvalidInputException unknown(String kind, String text, Collection<?> valid) {
    String listed =
        join(valid.stream().limit(MAX_LISTED).map(it -> Text.brief(it.toString())).toList())
            + (valid.size() > MAX_LISTED ? " and " + (valid.size() - MAX_LISTED) + " more" : "");
    String choices = valid.isEmpty() ? "None is defined" : "Valid ones: " + listed;
    return new InvalidInputException(
        "Unknown " + kind + " " + Text.quote(Redaction.hideKeys(text)) + ". " + choices + ".");
  }

  public static String join(Collection<?> values) {
    StringJoiner joined = new StringJoiner(", ");
    for (Object value : values) {
      joined.add(String.valueOf(value));
    }
    return joined.toString();
  }
}
