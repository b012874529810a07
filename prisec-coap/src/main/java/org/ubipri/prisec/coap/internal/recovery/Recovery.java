package org.ubipri.prisec.coap.internal.recovery;

import static org.ubipri.prisec.coap.internal.recovery.Action.Simple.DISCARD;
import static org.ubipri.prisec.coap.internal.recovery.Action.Simple.PASS_ON;
import static org.ubipri.prisec.coap.internal.recovery.Action.Simple.REST;
import static org.ubipri.prisec.coap.internal.recovery.Action.Simple.WAIT;

import java.time.Duration;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Inquiry;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.coap.internal.recovery.RecoveryStep.Part;
import org.ubipri.prisec.coap.internal.recovery.RecoveryStep.Purpose;
import org.ubipri.prisec.coap.internal.session.ClockReading;

/**
 * All that one request does when it meets a challenge, a signal, a restart or an outage. It takes
 * events and returns actions, and does no I/O: times, in nanoseconds, and randomness are passed in.
 *
 * <p>A <i>round</i> is one start from the request's first block. A protected refusal proves that a
 * message did not run, so that message is tried again within its round. An unprotected error proves
 * nothing, so an unsafe request gets another round only once the server has said that it never ran,
 * if the caller allows it to run twice, or as a copy that the server runs only where copies are
 * dropped. An observation that has had a notification gets round after round for as long as it is
 * wanted.
 */
public final class Recovery {
  /** So old, a grant request has had its last retransmission, or is about to. */
  public static final Duration USUAL_PATIENCE = Duration.ofSeconds(30);

  private static final int MAX_TRIES = 8;
  private static final int MAX_CHALLENGES = 2;

  /** Rounds that unprotected errors alone may begin, since anyone can send those. */
  private static final int MAX_FRUITLESS_ROUNDS = 3;

  /** A response that is this late may have gone to an address that the device has left. */
  private static final Duration LATE_RESPONSE = Duration.ofSeconds(15);

  /** The server keeps an outcome for 247 seconds, and the last inquiry needs time to get there. */
  private static final long LAST_INQUIRY = Duration.ofSeconds(200).toNanos();

  private final boolean safe;
  private boolean repeatable;
  private boolean resumable;
  private boolean ended;
  private int round;
  private int fruitlessRounds;
  private boolean earlierCopyMayHaveRun;
  private @Nullable RequestId firstCopy;

  /** Null unless this is an observation that has had a notification. */
  private @Nullable ObservationTimer timer;

  private boolean nextRoundRenews;

  /** A safe request does no harm by running twice. */
  public Recovery(boolean safe) {
    this.safe = safe;
  }

  public synchronized void allowRepeats() {
    repeatable = true;
  }

  /** The response has an ETag, so a later block may be asked of a peer that must make it anew. */
  public synchronized void allowResuming() {
    resumable = true;
  }

  /** A later block belongs to another version of the resource. */
  public synchronized Action changedMidway(RecoveryStep step, long now) {
    if (isOver(step)) {
      return DISCARD;
    }
    if (timer != null) {
      return PASS_ON;
    }
    return fruitlessRounds < MAX_FRUITLESS_ROUNDS
        ? startOver(false, now)
        : new Action.Fail(Reason.TRANSFER_LOST, "The resource keeps changing between its blocks.");
  }

  /** The layers above have handed down a message. */
  public synchronized RecoveryStep begin(Part part) {
    return new RecoveryStep(round, part, Purpose.MESSAGE, 0, 0, null, null, null);
  }

  /**
   * There is a session for the step.
   *
   * @param namedAt when it arrived, if it is a grant with a name
   */
  public synchronized Action granted(RecoveryStep step, @Nullable ClockReading namedAt, long now) {
    if (isOver(step)) {
      return DISCARD;
    }
    progressed(now);
    if (step.purpose() == Purpose.CLAIM) {
      return new Action.Ask(Objects.requireNonNull(step.ticket()));
    }
    if (step.purpose() == Purpose.MESSAGE) {
      // A server that gives no names may ignore the option, critical though it is.
      return namedAt == null && isCopyInDoubt()
          ? unknown("The server does not answer inquiries.")
          : new Action.Send(namedAt == null ? null : firstCopy, isCopyInDoubt());
    }
    if (namedAt == null) {
      return inDoubt(step, "The server does not answer inquiries.", now);
    }
    RecoveryStep.Sent sent = Objects.requireNonNull(step.original());
    // A server that has lost its storage still runs requests with an Echo.
    Duration age = sent.hadEcho() ? null : sent.at().until(namedAt);
    return new Action.Ask(new Inquiry(Objects.requireNonNull(sent.id()), age).encode());
  }

  /**
   * There is no session for the step.
   *
   * @param retryAfter null if asking again is of no use
   */
  public synchronized Action noGrant(
      RecoveryStep step, @Nullable Duration retryAfter, String cause, long now) {
    if (isOver(step)) {
      return DISCARD;
    }
    if (retryAfter != null && timer != null) {
      return rest(timer, retryAfter, now);
    }
    if (retryAfter != null
        && step.purpose() != Purpose.MESSAGE
        && mayAskAt(step, now + retryAfter.toNanos())) {
      return new Action.Retry(step, false, retryAfter);
    }
    return Objects.requireNonNullElse(failureIfItMayHaveRun(step, cause), PASS_ON);
  }

  /** An empty acknowledgement has stopped the retransmissions. */
  public synchronized Action acknowledged(RecoveryStep step, long now) {
    if (timer != null && !isOver(step)) {
      timer.acknowledged(now);
    }
    return canInquire(step) && mayAskAt(step, now + LATE_RESPONSE.toNanos())
        ? new Action.AskLater(step.inquiring(), LATE_RESPONSE)
        : WAIT;
  }

  /**
   * The last retransmission is due. A timeout would leave the request in doubt, while an inquiry in
   * its place has retransmissions of its own, with which to outlast a restart.
   */
  public synchronized Action unanswered(RecoveryStep step, long now) {
    if (isOver(step) || step.purpose() != Purpose.MESSAGE || step.id() == null) {
      return WAIT;
    }
    if (step.part() == Part.EARLY_BLOCK && fruitlessRounds == 0) {
      return startOver(false, now);
    }
    return canInquire(step) ? retry(step.inquiring(), false) : WAIT;
  }

  /** The peer does not hold an upload's earlier blocks, as after a long pause. */
  public synchronized Action uploadLost(RecoveryStep step, long now) {
    if (isOver(step)) {
      return DISCARD;
    }
    // Only our own server is known to have run nothing then.
    return step.id() != null && fruitlessRounds < MAX_FRUITLESS_ROUNDS
        ? startOver(false, now)
        : PASS_ON;
  }

  public synchronized Action challenged(RecoveryStep step, byte[] echo) {
    if (hasRun(step)) {
      // The peer has restarted, and would take the request for a block as one to run.
      return lost("");
    }
    return step.challenges() == MAX_CHALLENGES ? PASS_ON : retry(step.answering(echo), false);
  }

  /** A signal answers the step. */
  public synchronized Action signalled(RecoveryStep step, Signal signal, long now) {
    if (isOver(step)) {
      return DISCARD;
    }
    boolean inquired = step.purpose() == Purpose.INQUIRY;
    return switch (signal.kind()) {
      case BLOCKED, FLOOR -> PASS_ON;
      case RENEW -> retry(step.again(), true);
      case HELD -> retry(step.claiming(Objects.requireNonNull(signal.ticket())), true);
      case NOT_RUN -> inquired ? notRun(now) : PASS_ON;
      case UNKNOWN ->
          inquired || isCopyInDoubt() ? inDoubt(step, "The server cannot tell.", now) : PASS_ON;
      case COPY_WANTED -> {
        if (!inquired) {
          yield PASS_ON;
        }
        yield fruitlessRounds < MAX_TRIES ? repeat(step, now) : unknown("The server cannot tell.");
      }
      case LOST -> {
        if (step.part() == Part.EARLY_BLOCK) {
          yield notRun(now);
        }
        yield inquired && mayRepeat() ? repeat(step, now) : lost("");
      }
    };
  }

  /** A protected 4.29 or 5.03 answers the step. */
  public synchronized Action turnedAway(RecoveryStep step, Duration retryAfter, long now) {
    if (isOver(step)) {
      return DISCARD;
    }
    return timer == null ? PASS_ON : rest(timer, retryAfter, now);
  }

  /** A protected error answers the step, at which block-wise transfer would upload again. */
  public synchronized Action askedToUploadAgain(RecoveryStep step) {
    return hasRun(step) && step.purpose() == Purpose.MESSAGE ? lost("") : PASS_ON;
  }

  /**
   * The step will get no protected response: an unprotected error came, or the device has moved.
   *
   * @param sessionLost whether a new grant may help
   */
  public synchronized Action interrupted(
      RecoveryStep step, boolean sessionLost, String cause, long now) {
    if (isOver(step)) {
      return DISCARD;
    }
    if (step.purpose() != Purpose.MESSAGE) {
      RecoveryStep next = step.again();
      return sessionLost || next.tries() >= MAX_TRIES
          ? retry(next, false)
          : new Action.Retry(next, false, Duration.ofSeconds(next.tries()));
    }
    if (canInquire(step)) {
      return retry(step.inquiring(), false);
    }
    if (hasRun(step)) {
      return lost(" " + cause);
    }
    if (!sessionLost && timer != null) {
      return rest(timer, Duration.ZERO, now);
    }
    if (resumable
        && sessionLost
        && timer == null
        && step.part() == Part.RESPONSE_BLOCK
        && step.tries() < MAX_FRUITLESS_ROUNDS) {
      return retry(step.again(), false);
    }
    boolean harmless = safe || (step.part() == Part.EARLY_BLOCK && step.id() != null);
    if (!harmless && !repeatable) {
      return unknown(cause);
    }
    if (!sessionLost || fruitlessRounds >= MAX_FRUITLESS_ROUNDS) {
      return isCopyInDoubt() ? unknown(cause) : new Action.Fail(Reason.UNPROTECTED, cause);
    }
    return harmless ? startOver(false, now) : repeat(step, now);
  }

  /** Returns whether this has become an observation to keep, or still is one. */
  public synchronized boolean notified(
      RecoveryStep step, Duration maxAge, RandomGenerator random, long now) {
    if (isOver(step)) {
      return false;
    }
    if (timer == null) {
      timer = new ObservationTimer(random);
    }
    timer.notified(maxAge, now);
    fruitlessRounds = 0;
    return true;
  }

  /**
   * The renew signal has ended the observation.
   *
   * @param stopping whether the server is going down
   */
  public synchronized Action toldToRegisterAgain(RecoveryStep step, boolean stopping, long now) {
    if (isOver(step) || timer == null) {
      return DISCARD;
    }
    nextRoundRenews = stopping;
    return stopping ? rest(timer, Duration.ZERO, now) : startOver(true, now);
  }

  /** The observation's session is not the one in use any more. */
  public synchronized Action outdated(long now) {
    return ended || timer == null || timer.isRegistering() ? WAIT : startOver(true, now);
  }

  /** This request registers an observation again. It goes on where the earlier one stands. */
  public Action succeeds(Recovery earlier, long now) {
    ObservationTimer inherited = earlier.end();
    synchronized (this) {
      timer = inherited;
      return startOver(false, now);
    }
  }

  /** Called about once a second for an observation. */
  public synchronized Action tick(long now) {
    if (ended || timer == null || !timer.isDue(now)) {
      return WAIT;
    }
    boolean renew = nextRoundRenews;
    nextRoundRenews = false;
    fruitlessRounds = 0;
    round++;
    return new Action.StartOver(renew, timer.beginRound(now));
  }

  /** The caller wants no more of it, or has been told of its end. */
  public void abandon() {
    var unused = end();
  }

  /** Whether a round may time out or fail to be sent without the caller hearing of it. */
  public synchronized boolean outlastsItsRounds() {
    return timer != null;
  }

  private synchronized @Nullable ObservationTimer end() {
    ended = true;
    return timer;
  }

  private boolean isOver(RecoveryStep step) {
    return ended || step.round() != round;
  }

  private void progressed(long now) {
    if (timer != null) {
      timer.progressed(now);
    }
  }

  private boolean canInquire(RecoveryStep step) {
    return step.part() == Part.DECISIVE && step.purpose() != Purpose.CLAIM && step.id() != null;
  }

  private static boolean mayAskAt(RecoveryStep step, long time) {
    RecoveryStep.Sent sent = step.original();
    return sent != null && time - sent.at().nanos() < LAST_INQUIRY;
  }

  /** Whether an unsafe request is known to have run, because there is a response to it. */
  private boolean hasRun(RecoveryStep step) {
    return !safe
        && (step.part() == Part.RESPONSE_BLOCK
            || (step.part() == Part.DECISIVE && step.purpose() == Purpose.CLAIM));
  }

  private Action retry(RecoveryStep next, boolean renew) {
    if (isOver(next)) {
      return DISCARD;
    }
    if (next.tries() < MAX_TRIES) {
      return new Action.Retry(next, renew, Duration.ZERO);
    }
    String cause = "The peer turned down " + MAX_TRIES + " tries in a row.";
    return Objects.requireNonNullElse(
        failureIfItMayHaveRun(next, cause), new Action.Fail(Reason.NO_GRANT, cause));
  }

  private Action notRun(long now) {
    if (fruitlessRounds < MAX_TRIES) {
      return startOver(false, now);
    }
    String cause = "The peer did not run " + MAX_TRIES + " copies in a row.";
    return earlierCopyMayHaveRun ? unknown(cause) : new Action.Fail(Reason.NO_GRANT, cause);
  }

  private Action inDoubt(RecoveryStep step, String cause, long now) {
    return mayRepeat() ? repeat(step, now) : unknown(cause);
  }

  /** Whether the request goes out again at the server's wish, and without the caller's leave. */
  private boolean isCopyInDoubt() {
    return earlierCopyMayHaveRun && !repeatable;
  }

  private boolean mayRepeat() {
    return repeatable && fruitlessRounds < MAX_FRUITLESS_ROUNDS;
  }

  private Action repeat(RecoveryStep step, long now) {
    earlierCopyMayHaveRun = true;
    if (firstCopy == null) {
      firstCopy = step.id();
    }
    return startOver(false, now);
  }

  private Action startOver(boolean renew, long now) {
    round++;
    fruitlessRounds++;
    if (timer != null) {
      timer.beginRound(now);
    }
    return new Action.StartOver(renew, USUAL_PATIENCE);
  }

  private Action rest(ObservationTimer observation, Duration atLeast, long now) {
    round++;
    observation.rest(atLeast, now);
    return REST;
  }

  /** Null if no copy of the request can have had an effect. */
  private @Nullable Action failureIfItMayHaveRun(RecoveryStep step, String cause) {
    if (hasRun(step)) {
      return lost(" " + cause);
    }
    return earlierCopyMayHaveRun || step.purpose() == Purpose.INQUIRY ? unknown(cause) : null;
  }

  private static Action lost(String cause) {
    return new Action.Fail(
        Reason.TRANSFER_LOST, "The request ran, but its response is lost." + cause);
  }

  private static Action unknown(String cause) {
    return new Action.Fail(Reason.OUTCOME_UNKNOWN, "The request may or may not have run. " + cause);
  }
}
