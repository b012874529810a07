package org.ubipri.prisec.bench.internal.trace;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A unit of a trace's column, as a multiple of the second, the volt or the ampere. */
record Unit(Kind kind, double scale) {
  enum Kind {
    TIME,
    VOLTAGE,
    CURRENT
  }

  private static final Pattern PADDING = Pattern.compile("[\\s()\\[\\]]");
  private static final Pattern NAME =
      Pattern.compile(
          "(?<prefix>m|milli|u|micro|n|nano|)(?<base>s|secs?|seconds?|v|volts?|a|amps?|amperes?)");

  /** Letter case is ignored: no such trace is in megavolts. */
  static Optional<Unit> parse(String text) {
    String bare = PADDING.matcher(text.toLowerCase(Locale.ROOT)).replaceAll("");
    Matcher name = NAME.matcher(bare.replace('µ', 'u').replace('μ', 'u'));
    if (!name.matches()) {
      return Optional.empty();
    }
    Kind kind =
        switch (name.group("base").charAt(0)) {
          case 's' -> Kind.TIME;
          case 'v' -> Kind.VOLTAGE;
          default -> Kind.CURRENT;
        };
    double scale =
        switch (name.group("prefix")) {
          case "m", "milli" -> 1e-3;
          case "u", "micro" -> 1e-6;
          case "n", "nano" -> 1e-9;
          default -> 1;
        };
    return Optional.of(new Unit(kind, scale));
  }
}
