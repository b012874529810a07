package org.ubipri.prisec.coap.internal.client;

import java.net.InetSocketAddress;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.EmptyMessage;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.interceptors.MessageInterceptor;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.core.network.stack.ReliabilityLayerParameters;
import org.eclipse.californium.elements.config.Configuration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.session.GrantHolder;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.wire.Decoding;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.Replies;

/**
 * Verifies responses. It lies below reliability, so that a forged one is as good as lost: it stops
 * no retransmission, and the genuine one can still arrive.
 */
public final class VerifyingLayer extends AbstractLayer {
  private final MessageCodec codec;
  private final Reporter reporter;
  private final CallingLayer calling;
  private final int maxRetransmit;

  public VerifyingLayer(
      MessageCodec codec, Reporter reporter, CallingLayer calling, Configuration config) {
    this.codec = codec;
    this.reporter = reporter;
    this.calling = calling;
    this.maxRetransmit = config.get(CoapConfig.MAX_RETRANSMIT);
  }

  /** A retransmission must not carry the old network's cipher into a new one. */
  @Override
  public void sendRequest(Exchange exchange, Request request) {
    SentRequest attempt = request.isSent() ? SentRequest.on(request) : null;
    if (attempt != null && GrantHolder.isAbandoned(attempt.session())) {
      attempt.end();
      calling.interrupt(exchange, attempt, true, "The network changed before an answer came.");
    } else if (attempt == null
        || !isLastRetransmission(exchange, request)
        || !calling.replaceLastRetransmission(exchange, attempt)) {
      super.sendRequest(exchange, request);
    }
  }

  private boolean isLastRetransmission(Exchange exchange, Request request) {
    ReliabilityLayerParameters own = request.getReliabilityLayerParameters();
    return exchange.getFailedTransmissionCount()
        == (own == null ? maxRetransmit : own.getMaxRetransmit());
  }

  @Override
  public void receiveResponse(Exchange exchange, Response outer) {
    ClientCall call = ClientCall.of(exchange.getRequest());
    // Californium brings a response to a finished exchange if it knows the message id.
    SentRequest attempt =
        exchange.isComplete() ? null : call.attemptFor(exchange, outer.getToken());
    Response inner = null;
    if (attempt != null) {
      inner =
          outer.getOptions().hasOscore()
              ? verify(attempt, outer)
              : noteUnprotected(call, attempt, outer);
    }
    if (inner != null) {
      inner.setSourceContext(outer.getSourceContext());
      super.receiveResponse(exchange, inner);
    } else if (outer.isDuplicate() && outer.isConfirmable()) {
      // Not left to reliability, which would also stop retransmitting the exchange's next request.
      sendEmptyMessage(exchange, EmptyMessage.newACK(outer));
    }
  }

  /** Returns null unless the response is authentic and new. */
  private @Nullable Response verify(SentRequest attempt, Response outer) {
    if (outer.hasBlockOption()) {
      return drop(attempt, outer, Reason.OUTER_BLOCKWISE, "A proxy split the response.");
    }
    OscoreOption option = OscoreOption.parse(outer.getOptions().getOscore());
    if (option == null) {
      return drop(attempt, outer, Reason.MALFORMED, "The OSCORE option is malformed.");
    }
    byte[] plaintext;
    try {
      plaintext =
          attempt.session().context().openResponse(attempt.binding(), option, outer.getPayload());
    } catch (ProtectionException e) {
      return drop(attempt, outer, e.reason(), String.valueOf(e.getMessage()));
    }
    if (plaintext == null) {
      attempt.session().countForgery();
      return drop(attempt, outer, Reason.UNMATCHED_RESPONSE, "Forged, or for an earlier try.");
    }
    Response inner;
    try {
      inner = codec.response(outer, plaintext);
    } catch (MessageFormatException e) {
      return drop(attempt, outer, Reason.MALFORMED, "Inside the protection: " + e.getMessage());
    }
    if (inner.isNotification() && !attempt.sent().isObserve()) {
      // RFC 8613, section 4.1.3.5.2.
      return drop(attempt, outer, Reason.MALFORMED, "A notification answers a plain request.");
    }
    if (attempt.accept(option.sequenceNumber(), inner.isNotification() && inner.isSuccess())) {
      return inner;
    }
    if (!outer.isDuplicate() && outer.isNotification()) {
      drop(attempt, outer, Reason.REPLAY, "The notification is late or was replayed.");
    }
    outer.setDuplicate(true);
    return null;
  }

  /** Anyone can send an unprotected reply. Only an error's code is kept, and only as a hint. */
  private @Nullable Response noteUnprotected(ClientCall call, SentRequest attempt, Response outer) {
    ResponseCode code = outer.getCode();
    drop(attempt, outer, Reason.UNPROTECTED, "The reply " + code + " does not use OSCORE.");
    boolean established = attempt.equals(call.notified());
    if (!outer.isError() || (established && !Replies.claimsLostContext(code)) || !attempt.end()) {
      return null;
    }
    Response hint = new Replies.Unprotected(code);
    hint.setType(outer.getType()).setMID(outer.getMID()).setToken(outer.getToken());
    return hint;
  }

  private @Nullable Response drop(
      SentRequest attempt, Response outer, Reason reason, String detail) {
    reporter.refused(
        reason, attempt.session().device(), outer.getSourceContext().getPeerAddress(), detail);
    return null;
  }

  /**
   * The response that ends an observation is 2.05 outside and has no Observe option, and
   * Californium would reject it as unsolicited. The outer option means nothing else to us.
   */
  public MessageInterceptor beforeMatching(ClientObservations observations) {
    return new MessageInterceptorAdapter() {
      @Override
      public void receiveResponse(Response response) {
        String objection = Decoding.objectionTo(response);
        if (objection != null) {
          // Anyone could have added it, so the response is as good as lost.
          response.cancel();
          InetSocketAddress source = response.getSourceContext().getPeerAddress();
          reporter.refused(Reason.UNSUPPORTED_OPTION, null, source, objection);
        } else if (response.getOptions().hasOscore() && observations.has(response.getToken())) {
          response.getOptions().setObserve(0);
        }
      }
    };
  }
}
