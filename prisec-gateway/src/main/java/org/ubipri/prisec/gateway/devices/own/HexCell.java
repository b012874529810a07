package org.ubipri.prisec.gateway.devices.own;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;

/**
 * Reads bytes that were typed in hexadecimal, and tells what a spreadsheet has made of them. No
 * message repeats the text, since a key can be in any column.
 */
public final class HexCell {
  /** A spreadsheet's numbers have no more significant digits. */
  private static final int PRECISION = 15;

  private static final int MAX_LENGTH = 2048;

  /** How a cell is marked as text, and how programs write bytes. No spreadsheet sees a number. */
  private static final Pattern MARKED =
      Pattern.compile("=\"([^\"]*)\"|[hH]'([^']*)'|'(?:0[xX])?(.*)|0[xX](.*)");

  private static final Pattern PLAIN = Pattern.compile("\\p{XDigit}*");
  private static final Pattern DIGITS = Pattern.compile("\\d+");
  private static final Pattern SCIENTIFIC =
      Pattern.compile("\\d([.,]\\d+)?[eE][+-]\\d+|\\d[.,]\\d+[eE]\\d+");
  private static final Pattern FORMULA_ERROR =
      Pattern.compile("#(?:N/[AD]|NV|[\\p{Lu}/0¡¿]+[!?]|#+)|Err:\\d+");
  private static final Pattern SEPARATOR = Pattern.compile("[\\h:]+");

  /** The first that matches names the damage. */
  private static final List<Map.Entry<Pattern, String>> DAMAGE =
      List.of(
          Map.entry(SCIENTIFIC, "a number in scientific notation"),
          damage("#.*|Err:\\d+", "a formula's error"),
          damage("=.*", "a formula"),
          damage("\\d{1,3}([.,'’\\h]\\d{3})+", "a number with thousands separators"),
          damage(
              "\\d{1,4}([-/.]\\d{1,2}[-/.]\\d{1,4}|[-/]\\d{1,4})([ T].*)?|\\d{1,2}[-/. ]+\\p{L}{3,9}\\.?([-/ ]\\d{2,4})?|\\p{L}{3,9}[-/ ]\\d{2,4}",
              "a date"),
          damage("\\d:\\d\\d(:\\d\\d)?|\\d\\d:[0-5]\\d:00|\\d+:[\\d:]+\\h?[AP]M", "a time of day"),
          damage("\\d[\\d.,\\h]*[.,]\\d+", "a number with a decimal point or comma"));

  private static final String REMEDY =
      " Take it from its source again, into a column that is formatted as text, or with 0x before it.";

  private HexCell() {}

  private static Map.Entry<Pattern, String> damage(String pattern, String what) {
    return Map.entry(Pattern.compile(pattern), what);
  }

  /** No bytes if the text is null or empty. {@code column} names it in messages. */
  public static byte[] parse(String column, @Nullable String typed) {
    String text = typed == null ? "" : typed.strip();
    if (text.length() > MAX_LENGTH) {
      throw new InvalidInputException(column + " has over " + MAX_LENGTH + " characters.");
    }
    Matcher marked = MARKED.matcher(text);
    if (marked.matches()) {
      text =
          IntStream.rangeClosed(1, marked.groupCount())
              .mapToObj(marked::group)
              .filter(Objects::nonNull)
              .collect(Collectors.joining());
    } else {
      requireUndamaged(column, text);
    }
    String[] groups = SEPARATOR.split(text, -1);
    String digits = String.join("", groups);
    if (!PLAIN.matcher(digits).matches()) {
      throw new InvalidInputException(
          column + " is not hexadecimal. It may have only 0 to 9 and a to f.");
    } else if (Stream.of(groups).anyMatch(it -> it.length() % 2 != 0)) {
      throw new InvalidInputException(
          column
              + " has an odd number of digits, as when a spreadsheet drops a leading zero."
              + REMEDY);
    }
    return HexFormat.of().parseHex(digits);
  }

  private static void requireUndamaged(String column, String text) {
    String damage = null;
    if (!PLAIN.matcher(text).matches()) {
      damage =
          DAMAGE.stream()
              .filter(it -> it.getKey().matcher(text).matches())
              .map(Map.Entry::getValue)
              .findFirst()
              .orElse(null);
    } else if (isRounded(text) && text.length() > PRECISION + 1) {
      damage = "a number whose digits past the 15th are zeros";
    }
    if (damage != null) {
      throw new InvalidInputException(
          column
              + " is "
              + damage
              + ", which is what a spreadsheet can make of hexadecimal."
              + REMEDY);
    }
  }

  /** Refuses text that a spreadsheet has plainly made of a long number, or of a formula. */
  public static void requireUndamagedText(String column, String text) {
    if (SCIENTIFIC.matcher(text).matches() || (isRounded(text) && text.length() > PRECISION + 1)) {
      throw new InvalidInputException(
          column
              + " is a number that a spreadsheet has rounded. Take it from its source again, into a column that is formatted as text.");
    } else if (FORMULA_ERROR.matcher(text).matches() || text.startsWith("=\"")) {
      throw new InvalidInputException(
          column + " is a formula, or a formula's error. Save its value.");
    }
  }

  /** Whether a spreadsheet could not have written it as a number, which it looks like. */
  public static boolean wasKeptAsText(String text) {
    return DIGITS.matcher(text).matches()
        && (text.startsWith("0") || (text.length() > PRECISION && !isRounded(text)));
  }

  /**
   * Refuses a cell that is well formed, but that a spreadsheet may have changed. Ask only if no
   * cell of its column {@link #wasKeptAsText}.
   *
   * @param usualLength the most hexadecimal digits that a cell of its column has
   */
  public static void requireBeyondDoubt(String column, String text, int usualLength) {
    if (isRounded(text)) {
      throw new InvalidInputException(
          column
              + " is a number whose 16th digit is zero, so a spreadsheet may have rounded it."
              + REMEDY);
    } else if (DIGITS.matcher(text).matches()
        && text.length() < usualLength
        && text.length() % 2 == 0) {
      throw new InvalidInputException(
          column
              + " is a number, and shorter than others in its column, so a spreadsheet may have dropped its leading zeros."
              + REMEDY);
    }
  }

  /** How many digits it has, or 0 unless it has nothing else. */
  public static int plainLength(String text) {
    return PLAIN.matcher(text).matches() ? text.length() : 0;
  }

  private static boolean isRounded(String text) {
    return text.length() > PRECISION
        && DIGITS.matcher(text).matches()
        && !text.startsWith("0")
        && text.chars().skip(PRECISION).allMatch(it -> it == '0');
  }
}
