package org.ubipri.prisec.gateway.commands;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.text.Text;

/**
 * A command as its sender gives it.
 *
 * @param ttl how long it stays open
 * @param key the sender's own name for it. While a device has a command with this key, sending it
 *     again makes no other.
 * @param replyTo kept in the clear for whoever publishes its end, and not looked at here
 */
public record NewCommand(
    Instruction instruction, Duration ttl, @Nullable String key, @Nullable String replyTo) {
  /** Short, since an order that nobody waits for any more may do harm. */
  public static final String DEFAULT_TTL = "5m";

  private static final Duration MAX_TTL = Duration.ofDays(30);
  private static final int MAX_KEY_LENGTH = 255;
  private static final int MAX_REPLY_TO_LENGTH = 4096;

  public NewCommand {
    if (ttl.toMillis() <= 0 || ttl.compareTo(MAX_TTL) > 0) {
      throw new InvalidInputException("A command's ttl must be above zero, and at most 30d.");
    }
    if (key != null
        && (key.isBlank() || key.length() > MAX_KEY_LENGTH || !Text.printable(key).equals(key))) {
      throw new InvalidInputException(
          "A command's key must have 1 to " + MAX_KEY_LENGTH + " visible characters.");
    }
    if (replyTo != null && replyTo.length() > MAX_REPLY_TO_LENGTH) {
      throw new InvalidInputException(
          "The address for a command's result is over " + MAX_REPLY_TO_LENGTH + " characters.");
    }
  }
}
