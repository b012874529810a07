package org.ubipri.prisec.coap.internal.wire;

import java.util.List;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.elements.AddressEndpointContext;

/**
 * The outer form of a message: all that may be seen on the wire beside its type, id and token.
 *
 * <p>It rides to the {@link WireSerializer} as the message's effective destination. So the message
 * object stays the application's own, and acknowledgements, timeouts and cancellation reach it
 * without being relayed from a second one.
 */
final class OuterMessage extends AddressEndpointContext {
  private final int code;
  private final List<Option> options;
  private final byte[] ciphertext;

  static void attach(Message message, int code, List<Option> sortedOptions, byte[] ciphertext) {
    // A message that was parsed keeps its plain bytes, which would be sent past the serializer.
    message.setBytes(null);
    message.setEffectiveDestinationContext(
        new OuterMessage(message, code, sortedOptions, ciphertext));
  }

  private OuterMessage(Message message, int code, List<Option> sortedOptions, byte[] ciphertext) {
    super(message.getDestinationContext().getPeerAddress());
    this.code = code;
    this.options = sortedOptions;
    this.ciphertext = ciphertext;
  }

  int code() {
    return code;
  }

  List<Option> options() {
    return options;
  }

  byte[] ciphertext() {
    return ciphertext;
  }
}
