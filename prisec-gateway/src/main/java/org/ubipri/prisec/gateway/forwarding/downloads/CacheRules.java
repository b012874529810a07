package org.ubipri.prisec.gateway.forwarding.downloads;

import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.requests.Sender;

/**
 * On what terms a response may go to other devices. Every request names its device, and a service
 * need not say that it goes by that. So, as with Authorization (RFC 9111, section 3.5), only a
 * response that expressly allows a shared cache is shared.
 *
 * @param freshFor its lifetime less its age
 * @param vary the request headers that it depends on, in lower case
 */
public record CacheRules(Duration freshFor, List<String> vary) {
  private static final String TOKEN = "[!#$%&'*+.^_`|~0-9A-Za-z-]++";

  /** One item of a list, whose argument is a token or a quoted string. */
  private static final Pattern ITEM =
      Pattern.compile(
          "\\G[ \t,]*+(?:("
              + TOKEN
              + ")(?:=(?:("
              + TOKEN
              + ")|\"([^\"\\\\]*+)\"))?[ \t]*+(?:,|\\z)|\\z)");

  private static final Set<String> FORBIDDING = Set.of("private", "no-store", "no-cache");

  /** RFC 9111, section 1.2.2. */
  private static final long LONGEST_SECONDS = 1L << 31;

  /** Empty unless the response may be shared now. Whatever is malformed forbids that. */
  public static Optional<CacheRules> of(Function<String, List<String>> headers, Instant now) {
    Map<String, String> control = itemsOf(headers.apply("Cache-Control"));
    if (control == null
        || !(control.containsKey("public") || control.containsKey("s-maxage"))
        || !Collections.disjoint(control.keySet(), FORBIDDING)) {
      return Optional.empty();
    }
    Map<String, String> vary = itemsOf(headers.apply("Vary"));
    if (vary == null || vary.containsKey("*") || vary.containsKey("prisec-device")) {
      return Optional.empty();
    }
    try {
      List<String> dates = headers.apply("Date");
      List<String> ages = headers.apply("Age");
      Instant date = dates.isEmpty() ? now : dateOf(dates);
      String given = control.getOrDefault("s-maxage", control.get("max-age"));
      long lifetime =
          given != null
              ? secondsOf(given)
              : Duration.between(date, dateOf(headers.apply("Expires"))).toSeconds();
      long age =
          Math.max(
              ages.isEmpty() ? 0 : secondsOf(String.join(",", ages)),
              Duration.between(date, now).toSeconds());
      long left = Math.min(lifetime, LONGEST_SECONDS) - age;
      return left > 0
          ? Optional.of(new CacheRules(Duration.ofSeconds(left), List.copyOf(vary.keySet())))
          : Optional.empty();
    } catch (DateTimeParseException | NumberFormatException e) {
      return Optional.empty();
    }
  }

  /** Null if the list is malformed, or gives an item two arguments. */
  private static @Nullable Map<String, String> itemsOf(List<String> lines) {
    Map<String, String> items = new HashMap<>();
    for (String line : lines) {
      Matcher item = ITEM.matcher(line);
      for (int end = 0; end < line.length(); end = item.end()) {
        if (!item.find()) {
          return null;
        } else if (item.group(1) != null) {
          String argument =
              item.group(2) != null ? item.group(2) : Objects.toString(item.group(3), "");
          String earlier = items.put(item.group(1).toLowerCase(Locale.ROOT), argument);
          if (earlier != null && !earlier.equals(argument)) {
            return null;
          }
        }
      }
    }
    return items;
  }

  private static long secondsOf(String digits) {
    if (!digits.matches("[0-9]++")) {
      throw new NumberFormatException();
    }
    return digits.length() > 18 ? LONGEST_SECONDS : Long.parseLong(digits);
  }

  private static Instant dateOf(List<String> lines) {
    return DateTimeFormatter.RFC_1123_DATE_TIME.parse(String.join(",", lines), Instant::from);
  }

  /** Whether two devices send the same in all that it depends on. Other headers are the route's. */
  boolean treatsAlike(Sender one, Sender other) {
    return vary.stream().allMatch(it -> Objects.equals(valueOf(it, one), valueOf(it, other)));
  }

  private static @Nullable Object valueOf(String header, Sender sender) {
    return switch (header) {
      case "prisec-owner" -> sender.owner();
      case "prisec-level" -> sender.peer().access().level();
      case "prisec-environment" -> sender.peer().access().environment();
      case "prisec-cipher" -> sender.peer().protection();
      case "prisec-forward-secrecy" -> sender.peer().forwardSecret();
      default -> header.startsWith("prisec-") ? sender.peer().device() : null;
    };
  }
}
