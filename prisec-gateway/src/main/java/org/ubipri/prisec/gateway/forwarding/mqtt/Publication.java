package org.ubipri.prisec.gateway.forwarding.mqtt;

import java.util.Map;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.config.Broker;
import org.ubipri.prisec.gateway.requests.Undeliverable;

/** A message to or from a broker. MQTT 3.1.1 carries only its topic and its payload. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Publication(
    String topic,
    byte[] payload,
    @Nullable String contentType,
    Map<String, String> properties,
    byte @Nullable [] correlation) {

  /** Its topic may hold readings too. */
  @Override
  public String toString() {
    return "Publication[" + payload.length + " bytes]";
  }

  /** A broker may hang up on such a character, which would fail other devices' messages. */
  public static void requireCarried(String value) {
    for (int i = 0; i < value.length(); i = value.offsetByCodePoints(i, 1)) {
      if (!Broker.takes(value.codePointAt(i))) {
        throw new Undeliverable(
            ResponseCode.FORBIDDEN, "The device's id or owner has a character that MQTT bars");
      }
    }
  }
}
