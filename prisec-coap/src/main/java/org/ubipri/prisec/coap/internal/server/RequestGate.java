package org.ubipri.prisec.coap.internal.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.KeyMID;
import org.eclipse.californium.core.network.MessageExchangeStore;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.RawData;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.bounds.FetchQueue;
import org.ubipri.prisec.coap.internal.bounds.Perishable;
import org.ubipri.prisec.coap.internal.bounds.RecentExchanges;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.wire.Decoding;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.coap.internal.wire.Requests;

/**
 * Checks each request's replay window and tag before Californium's deduplicator sees it. A forged
 * datagram therefore leaves no exchange behind, cannot shadow the genuine one that has its message
 * id, and cannot draw a cached reply out of the server.
 */
public final class RequestGate extends MessageInterceptorAdapter {
  /** The most that an unauthenticated datagram gets back (RFC 9175, section 2.4). */
  private static final int AMPLIFICATION = 3;

  /** The header, Max-Age and the payload marker of a refusal. */
  private static final int REFUSAL_OVERHEAD = 7;

  private final UdpDataSerializer plainSerializer = new UdpDataSerializer();
  private final ServingRules rules;
  private final Reporter reporter;
  private final Connector connector;
  private final FetchQueue fetches;
  private final MessageExchangeStore exchanges;
  private final RecentExchanges recent;
  private final int maxRepeats;

  public RequestGate(
      ServingRules rules,
      Reporter reporter,
      Connector connector,
      FetchQueue fetches,
      MessageExchangeStore exchanges,
      RecentExchanges recent,
      int maxRepeats) {
    this.rules = rules;
    this.reporter = reporter;
    this.connector = connector;
    this.fetches = fetches;
    this.exchanges = exchanges;
    this.recent = recent;
    this.maxRepeats = maxRepeats;
  }

  @Override
  public void receiveRequest(Request request) {
    OptionSet options = request.getOptions();
    String objection = Decoding.objectionTo(request);
    if (request.isMulticast()) {
      refuse(request, Reason.MULTICAST, null, "OSCORE does not protect multicast.");
    } else if (!options.hasOscore()) {
      refuse(request, Reason.UNPROTECTED, null, "The request does not use OSCORE.");
    } else if (objection != null) {
      refuse(request, Reason.UNSUPPORTED_OPTION, null, objection);
    } else if (options.hasBlock1() || options.hasBlock2()) {
      refuse(request, Reason.OUTER_BLOCKWISE, null, "Use block-wise transfer inside OSCORE.");
    } else if (Requests.hasTooManyOptions(request, request.getMessageSize())) {
      refuse(request, Reason.MALFORMED, null, "It has over " + Requests.MAX_OPTIONS + " options.");
    } else {
      OscoreOption option = OscoreOption.parse(options.getOscore());
      byte[] kid = option == null ? null : option.kid();
      if (option == null
          || kid == null
          || option.sequenceNumber() == OscoreOption.NO_PARTIAL_IV
          || request.getPayloadSize() == 0) {
        refuse(request, Reason.MALFORMED, null, "The OSCORE option or the payload is malformed.");
      } else {
        find(request, option, kid);
      }
    }
  }

  private void find(Request request, OscoreOption option, byte[] kid) {
    List<OscoreSession> sessions;
    Optional<CompletionStage<?>> fetch;
    try {
      sessions = rules.sessionsFor(option);
      fetch = sessions.isEmpty() ? rules.fetch(option) : Optional.empty();
    } catch (ProtectionException e) {
      refuse(request, e.reason(), null, String.valueOf(e.getMessage()));
      return;
    }
    if (fetch.isPresent()) {
      await(request, fetch.get());
    } else if (sessions.isEmpty()) {
      String id = HexFormat.of().formatHex(kid, 0, Math.min(kid.length, Long.BYTES));
      refuse(request, Reason.UNKNOWN_CONTEXT, null, "No context has sender id '" + id + "'.");
    } else {
      try {
        verify(request, option.sequenceNumber(), sessions);
      } catch (ProtectionException e) {
        refuse(request, e.reason(), sessions.get(0).device(), String.valueOf(e.getMessage()));
      }
    }
  }

  private void await(Request request, CompletionStage<?> fetch) {
    if (FetchQueue.hasWaited(request)) {
      refuse(request, Reason.NO_ROOM, null, "The store did not keep the device that it fetched.");
      return;
    }
    request.cancel();
    fetches.hold(
        request,
        fetch,
        failure -> {
          Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
          String why = Objects.requireNonNullElse(cause, failure).getMessage();
          refuse(request, Reason.STORE_FAILED, null, "The device could not be fetched: " + why);
        });
  }

  private void verify(Request request, long number, List<OscoreSession> sessions) {
    InetSocketAddress source = request.getSourceContext().getPeerAddress();
    OscoreSession tried = null;
    for (OscoreSession session : sessions) {
      boolean fresh = session.context().window().isFresh(number);
      RequestCopies original = fresh ? null : originalOf(request, session, number);
      if (!fresh && original == null) {
        continue;
      }
      Binding binding = session.context().bind(number);
      byte[] plaintext = session.context().openRequest(binding, request.getPayload());
      if (plaintext == null) {
        tried = tried == null ? session : tried;
      } else if (original == null || original.countRepeat() <= maxRepeats) {
        if (original == null || !repeatReply(request, original)) {
          request.setSourceContext(new Arrival(source, session, binding, plaintext));
        }
        return;
      }
    }
    if (tried == null) {
      String detail = "Sequence number " + number + " was seen before, or is too old.";
      refuse(request, Reason.REPLAY, sessions.get(0).device(), detail);
    } else {
      tried.countForgery();
      refuse(request, Reason.BAD_TAG, tried.device(), "Wrong key or cipher, or a forgery.");
    }
  }

  /**
   * A retransmission fails the replay check, yet is owed the same reply. It is told from a replay
   * by its address and message id, and only as often as a client may retransmit. Once the reply has
   * lapsed, it counts as a replay, so that its client asks anew.
   */
  private @Nullable RequestCopies originalOf(Request request, OscoreSession session, long number) {
    // In this order, since an exchange turns into its reply and never back.
    Exchange earlier = exchanges.find(keyOf(request));
    RecentExchanges.SentReply reply = recent.replyTo(keyOf(request));
    if (reply != null
        ? reply.hasLapsed()
        : earlier != null && Perishable.hasLapsed(earlier.getCurrentResponse())) {
      return null;
    }
    Object known =
        reply != null
            ? reply.request()
            : earlier != null
                    && earlier.getCurrentRequest().getSourceContext() instanceof Arrival arrival
                ? arrival.request()
                : null;
    return known instanceof RequestCopies copies && copies.areOf(session, number) ? copies : null;
  }

  /** Returns false if the whole exchange is still there, which Californium then deals with. */
  private boolean repeatReply(Request request, RequestCopies original) {
    RecentExchanges.SentReply reply = recent.replyTo(keyOf(request));
    if (reply == null || !reply.request().equals(original)) {
      return false;
    }
    request.cancel();
    connector.send(RawData.outbound(reply.datagram(), request.getSourceContext(), null, false));
    return true;
  }

  private static KeyMID keyOf(Request request) {
    return new KeyMID(request.getMID(), request.getSourceContext().getPeerAddress());
  }

  private void refuse(Request request, Reason reason, @Nullable String device, String detail) {
    request.cancel();
    reporter.refused(reason, device, request.getSourceContext().getPeerAddress(), detail);
    if (reason == Reason.MULTICAST) {
      // RFC 7252, section 8.2: every member of a group would answer.
      return;
    }
    if (rules.throttle().answersUnverified(request.getSourceContext().getPeerAddress())) {
      Response response = refusalFor(reason);
      response.getOptions().setMaxAge(0);
      int size = REFUSAL_OVERHEAD + request.getToken().length() + response.getPayloadSize();
      if (size > AMPLIFICATION * request.getMessageSize()) {
        response.setPayload("");
      }
      answer(request, response);
    } else if (startsRecovery(request, reason)) {
      answer(request, error(ResponseCode.UNAUTHORIZED, ""));
    }
  }

  /**
   * A device learns only from this refusal that it needs a new grant, and others at its address can
   * spend the throttle's budget. A bare header is smaller than the request, so reflects nothing.
   */
  private static boolean startsRecovery(Request request, Reason reason) {
    if (reason != Reason.UNKNOWN_CONTEXT && reason != Reason.REPLAY) {
      return false;
    }
    OscoreOption option = OscoreOption.parse(request.getOptions().getOscore());
    byte[] kid = option == null ? null : option.kid();
    return kid != null && kid.length == Answer.SENDER_ID_BYTES;
  }

  private void answer(Request request, Response response) {
    connector.send(plainSerializer.serializeResponse(Replies.atOnceTo(request, response)));
  }

  /** The codes and words of RFC 8613, sections 7.4 and 8.2. */
  private static Response refusalFor(Reason reason) {
    return switch (reason) {
      case UNPROTECTED, NO_BACKEND -> error(ResponseCode.UNAUTHORIZED, "");
      case MALFORMED -> error(ResponseCode.BAD_OPTION, "Failed to decode COSE");
      case UNSUPPORTED_OPTION -> error(ResponseCode.BAD_OPTION, "Unknown critical option");
      case OUTER_BLOCKWISE -> error(ResponseCode.BAD_OPTION, "Outer block-wise not supported");
      case UNKNOWN_CONTEXT -> error(ResponseCode.UNAUTHORIZED, "Security context not found");
      case REPLAY -> error(ResponseCode.UNAUTHORIZED, "Replay detected");
      case BAD_TAG -> error(ResponseCode.BAD_REQUEST, "Decryption failed");
      default -> error(ResponseCode.SERVICE_UNAVAILABLE, "");
    };
  }

  private static Response error(ResponseCode code, String diagnostic) {
    Response response = new Response(code, true);
    response.setPayload(diagnostic.getBytes(US_ASCII));
    return response;
  }
}
