package org.ubipri.prisec.e2e.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * How {@link WordEdits} takes an input apart. A character stands for one byte.
 *
 * @param word what is replaced
 * @param line what is doubled or removed
 * @param edges words at the edges of the format
 */
record Syntax(Pattern word, Pattern line, List<String> edges) {
  static final Syntax TEXT = text();
  static final Syntax CBOR = cbor();

  private static Syntax text() {
    String edges =
        "0 -1 -0.0 1 0.5 1.234 1,234 127 256 65536 2147483647 2147483648 9223372036854775808 1e15"
            + " 1e-15 1e308 -1e308 1e-320 1e999 null true [] {} \"\" İ ı .. / \\u0000 \\ud800"
            + " \u202e *a &a";
    return new Syntax(
        Pattern.compile("[^\\s\"{}\\[\\]:,;=]+"),
        Pattern.compile("[^\\n]*\\n"),
        List.of(new String(edges.getBytes(UTF_8), ISO_8859_1).split(" ")));
  }

  /** A word is a string of under 64 bytes with its head, an integer, or any other byte. */
  private static Syntax cbor() {
    String strings =
        IntStream.range(0, 64)
            .mapToObj(length -> stringHead(length) + ".{" + length + "}")
            .collect(joining("|"));
    String integers = "[\\x18\\x38].|[\\x19\\x39]..|[\\x1a\\x3a].{4}|[\\x1b\\x3b].{8}";
    Pattern item = Pattern.compile(strings + "|" + integers + "|.", Pattern.DOTALL);
    String edges =
        "00 17 1818 1a7fffffff 1a80000000 1b7fffffffffffffff 1bffffffffffffffff 20"
            + " 3bffffffffffffffff 40 4100 5a7fffffff 5f 60 610a 61ff 80 81 9f a0 a1 c0 f4 f6 f97e00";
    return new Syntax(
        item,
        item,
        Inputs.hex(edges.split(" ")).stream().map(it -> new String(it, ISO_8859_1)).toList());
  }

  private static String stringHead(int length) {
    return length < 24
        ? "[\\x%02x\\x%02x]".formatted(0x40 + length, 0x60 + length)
        : "[\\x58\\x78]\\x%02x".formatted(length);
  }
}
