package org.ubipri.prisec.coap.context;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/**
 * Lets one server prove that another did not run a request, so that its device may send it again. A
 * <i>tenure</i> is the time in which one server process holds its grants.
 *
 * <p>A server promises how long at most its tenure will go on, and extends the promise every
 * second. No method may block. Each stage completes only once its change is on stable storage, and
 * changes to one tenure take effect in the order of the calls.
 */
public interface TenureStore {

  /**
   * Records a tenure that may last for {@code term} from a moment no earlier than this call.
   *
   * @param tenure a random id; the stage fails if the store has it already
   */
  CompletionStage<Void> begin(int tenure, Duration term);

  /** Renews the promise, even if it has run out. False if the tenure has ended, or is not known. */
  CompletionStage<Boolean> extend(int tenure, Duration term);

  /**
   * Ends a tenure now, at a clean stop. A second call replaces the handover.
   *
   * @param handover which requests ran, in some 40 bytes for each grant; it has no keys or payloads
   */
  CompletionStage<Void> end(int tenure, byte[] handover);

  /**
   * How a tenure ended, or empty if it may still go on. If its promise has run out, this ends it,
   * so that <b>{@link #extend} can never succeed afterwards</b>. Any device can name any tenure, so
   * a miss must be cheap, and must store nothing.
   */
  CompletionStage<Optional<Ended>> endOf(int tenure);

  /**
   * The end of a tenure.
   *
   * @param ago <b>at least</b> so much time has passed since its last promise ran out, or it
   *     stopped
   * @param handover empty unless it stopped cleanly and the store still has that
   */
  @SuppressWarnings("ArrayRecordComponent") // It is only passed on, and never compared.
  record Ended(Duration ago, byte[] handover) {}
}
