package org.ubipri.prisec.comparison.coap;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.EndpointContext;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.grant.Offers;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.MasterKey;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.WellKnown;
import org.ubipri.prisec.coap.internal.wire.WireParser;
import org.ubipri.prisec.coap.internal.wire.WireSerializer;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.wiring.Wiring;

/** A device that protects its requests ahead of time, which a client with timers would not do. */
final class ProtectedScript implements Script {
  private static final int NONCE_BYTES = 16;

  private final WireParser parser =
      new WireParser(true, StandardOptionRegistry.getDefaultOptionRegistry());
  private final WireSerializer serializer = new WireSerializer();
  private final Queue<Binding> awaited = new ArrayDeque<>();
  private SecurityContext context;
  private int sent;

  /** Answers the server's Echo challenge, and then gets a grant unless it plays a stock client. */
  ProtectedScript(Prisec prisec, Credentials given, InetSocketAddress server, boolean stock)
      throws IOException, CborException {
    KeyCache keys = new KeyCache(Wiring.backendsOf(prisec));
    MasterKey master =
        new MasterKey(given.cipher(), given.masterSecret(), given.masterSalt(), given.idContext());
    context = SecurityContext.ephemeral(master, given.senderId(), given.recipientId(), keys);
    byte[] offer =
        Offers.encode(
            Arrays.copyOf(Contender.newSecret(), NONCE_BYTES),
            prisec.offer().withMessageBytes(Echo.PAYLOAD_BYTES),
            null);
    EndpointContext destination = new AddressEndpointContext(server);
    Supplier<Request> first =
        () ->
            stock
                ? Echo.request(destination, 0)
                : WellKnown.grantRequest(offer).setDestinationContext(destination);
    try (DatagramSocket socket = new DatagramSocket()) {
      socket.connect(server);
      socket.setSoTimeout(60_000);
      Response challenge = exchange(socket, first.get());
      Request answered = first.get();
      answered
          .getOptions()
          .addOption(challenge.getOptions().getOtherOption(StandardOptionRegistry.ECHO));
      Response response = exchange(socket, answered);
      if (!stock) {
        Answer grant = Answer.decode(response.getPayload());
        context =
            SecurityContext.ephemeral(
                grant.masterKey(given.masterSecret(), null, offer),
                grant.senderId(),
                new byte[0],
                keys);
      }
    }
  }

  private Response exchange(DatagramSocket socket, Request request) throws IOException {
    byte[] out = next(request);
    socket.send(new DatagramPacket(out, out.length));
    DatagramPacket in = new DatagramPacket(new byte[512], 512);
    socket.receive(in);
    return Objects.requireNonNull(
        open(Arrays.copyOf(in.getData(), in.getLength())), "It was refused");
  }

  @Override
  public byte[] next(Request request) {
    awaited.add(MessageCodec.seal(Script.numbered(request, sent++), request, List.of(), context));
    return serializer.getByteArray(request);
  }

  @Override
  public @Nullable Response open(byte[] reply) {
    Binding request = awaited.remove();
    Response outer = (Response) parser.parseMessage(reply);
    OscoreOption option =
        outer.getOptions().hasOscore() ? OscoreOption.parse(outer.getOptions().getOscore()) : null;
    byte[] plaintext =
        option == null ? null : context.openResponse(request, option, outer.getPayload());
    return plaintext == null ? null : new MessageCodec(parser).response(outer, plaintext);
  }
}
