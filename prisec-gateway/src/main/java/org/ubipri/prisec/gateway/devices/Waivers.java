package org.ubipri.prisec.gateway.devices;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;

/**
 * The exceptions that an operator has made for a device that cannot do better.
 *
 * @param keyBits the fewest that are accepted from it, or 0 if its floor holds
 * @param unchallengedAbove null if it must answer Echo; otherwise its requests up to this sequence
 *     number are refused
 */
public record Waivers(int keyBits, @Nullable Long unchallengedAbove) {
  public static final Waivers NONE = new Waivers(0, null);

  /** Below every sequence number, for a secret that nobody has used. */
  static final long UNUSED = -1;

  private static final List<Integer> KEY_BITS = List.of(0, 128, 192);

  /** How many devices have each kind. */
  public record Counts(long acceptKeyBits, long noChallenge) {}

  /** Reads what was typed, where nothing is no exception. */
  public static int parseKeyBits(String text) {
    String typed = text.strip();
    return typed.isEmpty()
        ? 0
        : KEY_BITS.stream()
            .filter(it -> it.toString().equals(typed))
            .findAny()
            .orElseThrow(Waivers::badKeyBits);
  }

  /** It does not repeat the value, which may be a key in the wrong column. */
  private static InvalidInputException badKeyBits() {
    return new InvalidInputException(
        "The accepted key bits must be 128 or 192, or empty for no exception. Nothing under 128 is ever accepted.");
  }

  public Waivers withKeyBits(int bits) {
    if (!KEY_BITS.contains(bits)) {
      throw badKeyBits();
    }
    return new Waivers(bits, unchallengedAbove);
  }

  public Waivers withUnchallengedAbove(@Nullable Long number) {
    return new Waivers(keyBits, number);
  }

  public boolean skipsChallenge() {
    return unchallengedAbove != null;
  }

  /** For the audit log. */
  String summary() {
    return (keyBits == 0 ? "" : "; as an exception, " + keyBits + " key bits are accepted")
        + (skipsChallenge() ? "; it is not challenged" : "");
  }
}
