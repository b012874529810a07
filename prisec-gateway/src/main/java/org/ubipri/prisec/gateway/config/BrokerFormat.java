package org.ubipri.prisec.gateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.text.Text;

/** Reads the settings beside an MQTT URL, and tells {@code onFile} of each file that they name. */
record BrokerFormat(Consumer<Path> onFile) {
  static final List<String> KEYS =
      List.of("mqtt-version", "username", "password", "password-file", "allow-plain-mqtt");

  private static final int MAX_CREDENTIAL_BYTES = 65_535;

  /** With what a device may add, a topic stays below the 200 levels that Mosquitto takes. */
  private static final int MAX_TOPIC_LEVELS = 32;

  private static final int MAX_TOPIC_LENGTH = 1024;

  Broker read(Setting owner, URI uri, List<X509Certificate> certificates) {
    Setting name = owner.get("username");
    String username = owner.has("username") ? fitting(name, name.credential()) : null;
    String password = password(owner);
    boolean plainAllowed = owner.get("allow-plain-mqtt").bool(false);
    if (password != null && username == null) {
      throw name.error("a password needs a user name.");
    } else if (password != null && !plainAllowed && RouteFormat.crossesNetworkInClear(uri)) {
      throw owner.error(
          "the password would cross the network in the clear. Use mqtts, or on a network that you trust add 'allow-plain-mqtt: true'.");
    }
    return new Broker(
        owner.get("mqtt-version").or(Broker.Version.V5, BrokerFormat::version),
        username,
        password,
        certificates);
  }

  private @Nullable String password(Setting owner) {
    Setting inline = owner.get("password");
    Setting file = owner.get("password-file");
    if (!owner.has("password-file")) {
      return owner.has("password") ? fitting(inline, inline.credential()) : null;
    } else if (owner.has("password")) {
      throw file.error("give this or 'password', not both.");
    } else if (file.isUnknown()) {
      return "unset";
    }
    onFile.accept(file.path());
    String password = file.as(text -> TextFiles.read(file.path())).replaceFirst("[\r\n]+\\z", "");
    if (!password.matches("\\P{Cc}+")) {
      throw file.error("the file must hold one line, which is the password.");
    }
    return fitting(file, password);
  }

  private static String fitting(Setting setting, String value) {
    if (value.getBytes(UTF_8).length > MAX_CREDENTIAL_BYTES) {
      throw setting.error("MQTT takes at most " + MAX_CREDENTIAL_BYTES + " bytes here.");
    }
    return value;
  }

  private static Broker.Version version(String text) {
    return switch (text) {
      case "5", "5.0" -> Broker.Version.V5;
      case "3.1.1" -> Broker.Version.V3_1_1;
      default ->
          throw new InvalidInputException("expected 5 or 3.1.1, not " + Text.quote(text) + ".");
    };
  }

  /** Refuses a URL whose path is no topic. */
  static void checkTopic(URI uri) {
    String topic = uri.getPath().replaceFirst("^/", "");
    if (uri.getRawFragment() != null || topic.contains("#") || topic.contains("+")) {
      throw new InvalidInputException(
          "the topic cannot have the wildcards + and #. Use {device} or {owner}.");
    } else if (uri.getRawQuery() != null) {
      throw new InvalidInputException("an MQTT URL has no query. In a topic, write ? as %3F.");
    } else if (topic.replace("/", "").isEmpty()) {
      throw new InvalidInputException(
          "the URL needs a topic, as in mqtt://broker/campus/{device}/readings.");
    } else if (topic.length() > MAX_TOPIC_LENGTH
        || topic.split("/", -1).length > MAX_TOPIC_LEVELS) {
      throw new InvalidInputException(
          "a topic has at most %d levels and %d characters."
              .formatted(MAX_TOPIC_LEVELS, MAX_TOPIC_LENGTH));
    } else if (topic.indexOf('\ufffd') >= 0 || !topic.codePoints().allMatch(Broker::takes)) {
      throw new InvalidInputException("the topic is not UTF-8, or has a character that MQTT bars.");
    }
  }
}
