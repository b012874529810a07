package org.ubipri.prisec.coap.internal.server;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.elements.config.Configuration;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;
import org.ubipri.prisec.coap.internal.oscore.SequenceNumbers;
import org.ubipri.prisec.coap.internal.session.EchoGuard.Freshness;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.RequestOutcome;
import org.ubipri.prisec.coap.internal.session.ServerGrant;
import org.ubipri.prisec.coap.internal.session.ServerSession;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.coap.internal.wire.Requests;
import org.ubipri.prisec.coap.internal.wire.WellKnown;

/**
 * Admits the requests that the {@link RequestGate} verified. It lies below block-wise transfer and
 * Observe, so every block meets the current policy, and so does each response, in the {@link
 * Responder}.
 */
public final class ServingLayer extends AbstractLayer {
  private final ServingRules rules;
  private final MessageCodec codec;
  private final Reporter reporter;
  private final RandomGenerator random;
  private final ServedObservations observers;
  private final Responder responder;
  private final WaitingRequests waiting;
  private final boolean stackHandlesBlocks;
  private volatile boolean admitting;

  public ServingLayer(
      ServingRules rules,
      MessageCodec codec,
      Reporter reporter,
      RandomGenerator random,
      Configuration config) {
    this.rules = rules;
    this.codec = codec;
    this.reporter = reporter;
    this.random = random;
    this.observers = new ServedObservations(config, HeapShare.OBSERVATIONS.at(rules::endpoints));
    this.responder =
        new Responder(
            rules,
            reporter,
            observers,
            new EarlyResponses(this::schedule),
            random,
            super::sendResponse);
    this.waiting = new WaitingRequests(rules::endpoints, this::schedule);
    this.stackHandlesBlocks = config.get(CoapConfig.MAX_RESOURCE_BODY_SIZE) > 0;
  }

  private void schedule(Duration delay, Runnable task) {
    var unused = executor.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  public boolean isAdmitting() {
    return admitting;
  }

  public void setAdmitting(boolean value) {
    admitting = value;
  }

  public List<Exchange> observations() {
    return observers.live();
  }

  @Override
  public void receiveRequest(Exchange exchange, Request outer) {
    byte[] plaintext =
        outer.getSourceContext() instanceof Arrival verified ? verified.takePlaintext() : null;
    if (plaintext == null) {
      throw new IllegalStateException("A request got past the gate unverified");
    }
    Arrival arrival = Arrival.of(exchange);
    OscoreSession session = arrival.session();
    Request request = read(arrival, outer, plaintext);
    boolean hasEffect = request != null && hasEffect(request);
    // Unanswered and unrecorded, so that the next server can take its retransmission.
    if (mustWait(request)) {
      return;
    }
    boolean isAnchored = session.echo().isAnchored();
    Freshness freshness = accept(arrival, hasEffect);
    if (freshness == Freshness.REPLAY) {
      refuse(exchange, Reason.REPLAY, "Another copy of the request was accepted first.");
      return;
    }
    // Again, since a handover that was made in between says that this number has not run.
    if (mustWait(request)) {
      arrival.settle(RequestOutcome.Bare.NOT_RUN);
      return;
    }
    long number = arrival.binding().sequenceNumber();
    if (session.skipsChallenge()) {
      await(exchange, session.claimUnchallenged(number, !isAnchored), request, Freshness.CLAIMED);
      return;
    }
    // One that is to be challenged too, or it could run elsewhere after its repeat has run here.
    CompletableFuture<Boolean> claim = session.claim(number, hasEffect);
    if (claim == null) {
      // An Echo binds the client never to argue from time that this request did not run.
      boolean needsEcho = hasEffect && session.isUnaccounted();
      open(exchange, request, needsEcho ? Freshness.UNPROVEN : freshness);
    } else {
      await(exchange, claim, request, freshness);
    }
  }

  private void await(
      Exchange exchange,
      CompletableFuture<Boolean> claim,
      @Nullable Request request,
      Freshness freshness) {
    Runnable settle = () -> settle(exchange, claim, () -> open(exchange, request, freshness));
    if (claim.isDone()) {
      settle.run();
    } else {
      var unused = claim.whenComplete((isFirst, failure) -> exchange.execute(settle));
    }
  }

  /** Returns null if the plaintext is no request that we understand. */
  private @Nullable Request read(Arrival arrival, Request outer, byte[] plaintext) {
    try {
      Request request = codec.request(outer, plaintext);
      if (Requests.hasTooManyOptions(request, plaintext.length)) {
        throw new MessageFormatException("It has over " + Requests.MAX_OPTIONS + " options.");
      }
      return request;
    } catch (MessageFormatException e) {
      arrival.report(reporter, Reason.MALFORMED, "Inside the protection: " + e.getMessage());
      return null;
    }
  }

  /** Whether it makes a resource run an unsafe method. */
  private boolean hasEffect(Request request) {
    return !Requests.isSafe(request)
        && !WellKnown.isOurs(request)
        && !(stackHandlesBlocks
            && (Requests.precedesLastBlock(request) || Requests.continuesResponse(request)));
  }

  /** An endpoint that is stopping only hands out the responses that it has. */
  private boolean mustWait(@Nullable Request request) {
    return !admitting
        && (request == null
            || hasEffect(request)
            || !(WellKnown.isClaim(request) || Requests.continuesResponse(request)));
  }

  private Freshness accept(Arrival arrival, boolean hasEffect) {
    Outcomes outcomes = hasEffect ? rules.outcomes() : null;
    if (outcomes == null || !(arrival.session() instanceof ServerGrant grant) || !grant.isNamed()) {
      Freshness freshness = arrival.session().echo().accept(arrival.binding());
      if (outcomes != null && freshness != Freshness.REPLAY) {
        arrival.reportTo(
            outcomes.openUnnamed(arrival.session(), arrival.binding().sequenceNumber()));
      }
      return freshness;
    }
    synchronized (grant) {
      Freshness freshness = grant.echo().accept(arrival.binding());
      if (freshness != Freshness.REPLAY) {
        arrival.reportTo(outcomes.open(grant, arrival.binding().sequenceNumber()));
      }
      return freshness;
    }
  }

  private void settle(Exchange exchange, CompletableFuture<Boolean> claim, Runnable open) {
    boolean isFirst;
    try {
      isFirst = claim.join();
    } catch (CompletionException e) {
      ProtectionException cause = (ProtectionException) Objects.requireNonNull(e.getCause());
      refuse(exchange, cause.reason(), String.valueOf(cause.getMessage()));
      return;
    }
    if (isFirst) {
      open.run();
    } else {
      refuse(
          exchange,
          Reason.REPLAY,
          "This request or a later one has been accepted before, by this server or another.");
    }
  }

  private void refuse(Exchange exchange, Reason reason, String detail) {
    Arrival.of(exchange).report(reporter, reason, detail);
    responder.send(exchange, Replies.unprotected(reason));
  }

  private void open(Exchange exchange, @Nullable Request request, Freshness freshness) {
    Arrival arrival = Arrival.of(exchange);
    arrival.session().countRequest();
    if (request != null) {
      request.setSourceContext(arrival);
      exchange.setRequest(request);
      exchange.setCurrentRequest(request);
    }
    prepare(exchange, request, freshness);
  }

  private void prepare(Exchange exchange, @Nullable Request request, Freshness freshness) {
    Arrival arrival = Arrival.of(exchange);
    try {
      arrival.session().context().prepareToRespond();
    } catch (SequenceNumbers.TooEarly e) {
      awaitNumber(exchange, request, freshness);
      return;
    } catch (ProtectionException e) {
      refuse(exchange, e.reason(), String.valueOf(e.getMessage()));
      return;
    }
    if (request == null) {
      responder.send(exchange, new Response(ResponseCode.BAD_OPTION, true));
    } else {
      admit(exchange, request, arrival, freshness);
    }
  }

  private void awaitNumber(Exchange exchange, @Nullable Request request, Freshness freshness) {
    Runnable giveUp =
        () -> refuse(exchange, Reason.STORE_FAILED, "No sequence number was reserved in time.");
    Runnable retry = () -> prepare(exchange, request, freshness);
    waiting.hold(
        exchange,
        () -> delayOfNumber(Arrival.of(exchange)),
        () -> (mustWait(request) ? giveUp : retry).run(),
        delay -> giveUp.run());
  }

  /** Zero once the store has answered, be it with a failure. */
  private static Duration delayOfNumber(Arrival arrival) {
    try {
      arrival.session().context().prepareToRespond();
      return Duration.ZERO;
    } catch (SequenceNumbers.TooEarly e) {
      return e.delay();
    } catch (ProtectionException e) {
      return Duration.ZERO;
    }
  }

  private void admit(Exchange exchange, Request request, Arrival arrival, Freshness freshness) {
    OscoreSession session = arrival.session();
    OptionSet options = request.getOptions();
    Option echo = options.getOtherOption(StandardOptionRegistry.ECHO);
    byte[] challenge =
        freshness == Freshness.CLAIMED
            ? null
            : session
                .echo()
                .challenge(
                    arrival.binding().sequenceNumber(),
                    freshness,
                    arrival.getPeerAddress(),
                    echo == null ? null : echo.getValue(),
                    // A cancellation too, or one device could end the observation of another.
                    options.hasObserve(),
                    random);
    if (challenge != null) {
      if (freshness == Freshness.UNPROVEN
          && session instanceof ServerSession
          && !session.context().isEphemeral()) {
        reporter.tell(it -> it.challenged(arrival.device()));
      }
      Verdict verdict = rules.judge(session);
      responder.send(
          exchange,
          verdict instanceof Verdict.Unusable
              ? arrival.refuse(verdict, false, reporter)
              : Replies.challenge(challenge));
      return;
    }
    if (WellKnown.asksForGrant(request)) {
      session.noteOffer();
    }
    session.confirm(arrival.getPeerAddress());
    if (session instanceof ServerSession) {
      reporter.tell(
          it -> it.heard(arrival.device(), arrival.getPeerAddress(), exchange.getEndpoint()));
    }
    // Claims know nothing of an earlier server, which may have answered under this request's nonce.
    if (freshness != Freshness.CLAIMED) {
      session.context().provedNew(arrival.binding());
    }
    pace(exchange, request);
  }

  private void pace(Exchange exchange, Request request) {
    Arrival arrival = Arrival.of(exchange);
    boolean inDoubt = Requests.isCopyInDoubt(request);
    Consumer<Duration> proceed = delay -> limit(exchange, request, inDoubt, delay);
    if (Requests.isLaterBlock(request) || inDoubt) {
      // A stock client would give its transfer up at 4.29, and a copy would stay in doubt.
      waiting.hold(
          exchange,
          () -> rules.throttle().delayForBlock(arrival.device(), arrival.getPeerAddress()),
          () -> proceed.accept(mustWait(request) ? Replies.SHORTEST_WAIT : Duration.ZERO),
          proceed);
    } else {
      proceed.accept(rules.throttle().delayFor(arrival.device(), arrival.getPeerAddress()));
    }
  }

  private void limit(Exchange exchange, Request request, boolean inDoubt, Duration delay) {
    // 4.29 says that nothing ran, so it cannot answer the fetching of a response.
    if (delay.isZero() || Requests.hasRun(request) || WellKnown.isClaim(request)) {
      serve(exchange, request, inDoubt);
    } else {
      Arrival.of(exchange)
          .report(reporter, Reason.RATE_LIMITED, "The device or its address sends too much.");
      responder.send(
          exchange,
          inDoubt ? Replies.of(RequestOutcome.Bare.UNKNOWN) : Replies.tooManyRequests(delay));
    }
  }

  private void serve(Exchange exchange, Request request, boolean inDoubt) {
    Arrival arrival = Arrival.of(exchange);
    OscoreSession session = arrival.session();
    OptionSet options = request.getOptions();

    if (WellKnown.asksForGrant(request)) {
      var unused =
          rules
              .answerGrantRequest(request, arrival)
              .thenAccept(answer -> exchange.execute(() -> responder.send(exchange, answer)));
      return;
    }
    if (WellKnown.isClaim(request)) {
      responder.answerClaim(exchange, request.getPayload());
      return;
    }
    ServingRules.Clearance clearance = rules.clear(session, request);
    Verdict verdict = clearance.verdict();
    if (inDoubt && staysInDoubt(arrival, request, verdict)) {
      responder.send(exchange, Replies.of(RequestOutcome.Bare.UNKNOWN));
    } else if (!(verdict instanceof Verdict.Serve)) {
      responder.send(exchange, arrival.refuse(verdict, Requests.hasRun(request), reporter));
    } else {
      if (options.hasObserve() && observers.couldEndAnothers(exchange)) {
        options.removeObserve();
      }
      observers.declineWithoutRoom(exchange, request);
      List<Option> tags = options.getOthers(StandardOptionRegistry.REQUEST_TAG);
      AdmittedRequest admitted =
          new AdmittedRequest(
              rules,
              arrival,
              Requests.takeFirstCopy(request),
              inDoubt,
              Requests.takeNoResponse(options),
              clearance.exit() != null);
      request.setSourceContext(arrival.admittedAs(verdict.peer(), tags, admitted));
      super.receiveRequest(exchange, request);
    }
  }

  /** Whether a copy in doubt may not run. Any usual refusal would tell that nothing ran. */
  private boolean staysInDoubt(Arrival arrival, Request copy, Verdict verdict) {
    return !(verdict instanceof Verdict.Unusable)
        && (verdict instanceof Verdict.Refuse || !rules.stored().covers(arrival, copy));
  }

  @Override
  public void sendResponse(Exchange exchange, Response response) {
    responder.answer(exchange, response);
  }

  public void tick() {
    observers.endUnless(it -> rules.judge(Arrival.of(it).session()) instanceof Verdict.Serve);
    responder.tick();
  }
}
