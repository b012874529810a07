package org.ubipri.prisec.coap.internal.wire;

import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.DataSerializer;
import org.eclipse.californium.core.network.serialization.MessageHeader;
import org.eclipse.californium.elements.util.DatagramWriter;

/**
 * The stack's only way to the wire. It never reads a message's own options or payload: it writes an
 * {@link OuterMessage}, or the bare code of an error. No fault above it can send plaintext.
 */
public final class WireSerializer extends DataSerializer {

  @Override
  protected void serializeMessage(DatagramWriter writer, Message message) {
    if (message.getEffectiveDestinationContext() instanceof OuterMessage envelope) {
      writeHeader(writer, message, envelope.code());
      writer.writeBytes(Encoding.outer(envelope.options(), envelope.ciphertext()));
      // The message keeps its bytes for retransmission, so the envelope can go.
      message.setEffectiveDestinationContext(message.getDestinationContext());
    } else if (message instanceof Response response && response.isError()) {
      writeHeader(writer, message, response.getRawCode());
    } else {
      throw new IllegalStateException("Refusing to send a message that was not protected");
    }
  }

  private void writeHeader(DatagramWriter writer, Message message, int code) {
    serializeHeader(
        writer,
        new MessageHeader(
            CoAP.VERSION, message.getType(), message.getToken(), code, message.getMID(), 0));
  }

  /** RFC 7252, section 3. Californium's UDP serializer is final. */
  @Override
  protected void serializeHeader(DatagramWriter writer, MessageHeader header) {
    int tokenLength = header.getToken().length();
    writer.writeByte((byte) (header.getVersion() << 6 | header.getType().value << 4 | tokenLength));
    writer.writeByte((byte) header.getCode());
    writer.write(header.getMID(), Short.SIZE);
    writer.writeBytes(header.getToken().getBytes());
  }
}
