package org.ubipri.prisec.internal.text;

/** Makes other people's text safe to put in a message, a terminal or a log. */
public final class Text {
  private static final int MAX_QUOTED_LENGTH = 80;

  private Text() {}

  /** Quotes a value, cut to a length that cannot flood a log. */
  public static String quote(String value) {
    return "'" + brief(value) + "'";
  }

  /** Like {@link #quote}, without the quotes. */
  public static String brief(String value) {
    return brief(value, MAX_QUOTED_LENGTH);
  }

  /** The start of the {@link #printable} text, with dots in place of the rest. */
  public static String brief(String value, int maxLength) {
    String shown = printable(value.substring(0, Math.min(value.length(), maxLength + 1)));
    // The cut may split a surrogate pair.
    return shown.length() > maxLength ? printable(shown.substring(0, maxLength)) + "..." : shown;
  }

  /** Escapes what could start a new log line, steer a terminal or reverse the text's direction. */
  public static String printable(String value) {
    StringBuilder out = new StringBuilder(value.length());
    value
        .codePoints()
        .forEach(
            point -> {
              if (isInvisible(point)) {
                out.append(String.format("\\u%04x", point));
              } else {
                out.appendCodePoint(point);
              }
            });
    return out.toString();
  }

  private static boolean isInvisible(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          true;
      default -> false;
    };
  }
}
