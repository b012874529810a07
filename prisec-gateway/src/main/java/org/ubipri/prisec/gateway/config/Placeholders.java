package org.ubipri.prisec.gateway.config;

import java.net.URI;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;

/**
 * {@code {device}} and {@code {owner}} in a URL. A {@link URI} takes no braces, so it holds them
 * percent-encoded, in upper case.
 */
public final class Placeholders {
  private static final Pattern WRITTEN = Pattern.compile("\\{(device|owner)}");
  private static final Pattern MARKED = Pattern.compile("%7B(device|owner)%7D");
  private static final Pattern TWO_IN_A_SEGMENT = Pattern.compile(MARKED + "[^/]*" + MARKED);
  private static final Pattern TWO_IN_A_PARAMETER = Pattern.compile(MARKED + "[^&]*" + MARKED);
  private static final Pattern IN_A_NAME = Pattern.compile("(?:^|&)[^=&]*" + MARKED);

  private Placeholders() {}

  /** Braces that were written encoded stay text: in lower case, they mean the same to a server. */
  static String mark(String url) {
    String marked =
        WRITTEN.matcher(MARKED.matcher(url).replaceAll("%7b$1%7d")).replaceAll("%7B$1%7D");
    if (marked.contains("{") || marked.contains("}")) {
      throw new InvalidInputException("the only placeholders in a URL are {device} and {owner}.");
    }
    return marked;
  }

  /** Refuses those that would choose the server, or give two devices one address. */
  static void check(URI uri) {
    if (finds(MARKED, uri.getRawAuthority())) {
      throw new InvalidInputException("{device} and {owner} cannot stand in the host.");
    } else if (finds(IN_A_NAME, uri.getRawQuery())) {
      throw new InvalidInputException(
          "in a query, {device} and {owner} can only be values, as in ?id={device}.");
    } else if (finds(TWO_IN_A_SEGMENT, uri.getRawPath())
        || finds(TWO_IN_A_PARAMETER, uri.getRawQuery())) {
      throw new InvalidInputException(
          "give each placeholder a segment or a parameter of its own. Otherwise 'a-b' with 'c' could not be told from 'a' with 'b-c'.");
    }
  }

  private static boolean finds(Pattern pattern, @Nullable String text) {
    return text != null && pattern.matcher(text).find();
  }

  public static boolean areIn(URI uri) {
    return finds(MARKED, uri.toString());
  }

  public static boolean needOwner(URI uri) {
    return uri.toString().contains("%7Bowner%7D");
  }

  /**
   * Fills them in, in one pass, so that a name is only ever text.
   *
   * @param raw a URL or a part of one, as it is encoded
   * @param owner null counts as empty
   */
  public static String fill(
      String raw, String device, @Nullable String owner, UnaryOperator<String> encoding) {
    return MARKED
        .matcher(raw)
        .replaceAll(
            it ->
                Matcher.quoteReplacement(
                    encoding.apply(
                        it.group(1).equals("device") ? device : Objects.toString(owner, ""))));
  }

  /** As the operator wrote them. */
  public static String shown(String raw) {
    return MARKED.matcher(raw).replaceAll("{$1}");
  }
}
