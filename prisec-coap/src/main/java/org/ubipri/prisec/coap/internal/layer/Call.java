package org.ubipri.prisec.coap.internal.layer;

import java.time.Duration;
import java.util.random.RandomGenerator;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Token;
import org.eclipse.californium.core.network.Exchange;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.recovery.Recovery;
import org.ubipri.prisec.coap.internal.recovery.Step;
import org.ubipri.prisec.coap.internal.session.Session;

/**
 * One request of the application's, through all its blocks, tries and notifications. It ties
 * Californium's messages and exchanges to the {@link Recovery} that decides what becomes of them.
 */
public final class Call extends MessageObserverAdapter {
  /** Random and this long, a tag is never reused, under any grant (RFC 9175, section 3.5.1). */
  private static final int REQUEST_TAG_BYTES = 8;

  private final Request request;
  private final Recovery recovery;
  private volatile @Nullable Session fixedSession;
  private volatile @Nullable Exchange exchange;
  private volatile @Nullable Attempt registration;
  private volatile @Nullable Attempt notified;
  private byte @Nullable [] requestTag;
  private volatile @Nullable ResponseCode lastUnprotected;
  private volatile @Nullable Session outdated;
  private volatile Duration patience = Recovery.USUAL_PATIENCE;

  private Call(Request request) {
    super(true);
    this.request = request;
    this.recovery = new Recovery(Requests.isSafe(request));
  }

  /** The call that a request belongs to; a new one if it is the application's own. */
  public static Call of(Request request) {
    Call call = request.getMessageObserver(Call.class);
    if (call == null) {
      call = new Call(request);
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
  Step.Part partOf(Request message) {
    if (Requests.continuesResponse(message)) {
      return Step.Part.RESPONSE_BLOCK;
    }
    return Requests.precedesLastBlock(message) && isOurBlock(message)
        ? Step.Part.EARLY_BLOCK
        : Step.Part.DECISIVE;
  }

  /** Whether it is a block that the stack has cut from the application's request. */
  boolean isOurBlock(Request message) {
    return message.getOptions().hasBlock1() && !request.getOptions().hasBlock1();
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

  @Nullable ResponseCode lastUnprotected() {
    return lastUnprotected;
  }

  void fixSession(Session session) {
    fixedSession = session;
  }

  @Nullable Session fixedSession() {
    return fixedSession;
  }

  Request request() {
    return request;
  }

  /** The current round's exchange. Each notification comes in a short-lived one of its own. */
  @Nullable Exchange exchange() {
    return exchange;
  }

  void runsIn(Exchange current) {
    if (!current.isNotification()) {
      exchange = current;
    }
  }

  void record(Attempt attempt) {
    attempt.sent().addMessageObserver(attempt);
    if (attempt.sent().isObserve()) {
      registration = attempt;
    }
  }

  /** The attempt that a response with this token claims to answer. */
  @Nullable Attempt attemptFor(Exchange current, Token token) {
    Request latest = current.getCurrentRequest();
    if (!latest.isObserve() && token.equals(latest.getToken())) {
      return Attempt.on(latest);
    }
    Attempt observing = registration;
    return observing != null && token.equals(observing.sent().getToken()) ? observing : null;
  }

  void recordNotification(Attempt attempt) {
    notified = attempt;
  }

  /** The registration that last brought a notification, or null if none ever has. */
  @Nullable Attempt notified() {
    return notified;
  }

  /** Drops what still arrives for the last registration. */
  void stopListening() {
    Attempt observing = registration;
    if (observing != null) {
      observing.end();
    }
  }

  synchronized void prepareRound(@Nullable Session turnedDown, Duration withGrantRequests) {
    requestTag = null;
    outdated = turnedDown;
    patience = withGrantRequests;
  }

  /** The session that this round must not use. */
  @Nullable Session outdated() {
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
