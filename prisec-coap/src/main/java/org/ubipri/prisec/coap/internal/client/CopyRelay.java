package org.ubipri.prisec.coap.internal.client;

import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;

/**
 * Passes what happens to a copy of a request on to the original. Blocks inherit their request's
 * observers, so an event can come twice and is passed on once.
 */
final class CopyRelay extends MessageObserverAdapter {
  private final Request original;
  private final boolean ownExchange;
  private final boolean tellsOfFailure;

  private CopyRelay(Request original, boolean ownExchange, boolean tellsOfFailure) {
    super(true);
    this.original = original;
    this.ownExchange = ownExchange;
    this.tellsOfFailure = tellsOfFailure;
  }

  /** For a copy in the original's exchange, which itself reports the response and a timeout. */
  static CopyRelay withinExchange(Request original) {
    return new CopyRelay(original, false, true);
  }

  static CopyRelay fromNewExchange(ClientCall call) {
    return new CopyRelay(call.request(), true, !call.recovery().outlastsItsRounds());
  }

  @Override
  public void onResponse(Response response) {
    if (ownExchange) {
      original.setResponse(response);
    }
  }

  @Override
  public void onTimeout() {
    if (ownExchange && tellsOfFailure && !original.isTimedOut()) {
      original.setTimedOut(true);
    }
  }

  @Override
  public void onCancel() {
    if (!original.isCanceled()) {
      original.cancel();
    }
  }

  @Override
  public void onReject() {
    if (tellsOfFailure && !original.isRejected()) {
      original.setRejected(true);
    }
  }

  @Override
  public void onSendError(Throwable error) {
    if (tellsOfFailure && original.getSendError() == null) {
      original.setSendError(error);
    }
  }

  @Override
  public void onResponseHandlingError(Throwable error) {
    if (original.getOnResponseError() == null) {
      original.setOnResponseError(error);
    }
  }
}
