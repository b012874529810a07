package org.ubipri.prisec.coap.internal.client;

import org.eclipse.californium.core.coap.MessageObserver;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.recovery.RecoveryStep;
import org.ubipri.prisec.coap.internal.session.OscoreSession;

/**
 * One protected request as it was sent, with all that is needed to verify its responses. It is an
 * observer only so that it can be kept on its message.
 */
final class SentRequest extends MessageObserverAdapter {
  /** Below any Partial IV, and below that of a first notification that has none. */
  private static final long NOTHING_RECEIVED = -2;

  private final Request message;
  private final RecoveryStep step;
  private final Request sent;
  private final OscoreSession session;
  private final Binding binding;
  private long newestResponse = NOTHING_RECEIVED;
  private boolean ended;

  SentRequest(
      Request message, RecoveryStep step, Request sent, OscoreSession session, Binding binding) {
    super(true);
    this.message = message;
    this.step = step;
    this.sent = sent;
    this.session = session;
    this.binding = binding;
  }

  /** Blocks inherit their request's observers, so the first attempt found may be another's. */
  static @Nullable SentRequest on(Request request) {
    for (MessageObserver observer : request.getMessageObservers()) {
      if (observer instanceof SentRequest attempt && attempt.sent.equals(request)) {
        return attempt;
      }
    }
    return null;
  }

  /** The request or block that the layers above handed down. */
  Request message() {
    return message;
  }

  RecoveryStep step() {
    return step;
  }

  Request sent() {
    return sent;
  }

  OscoreSession session() {
    return session;
  }

  Binding binding() {
    return binding;
  }

  /**
   * Whether a verified response is new. A request has one response; an observation has
   * notifications with rising Partial IVs, up to one that ends it (RFC 8613, section 7.4).
   */
  synchronized boolean accept(long partialIv, boolean notification) {
    if (ended || partialIv <= newestResponse) {
      return false;
    }
    newestResponse = partialIv;
    ended = !notification;
    return true;
  }

  /** Stops accepting responses. Returns false if something else has ended the attempt first. */
  synchronized boolean end() {
    boolean wasOpen = !ended;
    ended = true;
    return wasOpen;
  }
}
