package org.ubipri.prisec.gateway.common;

import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Text;

/** Reads lengths of time as people write them. */
public final class Durations {
  private static final Pattern FORM = Pattern.compile("(\\d{1,6}) ?(ms|s|m|min|h|d)");

  private Durations() {}

  public static Duration parse(String text) {
    Matcher match = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!match.matches() || Long.parseLong(match.group(1)) == 0) {
      throw new InvalidInputException(
          Text.quote(text) + " is not a length of time, such as 500ms, 10s, 15m, 8h or 30d.");
    }
    ChronoUnit unit =
        switch (match.group(2)) {
          case "ms" -> ChronoUnit.MILLIS;
          case "s" -> ChronoUnit.SECONDS;
          case "h" -> ChronoUnit.HOURS;
          case "d" -> ChronoUnit.DAYS;
          default -> ChronoUnit.MINUTES;
        };
    return Duration.of(Long.parseLong(match.group(1)), unit);
  }

  /** Reads a time to come: a length of time from now, or a date and time with its offset. */
  public static Instant parseExpiry(String text, Instant now) {
    if (!text.contains(":")) {
      return now.plus(parse(text));
    }
    Instant time;
    try {
      time = OffsetDateTime.parse(text.strip()).toInstant();
    } catch (DateTimeParseException e) {
      throw new InvalidInputException(
          Text.quote(text) + " is not a time with its offset, such as 2027-01-31T18:00:00Z.", e);
    }
    if (!time.isAfter(now) || time.isAfter(now.plus(Duration.ofDays(1_000_000)))) {
      throw new InvalidInputException("The expiry " + time + " is past, or too far ahead.");
    }
    return time;
  }
}
