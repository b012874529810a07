package org.ubipri.prisec.gateway.forwarding.mqtt;

import java.util.Map;
import org.jspecify.annotations.Nullable;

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
}
