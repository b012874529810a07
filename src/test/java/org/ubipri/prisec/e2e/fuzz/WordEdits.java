package org.ubipri.prisec.e2e.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.stream.Stream;

/**
 * Reads an input as changes to the words and lines of a seed. Changed bytes nearly always break its
 * syntax, and so never reach the code that looks at its meaning.
 */
final class WordEdits {
  private static final int MAX_EDITS = 8;

  private final Syntax syntax;
  private final List<String> seeds;
  private final List<String> words;

  WordEdits(Syntax syntax, List<byte[]> seeds) {
    this.syntax = syntax;
    this.seeds = seeds.stream().map(seed -> new String(seed, ISO_8859_1)).toList();
    Stream<MatchResult> all =
        this.seeds.stream().flatMap(seed -> syntax.word().matcher(seed).results());
    this.words = all.map(MatchResult::group).distinct().toList();
  }

  /** A byte for the seed, then four for each edit: its kind, its place (two) and its new word. */
  byte[] apply(byte[] script) {
    ByteBuffer in = ByteBuffer.wrap(script);
    String text = in.hasRemaining() ? pick(seeds, in.get()) : "";
    for (int edits = 0; edits < MAX_EDITS && in.remaining() >= 4; edits++) {
      int kind = Math.floorMod(in.get(), 8);
      List<MatchResult> places =
          (kind < 6 ? syntax.word() : syntax.line()).matcher(text).results().toList();
      if (places.isEmpty()) {
        break;
      }
      MatchResult place = pick(places, in.getShort());
      byte choice = in.get();
      String replacement =
          switch (kind) {
            case 0, 1 -> pick(syntax.edges(), choice);
            case 2, 3 -> pick(words, choice);
            case 4 -> place.group() + pick(syntax.edges(), choice);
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
