package org.ubipri.prisec.gateway.forwarding.destination;

import java.net.http.HttpRequest;
import java.util.EnumMap;
import java.util.Map;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.option.StringOptionDefinition;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.gateway.requests.DeviceRequest;

/** What an upstream is told about a device and its request. It comes from the gateway alone. */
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

  static void addTo(HttpRequest.Builder request, DeviceRequest call) {
    valuesOf(call).forEach((it, value) -> request.setHeader(it.header, it.inHttp(value)));
  }

  /** The key is a string of RFC 8941. As a UUID, it has nothing to escape. */
  private String inHttp(String value) {
    return this == KEY ? '"' + value + '"' : UriSuffix.encode(value);
  }

  static void addTo(OptionSet options, DeviceRequest call) {
    valuesOf(call)
        .forEach(
            (it, value) ->
                options.addOption(new StringOptionDefinition(it.option, it.header).create(value)));
  }

  private static Map<Identity, String> valuesOf(DeviceRequest call) {
    Map<Identity, String> values = new EnumMap<>(Identity.class);
    values.put(DEVICE, call.peer().device());
    values.put(LEVEL, call.peer().access().level().toString());
    values.put(ENVIRONMENT, call.peer().access().environment().toString());
    values.put(CIPHER, call.peer().cipher().toString());
    String owner = call.member().owner();
    if (owner != null) {
      values.put(OWNER, owner);
    }
    PrisecServer.idempotencyKeyOf(call.request()).ifPresent(key -> values.put(KEY, key));
    return values;
  }
}
