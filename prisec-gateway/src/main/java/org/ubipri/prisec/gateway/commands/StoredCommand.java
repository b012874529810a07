package org.ubipri.prisec.gateway.commands;

import java.time.Instant;
import java.util.HexFormat;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A command, and what has become of it.
 *
 * @param id rises with each command of the gateway, and is never given again
 * @param reason the gateway's words on an end that the state does not explain
 * @param damage why its content or its result does not open. Its instruction is then an empty one.
 */
public record StoredCommand(
    long id,
    String device,
    @Nullable String key,
    @Nullable String replyTo,
    Instruction instruction,
    Instant createdAt,
    Instant expiresAt,
    CommandState state,
    @Nullable Instant deliveredAt,
    @Nullable Instant endedAt,
    @Nullable String reason,
    @Nullable DeviceResult result,
    @Nullable String damage) {

  static StoredCommand queued(long id, String device, NewCommand command, Instant now) {
    return new StoredCommand(
        id,
        device,
        command.key(),
        command.replyTo(),
        command.instruction(),
        now,
        now.plusMillis(command.ttl().toMillis()),
        CommandState.QUEUED,
        null,
        null,
        null,
        null,
        null);
  }

  public static String hex(long id) {
    return HexFormat.of().toHexDigits(id);
  }

  /** Empty unless the text is one to sixteen hexadecimal digits. */
  static OptionalLong parseId(String text) {
    return text.matches("\\p{XDigit}{1,16}")
        ? OptionalLong.of(Long.parseUnsignedLong(text, 16))
        : OptionalLong.empty();
  }
}
