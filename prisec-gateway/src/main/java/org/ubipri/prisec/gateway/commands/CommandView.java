package org.ubipri.prisec.gateway.commands;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.requests.ContentFormats;
import org.ubipri.prisec.gateway.requests.Payload;

/**
 * A command as operators and services see it. A payload and a result are there in Base64, and also
 * as text if they are UTF-8.
 */
public record CommandView(
    String id,
    String device,
    CommandState state,
    @Nullable String key,
    Instant createdAt,
    Instant expiresAt,
    @Nullable Instant deliveredAt,
    @Nullable Instant endedAt,
    @Nullable String method,
    @Nullable String path,
    @Nullable String payload,
    @Nullable String payloadBase64,
    @Nullable String payloadType,
    @Nullable String result,
    @Nullable String resultBase64,
    @Nullable String resultType,
    @Nullable String resultCode,
    @Nullable String reason) {

  public static CommandView of(StoredCommand command) {
    Instruction instruction = command.instruction();
    Payload payload = command.damage() == null ? instruction.payload() : null;
    DeviceResult result = command.result();
    Payload answer = result == null ? null : result.payload();
    return new CommandView(
        StoredCommand.hex(command.id()),
        command.device(),
        command.state(),
        command.key(),
        command.createdAt(),
        command.expiresAt(),
        command.deliveredAt(),
        command.endedAt(),
        instruction.method(),
        instruction.path(),
        textOf(payload),
        base64Of(payload),
        typeOf(payload),
        textOf(answer),
        base64Of(answer),
        typeOf(answer),
        result == null ? null : result.code(),
        command.reason() != null ? command.reason() : command.damage());
  }

  private static @Nullable String textOf(@Nullable Payload body) {
    try {
      return body == null
          ? null
          : UTF_8.newDecoder().decode(ByteBuffer.wrap(body.bytes())).toString();
    } catch (CharacterCodingException e) {
      return null;
    }
  }

  private static @Nullable String base64Of(@Nullable Payload body) {
    return body == null ? null : Base64.getEncoder().encodeToString(body.bytes());
  }

  private static @Nullable String typeOf(@Nullable Payload body) {
    return body == null || body.format() < 0 ? null : ContentFormats.mediaTypeOf(body.format());
  }

  @Override
  public String toString() {
    return "Command " + id + ", " + state;
  }
}
