package org.ubipri.prisec.gateway.common;

import java.text.Normalizer;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Text;

/** Checks the names that operators give to devices, owners, groups and tokens. */
public final class Labels {
  public static final int MAX_LENGTH = 64;

  private static final Pattern SPACES = Pattern.compile("\\p{Zs}+");

  /**
   * Latin ligatures, and wide and narrow forms but for those of the separators and the dot. All of
   * NFKC would also join names that differ, such as "Mª" and "Ma".
   */
  private static final Pattern VARIANTS =
      Pattern.compile(
          "[\\uFB00-\\uFB06\\uFF01-\\uFFDC&&[^\\uFF0C\\uFF0E\\uFF0F\\uFF1B\\uFF3C\\uFF5C]]+");

  private Labels() {}

  /**
   * Returns the name in its stored form. It is safe as one segment of a URL or of a file's path.
   *
   * @param kind what it names, for the message
   */
  public static String check(String kind, String text) {
    String name = normalise(text);
    if (name.isEmpty()) {
      throw new InvalidInputException("The " + kind + " is empty.");
    }
    String fault = faultIn(name);
    if (fault != null) {
      throw new InvalidInputException("The " + kind + " " + Text.quote(name) + " " + fault + ".");
    }
    return name;
  }

  /** An accent is the same name whether a keyboard or a file system composed it. */
  public static String normalise(String text) {
    return Normalizer.normalize(text.strip(), Normalizer.Form.NFC);
  }

  /**
   * The one spelling of an owner or a group. Ids keep their own, since secrets are sealed to them.
   */
  public static String unify(String text) {
    String plain =
        VARIANTS
            .matcher(text)
            .replaceAll(
                it ->
                    Matcher.quoteReplacement(
                        Normalizer.normalize(it.group(), Normalizer.Form.NFKC)));
    return normalise(SPACES.matcher(plain).replaceAll(" "));
  }

  /** Reads a list that is separated by commas, semicolons or bars. */
  public static List<String> split(String text) {
    return Stream.of(text.split("[,;|]")).map(String::strip).filter(it -> !it.isEmpty()).toList();
  }

  private static @Nullable String faultIn(String name) {
    if (name.length() > MAX_LENGTH) {
      return "is longer than " + MAX_LENGTH + " characters";
    } else if (!Text.printable(name).equals(name)) {
      return "has an invisible character";
    } else if (name.contains("/") || name.contains("\\")) {
      return "may not contain a slash";
    }
    return name.equals(".") || name.equals("..") ? "may not be only dots" : null;
  }
}
