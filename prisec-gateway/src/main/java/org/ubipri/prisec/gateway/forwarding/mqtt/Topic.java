package org.ubipri.prisec.gateway.forwarding.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.web.util.UriUtils;
import org.ubipri.prisec.gateway.config.Broker;
import org.ubipri.prisec.gateway.config.Placeholders;
import org.ubipri.prisec.gateway.requests.Failure;

/** The topic of an MQTT URL, and what a device's name and path make of it. */
public final class Topic {
  /** A broker hangs up on a topic of too many levels, which would fail other devices' messages. */
  private static final int MAX_ADDED_LEVELS = 32;

  private static final HexFormat ESCAPES = HexFormat.of().withPrefix("%").withUpperCase();

  /** No topic has these, so they can stand for the names until those are known. */
  static final char DEVICE = '+';

  static final char OWNER = '#';

  private final String template;

  public Topic(URI uri) {
    String path = uri.getRawPath().substring(1);
    this.template =
        UriUtils.decode(Placeholders.fill(path, "" + DEVICE, "" + OWNER, it -> it), UTF_8);
  }

  String template() {
    return template;
  }

  /**
   * The levels that the rest of a device's path adds, each after its slash.
   *
   * @throws Failure if they are too many
   */
  public static String levelsOf(List<String> segments) {
    if (segments.size() > MAX_ADDED_LEVELS) {
      throw new Failure(
          Failure.Kind.BAD_REQUEST,
          "The path has over " + MAX_ADDED_LEVELS + " segments below its route");
    }
    StringBuilder levels = new StringBuilder();
    segments.forEach(it -> appendEscaped(levels.append('/'), it));
    return levels.toString();
  }

  /** {@code levels} come from {@link #levelsOf}. Without an owner, its place stays empty. */
  public String of(String device, @Nullable String owner, String levels) {
    StringBuilder topic = new StringBuilder();
    int end = template.length() - (!levels.isEmpty() && template.endsWith("/") ? 1 : 0);
    for (int i = 0; i < end; i++) {
      char c = template.charAt(i);
      switch (c) {
        case DEVICE -> appendEscaped(topic, device);
        case OWNER -> appendEscaped(topic, owner == null ? "" : owner);
        default -> topic.append(c);
      }
    }
    return topic.append(levels).toString();
  }

  /** The percent sign is escaped too, so that no two names give one level. */
  private static void appendEscaped(StringBuilder topic, String name) {
    for (int i = 0; i < name.length(); ) {
      int point = name.codePointAt(i);
      i += Character.charCount(point);
      if (Broker.takes(point) && "%/+#$".indexOf(point) < 0) {
        topic.appendCodePoint(point);
      } else {
        ESCAPES.formatHex(topic, Character.toString(point).getBytes(UTF_8));
      }
    }
  }
}
