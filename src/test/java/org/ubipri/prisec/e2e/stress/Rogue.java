package org.ubipri.prisec.e2e.stress;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.MasterKey;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.internal.oscore.SequenceNumbers;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.WireSerializer;

/** An enrolled device gone wrong: it sends what it is told to, and never follows a reply up. */
final class Rogue implements AutoCloseable {
  private static final UdpDataParser PARSER = new UdpDataParser();
  private static final MessageCodec CODEC = new MessageCodec(PARSER);
  private static final WireSerializer SERIALIZER = new WireSerializer();
  private static final int PATIENCE_MILLIS = 30_000;

  final String id;

  private final SecurityContext context;
  private final DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
  private final Map<Integer, Binding> awaited = new HashMap<>();
  private int nextId;

  Rogue(String id, Credentials given, KeyCache keys, InetSocketAddress gateway) throws IOException {
    this.id = id;
    MasterKey master =
        new MasterKey(given.cipher(), given.masterSecret(), given.masterSalt(), null);
    context =
        SecurityContext.durable(
            () -> master, given.senderId(), given.recipientId(), SequenceNumbers.inMemory(), keys);
    socket.connect(gateway);
    socket.setSoTimeout(PATIENCE_MILLIS);
  }

  /** Answers the gateway's challenge. */
  void introduce() throws IOException {
    send(Request.newPost(), "echo");
    Request answer = Request.newPost();
    answer.getOptions().addOption(next().getOptions().getOtherOption(StandardOptionRegistry.ECHO));
    send(answer, "echo");
    assertThat(next().isSuccess()).isTrue();
  }

  void send(Request request, String path) throws IOException {
    int messageId = nextId++ & 0xffff;
    request.getOptions().setUriPath(path);
    request.setMID(messageId).setToken(new byte[] {(byte) (messageId >> 8), (byte) messageId});
    request.setDestinationContext(
        new AddressEndpointContext(socket.getInetAddress(), socket.getPort()));
    awaited.put(messageId, MessageCodec.seal(request, request, List.of(), context));
    byte[] datagram = SERIALIZER.getByteArray(request);
    socket.send(new DatagramPacket(datagram, datagram.length));
  }

  boolean awaitsReply() {
    return !awaited.isEmpty();
  }

  /** The next response in an acknowledgement, or null for an empty one. Others are ignored. */
  Response next() throws IOException {
    DatagramPacket datagram = new DatagramPacket(new byte[2048], 2048);
    while (true) {
      try {
        socket.receive(datagram);
      } catch (SocketTimeoutException e) {
        throw new AssertionError(id + " got no reply", e);
      }
      Message reply = PARSER.parseMessage(Arrays.copyOf(datagram.getData(), datagram.getLength()));
      Binding binding = reply.isConfirmable() ? null : awaited.remove(reply.getMID());
      if (binding != null) {
        return reply instanceof Response outer ? open(binding, outer) : null;
      }
    }
  }

  private Response open(Binding binding, Response outer) {
    if (!outer.getOptions().hasOscore()) {
      return outer;
    }
    OscoreOption option = OscoreOption.parse(outer.getOptions().getOscore());
    return CODEC.response(outer, context.openResponse(binding, option, outer.getPayload()));
  }

  @Override
  public void close() {
    socket.close();
  }
}
