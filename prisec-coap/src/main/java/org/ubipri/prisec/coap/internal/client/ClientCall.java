package org.ubipri.prisec.coap.internal.client;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.Token;
import org.eclipse.californium.core.network.Exchange;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.bounds.BlockTransfer;
import org.ubipri.prisec.coap.internal.recovery.Action;
import org.ubipri.prisec.coap.internal.recovery.Recovery;
import org.ubipri.prisec.coap.internal.recovery.RecoveryStep;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.wire.Requests;

/**
 * One request of the application's, through all its blocks, tries and notifications. It ties
 * Californium's messages and exchanges to the {@link Recovery} that decides what becomes of them.
 */
public final class ClientCall extends MessageObserverAdapter {
  /** Random and this long, a tag is never reused, under any grant (RFC 9175, section 3.5.1). */
  private static final int REQUEST_TAG_BYTES = 8;

  private final Request request;
  private final Recovery recovery;
  private volatile @Nullable OscoreSession fixedSession;
  private volatile @Nullable Exchange exchange;
  private volatile @Nullable SentRequest registration;
  private volatile @Nullable SentRequest notified;
  private byte @Nullable [] requestTag;
  private byte @Nullable [] version;
  private volatile @Nullable ResponseCode lastUnprotected;
  private volatile @Nullable OscoreSession outdated;
  private volatile Duration patience = Recovery.USUAL_PATIENCE;

  private ClientCall(Request request) {
    super(true);
    this.request = request;
    this.recovery = new Recovery(Requests.isSafe(request));
  }

  /** The call that a request belongs to; a new one if it is the application's own. */
  public static ClientCall of(Request request) {
    ClientCall call = request.getMessageObserver(ClientCall.class);
    if (call == null) {
      call = new ClientCall(request);
      request.addMessageObserver(call);
    }
    return call;
  }

  public void markRepeatable() {
    recovery.allowRepeats();
  }

  Recovery recovery() {
    return recovery;
  }

  /** A block that the application cut itself is a request of its own, which may have an effect. */
  RecoveryStep.Part partOf(Request message) {
    if (Requests.continuesResponse(message)) {
      return RecoveryStep.Part.RESPONSE_BLOCK;
    }
    return Requests.precedesLastBlock(message) && isOurBlock(message)
        ? RecoveryStep.Part.EARLY_BLOCK
        : RecoveryStep.Part.DECISIVE;
  }

  /** Whether it is a block that the stack has cut from the application's request. */
  boolean isOurBlock(Request message) {
    return message.getOptions().hasBlock1() && !request.getOptions().hasBlock1();
  }

  /** Takes note of a GET's blocks, and returns whether this one has another ETag than the first. */
  synchronized boolean isOfAnotherVersion(Response response) {
    BlockOption block = response.getOptions().getBlock2();
    if (block == null || request.getCode() != Code.GET || request.getOptions().hasObserve()) {
      return false;
    }
    List<byte[]> tags = response.getOptions().getETags();
    byte[] tag = tags.isEmpty() ? null : tags.get(0);
    if (block.getNum() == 0 && tag != null) {
      version = tag;
      recovery.allowResuming();
    }
    return version != null && tag != null && !Arrays.equals(version, tag);
  }

  /** Whether the application's request was cancelled or has failed. */
  boolean hasEnded() {
    return request.isCanceled()
        || request.isTimedOut()
        || request.isRejected()
        || request.getSendError() != null
        || request.getOnResponseError() != null;
  }

  void noteUnprotected(ResponseCode code) {
    lastUnprotected = code;
  }

  public @Nullable ResponseCode lastUnprotected() {
    return lastUnprotected;
  }

  public void fixSession(OscoreSession session) {
    fixedSession = session;
  }

  @Nullable OscoreSession fixedSession() {
    return fixedSession;
  }

  Request request() {
    return request;
  }

  /** Each round has an exchange, and each notification comes in a short-lived one of its own. */
  void runsIn(Exchange current, Request message) {
    if (!current.isNotification()) {
      exchange = current;
    }
    BlockTransfer transfer = BlockTransfer.of(message, current.getRequest());
    if (transfer != null) {
      message.addMessageObserver(transfer);
    }
  }

  void record(SentRequest attempt) {
    attempt.sent().addMessageObserver(attempt);
    if (attempt.sent().isObserve()) {
      registration = attempt;
    }
  }

  /** The attempt that a response with this token claims to answer. */
  @Nullable SentRequest attemptFor(Exchange current, Token token) {
    Request latest = current.getCurrentRequest();
    if (!latest.isObserve() && token.equals(latest.getToken())) {
      return SentRequest.on(latest);
    }
    SentRequest observing = registration;
    return observing != null && token.equals(observing.sent().getToken()) ? observing : null;
  }

  void recordNotification(SentRequest attempt) {
    notified = attempt;
  }

  /** The registration that last brought a notification, or null if none ever has. */
  @Nullable SentRequest notified() {
    return notified;
  }

  /** Drops the round under way, and sends a copy of the request down the whole stack. */
  void startOver(Action.StartOver action, @Nullable OscoreSession used) {
    Exchange previous = dropRound();
    synchronized (this) {
      requestTag = null;
      outdated = action.renew() ? used : null;
      patience = action.patience();
    }
    previous.execute(
        () -> {
          Request next = Requests.copyOf(request);
          if (!next.isObserve()) {
            next.setToken((byte[]) null);
          }
          next.addMessageObserver(this);
          next.addMessageObserver(CopyRelay.fromNewExchange(this));
          previous.getEndpoint().sendRequest(next);
        });
  }

  /** Drops the round under way without a word to the caller, and returns its exchange. */
  Exchange dropRound() {
    Exchange current = Objects.requireNonNull(exchange);
    SentRequest observing = registration;
    if (observing != null) {
      observing.end();
    }
    current.execute(() -> release(current));
    return current;
  }

  /**
   * Completes an exchange without telling its request. Block-wise transfer must forget it too, or
   * the next request for the resource would cancel this one's.
   */
  static void release(Exchange exchange) {
    SentRequest attempt = SentRequest.on(exchange.getCurrentRequest());
    Request message = attempt == null ? exchange.getCurrentRequest() : attempt.message();
    BlockTransfer transfer = message.getMessageObserver(BlockTransfer.class);
    if (transfer != null) {
      transfer.drop();
    }
    exchange.executeComplete();
  }

  /** The session that this round must not use. */
  @Nullable OscoreSession outdated() {
    return outdated;
  }

  Duration patience() {
    return patience;
  }

  /** The tag that ties an upload's blocks together, and the blocks of its response to it. */
  synchronized byte @Nullable [] requestTagFor(Request message, RandomGenerator random) {
    if (requestTag == null && isOurBlock(message)) {
      requestTag = new byte[REQUEST_TAG_BYTES];
      random.nextBytes(requestTag);
    }
    return requestTag;
  }

  /** Later rounds run as copies of the request, which must stop when it is cancelled. */
  @Override
  public void onCancel() {
    Exchange current = exchange;
    if (request.isCanceled() && current != null && !current.getRequest().isCanceled()) {
      current.getRequest().cancel();
    }
  }
}
