package org.ubipri.prisec.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds any nine consecutive bytes of a known secret, in the ways that programs print bytes. */
public final class SecretSearch {
  /** Whole groups of Base64, and too many to match by chance. */
  private static final int FRAGMENT_BYTES = 9;

  private static final int MAX_REPORTED = 5;
  private static final int SHOWN_BEFORE = 160;

  private record Needle(String secret, String text) {}

  private final Map<String, List<Needle>> byStart = new HashMap<>();
  private final SecureRandom random = new SecureRandom();

  /** Makes up a password or a payload, which is shorter than a key, and searches for it. */
  public String invent(String name) {
    byte[] bytes = new byte[FRAGMENT_BYTES];
    random.nextBytes(bytes);
    String secret = "Pw" + HexFormat.of().formatHex(bytes);
    add(name, secret);
    return secret;
  }

  public void add(String name, String secret) {
    add(name, secret.getBytes(UTF_8));
  }

  public void add(String name, byte[] secret) {
    if (secret.length < FRAGMENT_BYTES) {
      throw new IllegalArgumentException(name + " is too short to be told from chance");
    }
    for (int end = FRAGMENT_BYTES; end <= secret.length; end++) {
      for (String text : spellingsOf(Arrays.copyOfRange(secret, end - FRAGMENT_BYTES, end))) {
        byStart
            .computeIfAbsent(text.substring(0, FRAGMENT_BYTES), start -> new ArrayList<>())
            .add(new Needle(name, text));
      }
    }
  }

  private static List<String> spellingsOf(byte[] fragment) {
    String decimals = Arrays.toString(fragment).replaceAll("[\\[\\]]", "");
    List<String> spellings =
        new ArrayList<>(
            List.of(
                new String(fragment, ISO_8859_1),
                Base64.getEncoder().encodeToString(fragment),
                Base64.getUrlEncoder().encodeToString(fragment),
                decimals,
                decimals.replace(" ", "")));
    for (String delimiter : List.of("", " ", ":", ", 0x")) {
      spellings.add(HexFormat.ofDelimiter(delimiter).formatHex(fragment));
      spellings.add(HexFormat.ofDelimiter(delimiter).withUpperCase().formatHex(fragment));
    }
    return spellings;
  }

  /** The names of the secrets in the text, with what stands before the first few finds of each. */
  public Set<String> in(String text) {
    Set<String> found = new TreeSet<>();
    Map<String, Integer> counts = new HashMap<>();
    int lastEnd = Integer.MIN_VALUE;
    for (int at = 0; at + FRAGMENT_BYTES <= text.length(); at++) {
      for (Needle needle :
          byStart.getOrDefault(text.substring(at, at + FRAGMENT_BYTES), List.of())) {
        if (text.startsWith(needle.text(), at)) {
          if (at > lastEnd && counts.merge(needle.secret(), 1, Integer::sum) <= MAX_REPORTED) {
            int start = Math.max(text.lastIndexOf('\n', at) + 1, at - SHOWN_BEFORE);
            found.add(needle.secret() + ", after: " + text.substring(Math.min(start, at), at));
          }
          lastEnd = at + needle.text().length();
          break;
        }
      }
    }
    return found;
  }

  public Set<String> in(byte[] output) {
    return in(new String(output, ISO_8859_1));
  }

  /** Searches what a log would show of a failure, which includes its causes. */
  public Set<String> in(Throwable failure) {
    Set<String> found = in(failure.toString());
    Stream.concat(Stream.ofNullable(failure.getCause()), Stream.of(failure.getSuppressed()))
        .forEach(inner -> found.addAll(in(inner)));
    return found;
  }
}
