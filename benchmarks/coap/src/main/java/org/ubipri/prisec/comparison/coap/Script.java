package org.ubipri.prisec.comparison.coap;

import java.nio.ByteBuffer;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.DataParser;
import org.eclipse.californium.core.network.serialization.DataSerializer;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.jspecify.annotations.Nullable;

/** What one client will send in a turn, made beforehand, and the check of what came back. */
interface Script {
  /** Returns the next datagram, and forgets nothing that its check needs. */
  byte[] next(Request request);

  /** The replies come in the order of their requests. Returns null if one does not verify. */
  @Nullable Response open(byte[] reply);

  /** Without protection. */
  final class Clear implements Script {
    private final DataSerializer serializer = new UdpDataSerializer();
    private final DataParser parser = new UdpDataParser();
    private int sent;

    @Override
    public byte[] next(Request request) {
      return serializer.getByteArray(numbered(request, sent++));
    }

    /** A bare echo sends the request itself back. */
    @Override
    public Response open(byte[] reply) {
      Message message = parser.parseMessage(reply);
      return message instanceof Response response ? response : Echo.response(message.getPayload());
    }
  }

  static Request numbered(Request request, int number) {
    request
        .setMID(number & Message.MAX_MID)
        .setToken(ByteBuffer.allocate(Long.BYTES).putLong(number).array());
    return request;
  }
}
