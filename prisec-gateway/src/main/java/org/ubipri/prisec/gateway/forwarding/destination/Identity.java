package org.ubipri.prisec.gateway.forwarding.destination;

import java.net.http.HttpRequest;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.option.StringOptionDefinition;
import org.ubipri.prisec.gateway.requests.Sender;

/** The headers and options that carry a {@link Sender}. */
enum Identity {
  DEVICE("Prisec-Device", 65_002),
  OWNER("Prisec-Owner", 65_006),
  LEVEL("Prisec-Level", 65_010),
  ENVIRONMENT("Prisec-Environment", 65_014),
  CIPHER("Prisec-Cipher", 65_018),
  // 65020 is the protocol's own.
  KEY("Idempotency-Key", 65_022);

  private final String header;

  /** Experimental, elective and unsafe to forward (RFC 7252, sections 5.4.6 and 12.2). */
  private final int option;

  Identity(String header, int option) {
    this.header = header;
    this.option = option;
  }

  static void addTo(HttpRequest.Builder request, Sender sender) {
    valuesOf(sender).forEach((it, value) -> request.setHeader(it.header, it.inHttp(value)));
  }

  /** The key is a string of RFC 8941. As a UUID, it has nothing to escape. */
  private String inHttp(String value) {
    return this == KEY ? '"' + value + '"' : UriSuffix.encode(value);
  }

  static void addTo(OptionSet options, Sender sender) {
    valuesOf(sender)
        .forEach(
            (it, value) ->
                options.addOption(new StringOptionDefinition(it.option, it.header).create(value)));
  }

  private static Map<Identity, String> valuesOf(Sender sender) {
    Map<Identity, String> values = new EnumMap<>(Identity.class);
    values.put(DEVICE, sender.peer().device());
    values.put(LEVEL, sender.peer().access().level().toString());
    values.put(ENVIRONMENT, sender.peer().access().environment().toString());
    values.put(CIPHER, sender.peer().cipher().toString());
    String owner = sender.owner();
    if (owner != null) {
      values.put(OWNER, owner);
    }
    Optional.ofNullable(sender.idempotencyKey()).ifPresent(key -> values.put(KEY, key));
    return values;
  }
}
