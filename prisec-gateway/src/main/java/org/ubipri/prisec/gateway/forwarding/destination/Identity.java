package org.ubipri.prisec.gateway.forwarding.destination;

import io.netty.handler.codec.http.HttpHeaders;
import io.netty.util.AsciiString;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.option.StringOptionDefinition;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.TransportSuite;
import org.ubipri.prisec.gateway.requests.Sender;

/** The headers, options and user properties that carry a {@link Sender}. */
@SuppressWarnings("ImmutableEnumChecker") // Neither library marks its immutable types.
enum Identity {
  DEVICE("Prisec-Device", 65_002),
  OWNER("Prisec-Owner", 65_006),
  LEVEL("Prisec-Level", 65_010),
  ENVIRONMENT("Prisec-Environment", 65_014),
  CIPHER("Prisec-Cipher", 65_018),
  // 65020 is the protocol's own.
  KEY("Idempotency-Key", 65_022),
  RECEIVED("Prisec-Received", 65_026),
  KEY_BITS("Prisec-Key-Bits", 65_030),
  FORWARD_SECRECY("Prisec-Forward-Secrecy", 65_034);

  private static final Identity[] ALL = values();

  /** RFC 3339 in UTC, always with milliseconds, so that times sort as text. */
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  private final AsciiString header;

  /** Experimental, elective and unsafe to forward (RFC 7252, sections 5.4.6 and 12.2). */
  private final StringOptionDefinition option;

  Identity(String header, int option) {
    this.header = AsciiString.cached(header);
    this.option = new StringOptionDefinition(option, header);
  }

  /** Replaces whatever they held under these names. */
  static void setIn(HttpHeaders headers, Sender sender) {
    for (Identity it : ALL) {
      String value = it.in(sender);
      if (value == null) {
        headers.remove(it.header);
      } else if (it == RECEIVED) {
        headers.set(it.header, value);
      } else {
        // The key is a string of RFC 8941. As a UUID, it has nothing to escape.
        headers.set(it.header, it == KEY ? '"' + value + '"' : UriSuffix.encode(value));
      }
    }
  }

  static void addTo(OptionSet options, Sender sender) {
    for (Identity it : ALL) {
      String value = it.in(sender);
      if (value != null) {
        options.addOtherOption(it.option.create(value));
      }
    }
  }

  /** MQTT's user properties are UTF-8, so nothing is encoded. */
  static Map<String, String> propertiesOf(Sender sender) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (Identity it : ALL) {
      String value = it.in(sender);
      if (value != null) {
        properties.put(it.header.toString(), value);
      }
    }
    return properties;
  }

  private @Nullable String in(Sender sender) {
    return switch (this) {
      case DEVICE -> sender.peer().device();
      case OWNER -> sender.owner();
      case LEVEL -> sender.peer().access().level().toString();
      case ENVIRONMENT -> sender.peer().access().environment().toString();
      case CIPHER -> sender.peer().protection();
      // A suite's name says nothing of a key that is shorter than its cipher's.
      case KEY_BITS -> {
        TransportSuite suite = sender.peer().suite();
        yield suite == null ? null : Integer.toString(suite.keyBits());
      }
      case FORWARD_SECRECY -> Boolean.toString(sender.peer().forwardSecret());
      case KEY -> sender.idempotencyKey();
      case RECEIVED -> TIME.format(sender.receivedAt());
    };
  }
}
