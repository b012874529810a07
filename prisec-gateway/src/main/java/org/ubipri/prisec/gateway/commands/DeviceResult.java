package org.ubipri.prisec.gateway.commands;

import org.eclipse.californium.core.coap.Message;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.requests.Payload;

/**
 * What a device has said of a command.
 *
 * @param code such as 2.04, if it is the response to a request
 * @param payload its format is -1 if it has none
 */
public record DeviceResult(@Nullable String code, Payload payload) {
  static DeviceResult in(Message message, @Nullable String code) {
    return new DeviceResult(
        code, new Payload(message.getOptions().getContentFormat(), message.getPayload()));
  }
}
