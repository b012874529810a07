package org.ubipri.prisec.internal.text;

import java.util.Arrays;
import java.util.Locale;

/** Finds a slip of the finger among names that may also be someone else's, and so be unknown. */
public final class Spelling {
  private Spelling() {}

  /** Whether the two differ at most in letter case and one added, lost, wrong or swapped letter. */
  public static boolean isClose(String typed, String name) {
    char[] one = typed.toLowerCase(Locale.ROOT).toCharArray();
    char[] other = name.toLowerCase(Locale.ROOT).toCharArray();
    int at = Arrays.mismatch(one, other);
    if (at < 0) {
      return true;
    }
    return sameFrom(one, at + 1, other, at)
        || sameFrom(one, at, other, at + 1)
        || sameFrom(one, at + 1, other, at + 1)
        || (sameFrom(one, at + 2, other, at + 2)
            && one[at] == other[at + 1]
            && one[at + 1] == other[at]);
  }

  private static boolean sameFrom(char[] one, int start, char[] other, int otherStart) {
    return start <= one.length
        && otherStart <= other.length
        && Arrays.equals(one, start, one.length, other, otherStart, other.length);
  }
}
