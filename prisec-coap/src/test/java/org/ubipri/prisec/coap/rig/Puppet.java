package org.ubipri.prisec.coap.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.serialization.DataSerializer;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.elements.util.DatagramWriter;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.coap.internal.oscore.MasterKey;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.internal.oscore.SequenceNumbers;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.internal.backend.Backends;

/** A stock client whose every sequence number, token and option the test chooses. */
public final class Puppet {
  private static final KeyCache KEYS = new KeyCache(Backends.load(NativeMode.OFF));

  /** A protected request that is ready to go, with what opens its reply. */
  public record Sealed(Datagram datagram, SecurityContext context, Binding binding) {
    /** The response inside a reply; one without protection as it is. */
    public Response open(Datagram reply) {
      Response outer = (Response) reply.message();
      if (!reply.isProtected()) {
        return outer;
      }
      byte[] plaintext = context.openResponse(binding, reply.oscore(), outer.getPayload());
      assertThat(plaintext).as("the reply verifies").isNotNull();
      return new MessageCodec(new UdpDataParser()).response(outer, plaintext);
    }
  }

  private final Rig rig;
  private final Credentials credentials;
  private InetSocketAddress address;
  private long nextNumber;
  private int nextMid = 30_000;

  public Puppet(Rig rig, Credentials credentials) {
    this.rig = rig;
    this.credentials = credentials;
    this.address = rig.network().newAddress();
  }

  public static Request request(Code code, String path, String payload) {
    Request request = new Request(code).setPayload(payload);
    request.getOptions().setUriPath(path);
    return request;
  }

  public static Request withEcho(Request request, Response challenge) {
    Option echo = challenge.getOptions().getOtherOption(StandardOptionRegistry.ECHO);
    assertThat(echo).as("a challenge in %s", challenge).isNotNull();
    request.getOptions().addOtherOption(echo);
    return request;
  }

  /** Answers the server's first challenge, so that it knows the replay window. */
  public Puppet introduce() {
    Response challenge = ask(request(Code.GET, "nothing", ""));
    ask(withEcho(request(Code.GET, "nothing", ""), challenge));
    return this;
  }

  public Puppet numberFrom(long number) {
    nextNumber = number;
    return this;
  }

  public Puppet moveTo(InetSocketAddress other) {
    address = other;
    return this;
  }

  public InetSocketAddress address() {
    return address;
  }

  public Response ask(Request request) {
    return ask(seal(request));
  }

  public Response ask(Sealed sealed) {
    List<Datagram> replies = rig.inject(sealed.datagram());
    assertThat(replies).hasSize(1);
    return sealed.open(replies.get(0));
  }

  public Sealed seal(Request inner) {
    DatagramWriter plaintext = new DatagramWriter();
    plaintext.writeByte((byte) inner.getRawCode());
    DataSerializer.serializeOptionsAndPayload(plaintext, inner.getOptions(), inner.getPayload());
    return seal(inner, plaintext.toByteArray());
  }

  /** Protects any bytes, under the token and Observe option of a request. */
  public Sealed seal(Request inner, byte[] plaintext) {
    long number = nextNumber++;
    MasterKey master =
        new MasterKey(
            credentials.cipher(),
            credentials.masterSecret(),
            credentials.masterSalt(),
            credentials.idContext());
    SecurityContext context =
        SecurityContext.durable(
            () -> master,
            credentials.senderId(),
            credentials.recipientId(),
            SequenceNumbers.durable(count -> number),
            KEYS);
    byte[] buffer = Arrays.copyOf(plaintext, plaintext.length + credentials.cipher().tagBytes());
    Binding binding = context.protectRequest(buffer);
    Request outer = new Request(inner.isObserve() ? Code.FETCH : Code.POST, inner.getType());
    if (inner.isObserve()) {
      outer.setObserve();
    }
    outer.setPayload(buffer).setMID(nextMid++);
    outer.setToken(inner.getToken() == null ? new byte[] {(byte) nextMid} : inner.getTokenBytes());
    outer.getOptions().setOscore(context.optionOf(binding));
    return new Sealed(Datagram.of(address, rig.serverAddress(), outer), context, binding);
  }
}
