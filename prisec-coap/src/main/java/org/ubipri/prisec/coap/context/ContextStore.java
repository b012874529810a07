package org.ubipri.prisec.coap.context;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;

/**
 * Where a server keeps its devices' base contexts. {@link FileContextStore} suits one process;
 * implement this to use a database.
 *
 * <p>The server looks a device up for every message, which is how removal and rotation take effect
 * at once. Look-ups must therefore come from memory. All methods are called from many threads; one
 * that throws makes the server refuse the message.
 */
public interface ContextStore {

  /** The device's current enrolment. */
  Optional<Enrolment> find(String device);

  /**
   * The enrolment that a request names. Anyone can send any id, so a miss must be cheap.
   *
   * @param idContext null if the request carries none, which it need not (RFC 8613, section 5.1)
   */
  Optional<Enrolment> findBySenderId(byte[] senderId, byte @Nullable [] idContext);

  /**
   * For a store that keeps only some devices in memory: starts to fetch one that {@link
   * #findBySenderId} did not find. The request waits for it, and no thread does. Anyone can send
   * any id, so nearly all unknown ones must be told from memory, as must all of four bytes.
   *
   * @return empty if there is no such device
   */
  default Optional<CompletionStage<?>> fetch(byte[] senderId, byte @Nullable [] idContext) {
    return Optional.empty();
  }

  /**
   * The server has begun to hold state for a device, which must stay in memory until it is
   * released. It holds only as many as fit its share of the heap. This may not wait or fail.
   */
  default Retention retain(Enrolment enrolment) {
    return () -> enrolment.equals(find(enrolment.device()).orElse(null));
  }

  /** A device that the server holds. A store's own can answer without a look-up. */
  @FunctionalInterface
  interface Retention {
    /** Whether the device still has that enrolment. It is asked for every message. */
    boolean isCurrent();

    /**
     * Whether the device cannot answer Echo, so that {@link ContextStore#claimUnchallenged} must
     * stand in. It is asked for every request. Nothing then proves a request recent or its address
     * true, so notifications should be confirmable.
     */
    default boolean skipsChallenge() {
      return false;
    }

    default void release() {}
  }

  /**
   * Sets aside {@code count} of the server's sequence numbers, and returns the first. <b>No number
   * may ever be returned twice for the same secret</b>, so the reservation must be on stable
   * storage before this returns. Reserve from the {@link SequenceClock} upwards, and that holds
   * after a restored backup too.
   *
   * @throws ProtectionException with {@link Reason#OWNERSHIP_LOST} if another process has taken the
   *     context over. The server then forgets the device's grants and replay window.
   */
  long reserve(Enrolment enrolment, int count);

  /**
   * What the server adds to each reserved number before it sends it. A secret that another server
   * has used can so start above that server's numbers, while the stored counter follows the clock.
   * It may never fall for the same secret.
   */
  default long sequenceOffset(Enrolment enrolment) {
    return 0;
  }

  /**
   * For a store that reserves in the background: whether {@link #reserve} would return or throw at
   * once. If not, the store should set about it. The server asks again shortly, and meanwhile the
   * device's messages wait, and no thread does.
   */
  default boolean isReadyToReserve(Enrolment enrolment, int count) {
    return true;
  }

  /**
   * For a store that several servers share: whether no other server has accepted this request under
   * the base context. <b>For one secret and number, only one server may ever get true</b>, so the
   * claim must be on stable storage first. The request waits for the answer, and no thread does.
   *
   * <p>It is asked only once the tag has verified, and the server's own replay window has passed
   * the number. Requests under a grant are not claimed, since only one server has its keys.
   */
  default CompletionStage<Boolean> claim(Enrolment enrolment, long sequenceNumber) {
    return CompletableFuture.completedFuture(true);
  }

  /**
   * The form that the server calls. A store for one server overrides this in place of the other,
   * and need record only requests that can have an effect: a client's retransmission would
   * otherwise be challenged after a restart, and run again.
   *
   * @param hasEffect false for GET and FETCH, for grant requests, and for all of a transfer's
   *     blocks but the one that makes it run
   */
  default CompletionStage<Boolean> claim(
      Enrolment enrolment, long sequenceNumber, boolean hasEffect) {
    return claim(enrolment, sequenceNumber);
  }

  /**
   * Like {@link #claim}, for each request of a device that {@linkplain Retention#skipsChallenge is
   * not challenged}. <b>The record must last as long as the secret</b>, since nothing else keeps a
   * recorded request from running again. By default every such request is refused.
   *
   * @param mustBeHighest the server has no replay window yet, so refuse the number unless it is
   *     above all that were ever claimed, by this process too
   */
  default CompletionStage<Boolean> claimUnchallenged(
      Enrolment enrolment, long sequenceNumber, boolean mustBeHighest) {
    return CompletableFuture.completedFuture(false);
  }

  /**
   * Where servers record when they ran. Without it, the outcome of a device's first unsafe request
   * after a restart is unknown.
   */
  default Optional<TenureStore> tenures() {
    return Optional.empty();
  }
}
