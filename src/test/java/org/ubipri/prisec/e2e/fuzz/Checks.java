package org.ubipri.prisec.e2e.fuzz;

import java.util.Optional;
import java.util.function.Supplier;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Text;

/** What every target asks of a parser. */
final class Checks {
  /** Room for a path, and for a list of valid names or of a table's headings. */
  private static final int MAX_MESSAGE_LENGTH = 2500;

  private Checks() {}

  static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new AssertionError(otherwise);
    }
  }

  /** Empty if the input is refused, which takes the one documented exception and a fit message. */
  static <T> Optional<T> parsed(Supplier<T> parser) {
    try {
      return Optional.of(parser.get());
    } catch (InvalidInputException refusal) {
      requireFitMessage(refusal.getMessage());
      return Optional.empty();
    }
  }

  static void requireFitMessage(String message) {
    require(message != null && !message.isBlank(), "a refusal has no message");
    require(message.length() <= MAX_MESSAGE_LENGTH, "a message could flood a log: " + message);
    requirePrintable(message);
  }

  static void requirePrintable(String text) {
    require(Text.printable(text).equals(text), "not safe to show: " + Text.printable(text));
  }
}
