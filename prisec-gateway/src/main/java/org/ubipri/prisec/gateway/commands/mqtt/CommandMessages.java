package org.ubipri.prisec.gateway.commands.mqtt;

import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.commands.CommandView;
import org.ubipri.prisec.gateway.commands.Instruction;
import org.ubipri.prisec.gateway.commands.NewCommand;
import org.ubipri.prisec.gateway.commands.StoredCommand;
import org.ubipri.prisec.gateway.forwarding.mqtt.Publication;
import org.ubipri.prisec.gateway.requests.ContentFormats;
import tools.jackson.databind.json.JsonMapper;

/** How a command and its result look in MQTT. */
final class CommandMessages {
  private static final String KEY = "Idempotency-Key";
  private static final String METHOD = "Prisec-Method";
  private static final String PATH = "Prisec-Path";

  /**
   * One level more than any command's topic, so a result is never taken for a command. A sender's
   * Response Topic is not used: it would let the sender publish anywhere with the gateway's rights.
   */
  private static final String RESULTS = "/results";

  private static final int MAX_CORRELATION_BYTES = 256;
  private static final HexFormat HEX = HexFormat.of();

  private CommandMessages() {}

  /** Such a message is how a retained one is deleted. */
  static boolean isBlank(Publication message) {
    return message.payload().length == 0
        && propertyOf(message, METHOD) == null
        && propertyOf(message, PATH) == null;
  }

  static NewCommand commandIn(Publication message, Duration ttl) {
    byte[] correlation = Objects.requireNonNullElse(message.correlation(), new byte[0]);
    if (correlation.length > MAX_CORRELATION_BYTES) {
      throw new InvalidInputException(
          "The correlation data is over " + MAX_CORRELATION_BYTES + " bytes.");
    }
    return new NewCommand(
        Instruction.of(
            propertyOf(message, METHOD),
            propertyOf(message, PATH),
            ContentFormats.toCoap(message.contentType(), message.payload())),
        ttl,
        propertyOf(message, KEY),
        HEX.formatHex(correlation) + " " + message.topic() + RESULTS);
  }

  /** In any case of letters, as a header is. */
  private static @Nullable String propertyOf(Publication message, String name) {
    return message.properties().entrySet().stream()
        .filter(it -> it.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .findAny()
        .orElse(null);
  }

  /** For a command that {@link #commandIn} has made. */
  static Publication resultOf(StoredCommand command) {
    String[] parts = Objects.requireNonNull(command.replyTo()).split(" ", 2);
    return json(
        parts[1], CommandView.of(command), parts[0].isEmpty() ? null : HEX.parseHex(parts[0]));
  }

  static Publication refusalOf(Publication message, String device, String reason) {
    Map<String, @Nullable String> body = new LinkedHashMap<>();
    body.put("device", device);
    body.put("state", "refused");
    body.put("key", propertyOf(message, KEY));
    body.put("reason", reason);
    return json(message.topic() + RESULTS, body, message.correlation());
  }

  private static Publication json(String topic, Object body, byte @Nullable [] correlation) {
    return new Publication(
        topic,
        JsonMapper.shared().writeValueAsBytes(body),
        "application/json",
        Map.of(),
        correlation);
  }
}
