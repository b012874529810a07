package org.ubipri.prisec.avr;

import java.util.Map;
import org.ubipri.prisec.error.InvalidInputException;

/**
 * One line of a {@link Report}.
 *
 * @param place the file and the line number, for messages
 */
public record Line(String kind, Map<String, String> fields, String place) {
  public Line {
    fields = Map.copyOf(fields);
  }

  public String text(String name) {
    String value = fields.get(name);
    if (value == null) {
      throw invalid("it has no '" + name + "'");
    }
    return value;
  }

  int number(String name) {
    try {
      return Integer.parseInt(text(name));
    } catch (NumberFormatException e) {
      throw invalid("'" + name + "' is not a number");
    }
  }

  InvalidInputException invalid(String cause) {
    return new InvalidInputException(place + ": " + cause + ".");
  }
}
