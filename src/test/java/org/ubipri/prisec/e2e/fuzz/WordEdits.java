package org.ubipri.prisec.e2e.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads an input as changes to the words and lines of a seed. Changed bytes nearly always break a
 * text's syntax, and so never reach the code that looks at its meaning.
 */
final class WordEdits {
  private static final int MAX_EDITS = 8;
  private static final Pattern WORD = Pattern.compile("[^\\s\"{}\\[\\]:,;=]+");
  private static final Pattern LINE = Pattern.compile("[^\\n]*\\n");
  private static final String EDGES =
      "0 -1 -0.0 1 0.5 1.234 1,234 127 256 65536 2147483647 2147483648 9223372036854775808 1e15"
          + " 1e-15 1e308 -1e308 1e-320 1e999 null true [] {} \"\" İ ı .. / \\u0000 \\ud800 \u202e *a &a";

  private final List<String> seeds;
  private final List<String> words = new ArrayList<>();
  private final List<String> edges =
      List.of(new String(EDGES.getBytes(UTF_8), ISO_8859_1).split(" "));

  WordEdits(List<byte[]> seeds) {
    this.seeds = seeds.stream().map(seed -> new String(seed, ISO_8859_1)).toList();
    Stream<MatchResult> all = this.seeds.stream().flatMap(seed -> WORD.matcher(seed).results());
    all.map(MatchResult::group).distinct().forEach(words::add);
  }

  /** A byte for the seed, then four for each edit: its kind, its place (two) and its new word. */
  byte[] apply(byte[] script) {
    ByteBuffer in = ByteBuffer.wrap(script);
    String text = in.hasRemaining() ? pick(seeds, in.get()) : "";
    for (int edits = 0; edits < MAX_EDITS && in.remaining() >= 4; edits++) {
      int kind = Math.floorMod(in.get(), 8);
      List<MatchResult> places = (kind < 6 ? WORD : LINE).matcher(text).results().toList();
      if (places.isEmpty()) {
        break;
      }
      MatchResult place = pick(places, in.getShort());
      byte choice = in.get();
      String replacement =
          switch (kind) {
            case 0, 1 -> pick(edges, choice);
            case 2, 3 -> pick(words, choice);
            case 4 -> place.group() + pick(edges, choice);
            case 5 ->
                place.group().repeat(place.group().length() < 100 ? Byte.toUnsignedInt(choice) : 1);
            case 6 -> place.group().repeat(2);
            default -> "";
          };
      text = text.substring(0, place.start()) + replacement + text.substring(place.end());
    }
    return text.getBytes(ISO_8859_1);
  }

  private static <T> T pick(List<T> choices, int number) {
    return choices.get(Math.floorMod(number, choices.size()));
  }
}
