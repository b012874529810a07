package org.ubipri.prisec.coap.internal.recovery;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.RequestId;

/** What {@link Recovery} wants done. */
public sealed interface Action {
  /**
   * Send the message itself. It names its first copy if an earlier one may have run.
   *
   * @param inDoubt whether the server may run it only where copies are dropped
   */
  record Send(@Nullable RequestId firstCopy, boolean inDoubt) implements Action {}

  /** Send a claim with this ticket or inquiry in the message's place. */
  @SuppressWarnings("ArrayRecordComponent") // Actions are never compared.
  record Ask(byte[] question) implements Action {}

  /**
   * Take another step with the same message.
   *
   * @param renew whether the last step's session is of no more use
   */
  record Retry(RecoveryStep step, boolean renew, Duration delay) implements Action {}

  /** Take this step if the last one has had no response by then. */
  record AskLater(RecoveryStep step, Duration delay) implements Action {}

  /**
   * Drop the round, and send the request again from its first block.
   *
   * @param patience a grant request that is older has gone unanswered, and is to be made anew
   */
  record StartOver(boolean renew, Duration patience) implements Action {}

  record Fail(Reason reason, String message) implements Action {}

  enum Simple implements Action {
    /** Give the caller the response or the failure. */
    PASS_ON,
    /** Do nothing. */
    WAIT,
    /** Drop the message, whose round is over. */
    DISCARD,
    /** Drop the round without a word to the caller. A later tick begins the next. */
    REST
  }
}
