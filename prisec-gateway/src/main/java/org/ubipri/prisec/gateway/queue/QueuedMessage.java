package org.ubipri.prisec.gateway.queue;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.TransportSuite;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.requests.Sender;
import org.ubipri.prisec.internal.cbor.CborException;
import org.ubipri.prisec.internal.cbor.CborReader;
import org.ubipri.prisec.internal.cbor.CborWriter;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;

/** All that is kept of a request, so that it can be sent later as it would have been at once. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record QueuedMessage(
    Sender sender, Code method, List<String> path, List<String> query, int format, byte[] payload) {

  static QueuedMessage of(Request request, Sender sender) {
    OptionSet options = request.getOptions();
    return new QueuedMessage(
        sender,
        request.getCode(),
        options.getUriPath(),
        options.getUriQuery(),
        options.getContentFormat(),
        request.getPayload());
  }

  Request toRequest() {
    Request request = new Request(method);
    OptionSet options = request.getOptions();
    path.forEach(options::addUriPath);
    query.forEach(options::addUriQuery);
    if (format != MediaTypeRegistry.UNDEFINED) {
      options.setContentFormat(format);
    }
    request.setPayload(payload);
    return request;
  }

  /** Without the device, which the row names. */
  byte[] encode() {
    Peer peer = sender.peer();
    CborWriter out = new CborWriter();
    out.text(peer.access().level().name()).text(peer.access().environment().name());
    TransportSuite suite = peer.suite();
    if (suite != null) {
      out.text(suite.name()).integer(suite.secretBits()).integer(suite.tagBytes());
      out.integer(suite.forwardSecret() ? 1 : 0);
    } else if (peer.forwardSecret()) {
      out.bool(true);
    }
    out.integer(peer.cipher().coseId()).text(Objects.toString(sender.owner(), ""));
    out.text(Objects.toString(sender.idempotencyKey(), ""));
    out.integer(sender.receivedAt().toEpochMilli()).integer(method.value);
    for (List<String> texts : List.of(path, query)) {
      out.array(texts.size());
      texts.forEach(out::text);
    }
    return out.integer(format).bytes(payload).toBytes();
  }

  /** Only for what {@link #encode} has made, and a seal has vouched for since. */
  static QueuedMessage decode(String device, byte[] encoded) {
    CborReader in = new CborReader(encoded);
    try {
      AccessContext access =
          AccessContext.of(AccessLevel.valueOf(in.text()), Environment.valueOf(in.text()));
      Peer peer = in.nextIsText() ? overDtls(device, access, in) : overOscore(device, access, in);
      Sender sender =
          new Sender(peer, optional(in), optional(in), Instant.ofEpochMilli(in.integer()));
      return new QueuedMessage(
          sender,
          Code.valueOf((int) in.integer()),
          texts(in),
          texts(in),
          (int) in.integer(),
          in.bytes());
    } catch (CborException e) {
      throw new UnavailableException("The message is of a form that this PRISEC does not know.", e);
    }
  }

  private static Peer overOscore(String device, AccessContext access, CborReader in)
      throws CborException {
    boolean forwardSecret = in.nextIsSimple() && in.bool();
    return new Peer(device, access, cipher(in), null, forwardSecret);
  }

  private static Peer overDtls(String device, AccessContext access, CborReader in)
      throws CborException {
    String name = in.text();
    int secretBits = (int) in.integer();
    int tagBytes = (int) in.integer();
    boolean forwardSecret = in.integer() == 1;
    Cipher cipher = cipher(in);
    return new Peer(
        device,
        access,
        cipher,
        new TransportSuite(name, cipher, secretBits, tagBytes, forwardSecret),
        forwardSecret);
  }

  private static Cipher cipher(CborReader in) throws CborException {
    return Cipher.byCoseId(in.integer()).orElseThrow();
  }

  private static @Nullable String optional(CborReader in) throws CborException {
    String text = in.text();
    return text.isEmpty() ? null : text;
  }

  private static List<String> texts(CborReader in) throws CborException {
    List<String> texts = new ArrayList<>();
    for (int left = in.array(); left > 0; left--) {
      texts.add(in.text());
    }
    return texts;
  }

  /** Its path and query may hold readings. */
  @Override
  public String toString() {
    return method.name();
  }
}
