package org.ubipri.prisec.coap.internal.client;

import static org.eclipse.californium.elements.util.ClockUtil.nanoRealtime;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.random.RandomGenerator;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.EmptyMessage;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.SequenceNumbers;
import org.ubipri.prisec.coap.internal.recovery.Action;
import org.ubipri.prisec.coap.internal.recovery.Recovery;
import org.ubipri.prisec.coap.internal.recovery.RecoveryStep;
import org.ubipri.prisec.coap.internal.session.ClockReading;
import org.ubipri.prisec.coap.internal.session.GrantHolder;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.coap.internal.wire.Requests;
import org.ubipri.prisec.coap.internal.wire.WellKnown;

/**
 * Protects requests. It tells each one's {@link Recovery} what happens and does what that returns,
 * so that the caller sees no challenge, signal or restart.
 */
public final class CallingLayer extends AbstractLayer {
  private static final int OBSERVE_MASK = 0xFFFFFF;

  private final SessionSource sessions;
  private final ClientObservations observations;
  private final RandomGenerator random;

  /** Partial IVs start again with each grant, while Californium wants Observe values that rise. */
  private final AtomicInteger notifications = new AtomicInteger();

  public CallingLayer(
      SessionSource sessions, ClientObservations observations, RandomGenerator random) {
    this.sessions = sessions;
    this.observations = observations;
    this.random = random;
  }

  @Override
  public void sendRequest(Exchange exchange, Request request) {
    if (request.getCode() == null) {
      // A ping is an empty message, with nothing to protect.
      super.sendRequest(exchange, request);
      return;
    }
    ClientCall call = ClientCall.of(exchange.getRequest());
    call.runsIn(exchange, request);
    if (call.request().isCanceled()) {
      ClientCall.release(exchange);
    } else if (request.isMulticast()) {
      fail(exchange, Reason.MULTICAST, "OSCORE does not protect multicast. Ask each peer in turn.");
    } else if (request.getOptions().hasProxyUri() || request.getOptions().hasOscore()) {
      fail(
          exchange,
          Reason.UNSUPPORTED_OPTION,
          "A request may have no OSCORE option of its own, and no Proxy-Uri, which would show its"
              + " path. Use Proxy-Scheme with the Uri options.");
    } else if (!observations.takeOver(call, request)) {
      dispatch(exchange, request, call.recovery().begin(call.partOf(request)), call.outdated());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled in the callback.
  private void dispatch(
      Exchange exchange, Request message, RecoveryStep step, @Nullable OscoreSession outdated) {
    ClientCall call = ClientCall.of(exchange.getRequest());
    OscoreSession fixed = call.fixedSession();
    CompletableFuture<OscoreSession> session =
        fixed != null
            ? CompletableFuture.completedFuture(fixed)
            : sessions.sessionToward(message.getDestinationContext(), outdated, call.patience());
    session.whenComplete(
        (ready, failure) ->
            exchange.execute(
                () -> {
                  if (exchange.isComplete()) {
                    return;
                  }
                  try {
                    if (failure != null) {
                      withoutSession(exchange, message, step, GrantDenial.unwrapped(failure));
                    } else if (GrantHolder.isAbandoned(ready)) {
                      dispatch(exchange, message, step, ready);
                    } else {
                      withSession(exchange, message, step, ready);
                    }
                  } catch (SequenceNumbers.TooEarly e) {
                    after(e.delay(), exchange, () -> dispatch(exchange, message, step, null));
                  } catch (RuntimeException e) {
                    withoutSession(exchange, message, step, e);
                  }
                }));
  }

  private void withSession(
      Exchange exchange, Request message, RecoveryStep step, OscoreSession session) {
    ClientCall call = ClientCall.of(exchange.getRequest());
    GrantHolder.Naming naming = GrantHolder.namingOf(session);
    Action action =
        call.recovery().granted(step, naming == null ? null : naming.arrived(), nanoRealtime());
    List<Option> extras = new ArrayList<>(0);
    Request content = message;
    if (action instanceof Action.Ask ask) {
      content = WellKnown.claim(ask.question());
    } else if (!(action instanceof Action.Send send)) {
      perform(exchange, message, session, action);
      return;
    } else if (send.firstCopy() != null) {
      extras.add(Requests.naming(send.firstCopy(), send.inDoubt()));
    }
    if (step.echo() != null) {
      extras.add(StandardOptionRegistry.ECHO.create(step.echo()));
    }
    byte[] tag = call.requestTagFor(message, random);
    if (tag != null) {
      extras.add(StandardOptionRegistry.REQUEST_TAG.create(tag));
    }
    Request request = carrierFor(exchange, call, message, step);
    Binding binding = MessageCodec.seal(request, content, extras, session.context());
    RecoveryStep taken = step;
    if (action instanceof Action.Send && !Requests.isSafe(message)) {
      RequestId id = naming == null ? null : new RequestId(naming.name(), binding.sequenceNumber());
      boolean hasEcho = step.echo() != null || Requests.hasEcho(message);
      taken = step.sentAs(new RecoveryStep.Sent(id, ClockReading.now(), hasEcho));
    }
    call.record(new SentRequest(message, taken, request, session, binding));
    if (!message.getOptions().hasNoResponse()) {
      GrantHolder.expectAnswer(session, nanoRealtime());
    }
    super.sendRequest(exchange, request);
  }

  /** A request can be sent only once, so each further step goes out as a copy of the message. */
  private static Request carrierFor(
      Exchange exchange, ClientCall call, Request message, RecoveryStep step) {
    if (step.isFirst()) {
      if (message.isObserve() && message.getMessageObserver(ClientCall.class) == null) {
        // A first block was made before the call was, and is what the observation store keeps.
        message.addMessageObserver(call);
      }
      return message;
    }
    Request copy = Requests.copyOf(message);
    copy.addMessageObserver(call);
    copy.addMessageObserver(CopyRelay.withinExchange(message));
    exchange.resetEndpointContext();
    exchange.setCurrentRequest(copy);
    return copy;
  }

  private void withoutSession(
      Exchange exchange, Request message, RecoveryStep step, Throwable failure) {
    GrantDenial denial = failure instanceof GrantDenial it ? it : null;
    Throwable cause = denial == null ? failure : denial.asException();
    Action action =
        ClientCall.of(exchange.getRequest())
            .recovery()
            .noGrant(
                step,
                denial == null ? null : denial.retryAfter(),
                String.valueOf(cause.getMessage()),
                nanoRealtime());
    Response refusal = denial == null ? null : denial.response();
    if (action instanceof Action.Fail fail) {
      end(exchange).setSendError(new ProtectionException(fail.reason(), fail.message(), cause));
    } else if (action != Action.Simple.PASS_ON) {
      perform(exchange, message, null, action);
    } else if (refusal == null) {
      end(exchange).setSendError(cause);
    } else {
      Request request = end(exchange);
      Response response = Replies.copyOf(refusal);
      response.setType(refusal.getType()).setToken(request.getToken());
      response.setSourceContext(refusal.getSourceContext());
      request.setResponse(response);
    }
  }

  @Override
  public void receiveEmptyMessage(Exchange exchange, EmptyMessage empty) {
    SentRequest attempt =
        exchange.isOfLocalOrigin() ? SentRequest.on(exchange.getCurrentRequest()) : null;
    if (attempt != null
        && empty.getType() == CoAP.Type.ACK
        && !exchange.isComplete()
        && Requests.wantsSuccess(attempt.message())) {
      Recovery recovery = ClientCall.of(exchange.getRequest()).recovery();
      perform(exchange, attempt, recovery.acknowledged(attempt.step(), nanoRealtime()));
    }
    super.receiveEmptyMessage(exchange, empty);
  }

  @Override
  public void receiveResponse(Exchange exchange, Response response) {
    ClientCall call = ClientCall.of(exchange.getRequest());
    SentRequest attempt = call.attemptFor(exchange, response.getToken());
    if (attempt == null) {
      return;
    }
    if (response instanceof Replies.Unprotected) {
      boolean sessionLost = Replies.claimsLostContext(response.getCode());
      String cause = "The peer answered " + response.getCode() + " without protection.";
      call.noteUnprotected(response.getCode());
      if (sessionLost) {
        sessions.distrust(attempt.session());
        cause += " It may have restarted, or not know this key.";
      }
      interrupt(exchange, attempt, sessionLost, cause);
      return;
    }
    // A challenge too shows that the peer holds the grant, so its answer must go under the same.
    attempt.session().confirm(response.getSourceContext().getPeerAddress());
    Action action =
        response.isError()
            ? refused(call, attempt, response)
            : call.isOfAnotherVersion(response)
                ? call.recovery().changedMidway(attempt.step(), nanoRealtime())
                : Action.Simple.PASS_ON;
    if (action == Action.Simple.PASS_ON) {
      deliver(exchange, call, attempt, response);
    } else {
      perform(exchange, attempt, action);
    }
  }

  /** Gives up on an attempt that may or may not have run. */
  void interrupt(Exchange exchange, SentRequest attempt, boolean sessionLost, String cause) {
    Recovery recovery = ClientCall.of(exchange.getRequest()).recovery();
    perform(
        exchange,
        attempt,
        recovery.interrupted(attempt.step(), sessionLost, cause, nanoRealtime()));
  }

  /** Returns whether something else goes out in place of an attempt's last retransmission. */
  boolean replaceLastRetransmission(Exchange exchange, SentRequest attempt) {
    Action action =
        ClientCall.of(exchange.getRequest()).recovery().unanswered(attempt.step(), nanoRealtime());
    if (action == Action.Simple.WAIT || !attempt.end()) {
      return false;
    }
    perform(exchange, attempt, action);
    return true;
  }

  private static Action refused(ClientCall call, SentRequest attempt, Response error) {
    Recovery recovery = call.recovery();
    RecoveryStep step = attempt.step();
    Signal signal = Replies.signalIn(error);
    if (attempt.equals(call.notified())) {
      return signal != null && signal.kind() == Signal.Kind.RENEW
          ? recovery.toldToRegisterAgain(step, !error.isConfirmable(), nanoRealtime())
          : Action.Simple.PASS_ON;
    }
    if (signal != null) {
      return recovery.signalled(step, signal, nanoRealtime());
    }
    Option challenge = Replies.challengeIn(error);
    if (challenge != null) {
      return recovery.challenged(step, challenge.getValue());
    }
    Duration retryAfter = Replies.retryAfter(error);
    if (retryAfter != null && attempt.sent().isObserve()) {
      return recovery.turnedAway(step, retryAfter, nanoRealtime());
    }
    if (Replies.lostUpload(error) && call.isOurBlock(attempt.message())) {
      return recovery.uploadLost(step, nanoRealtime());
    }
    return Replies.asksForNewUpload(error)
        ? recovery.askedToUploadAgain(step)
        : Action.Simple.PASS_ON;
  }

  private void deliver(Exchange exchange, ClientCall call, SentRequest attempt, Response response) {
    Verdict verdict = sessions.judge(attempt.session());
    if (verdict instanceof Verdict.Refuse refusal) {
      fail(exchange, refusal.reason(), refusal.detail());
      return;
    }
    if (verdict instanceof Verdict.Unusable unusable) {
      fail(exchange, unusable.reason(), unusable.detail());
      return;
    }
    if (response.isNotification() && response.isSuccess()) {
      Duration maxAge = Duration.ofSeconds(response.getOptions().getMaxAge());
      if (!call.recovery().notified(attempt.step(), maxAge, random, nanoRealtime())) {
        ClientCall.release(exchange);
        return;
      }
      call.recordNotification(attempt);
      observations.keep(call);
      if (!verdict.allowsData()) {
        perform(exchange, attempt, call.recovery().outdated(nanoRealtime()));
        return;
      }
    } else if (attempt.sent().isObserve()) {
      observations.forget(call);
    }
    if (response.isNotification()) {
      response.getOptions().setObserve(notifications.incrementAndGet() & OBSERVE_MASK);
    }
    if (verdict.peer() != null) {
      response.setSourceContext(
          new AddressEndpointContext(response.getSourceContext().getPeerAddress(), verdict.peer()));
    }
    super.receiveResponse(exchange, response);
  }

  private void perform(Exchange exchange, SentRequest attempt, Action action) {
    if (action instanceof Action.AskLater later) {
      after(
          later.delay(),
          exchange,
          () -> {
            if (attempt.end()) {
              dispatch(exchange, attempt.message(), later.step(), null);
            }
          });
    } else {
      perform(exchange, attempt.message(), attempt.session(), action);
    }
  }

  private void perform(
      Exchange exchange, Request message, @Nullable OscoreSession session, Action action) {
    if (action instanceof Action.Retry retry) {
      OscoreSession outdated = retry.renew() ? session : null;
      after(retry.delay(), exchange, () -> dispatch(exchange, message, retry.step(), outdated));
    } else if (action instanceof Action.Fail fail) {
      fail(exchange, fail.reason(), fail.message());
    } else if (action != Action.Simple.WAIT) {
      ClientCall call = ClientCall.of(exchange.getRequest());
      ClientCall.release(exchange);
      if (action instanceof Action.StartOver over) {
        call.startOver(over, session);
      } else if (action == Action.Simple.REST) {
        call.dropRound();
      }
    }
  }

  /**
   * As the exchange's retransmission timer, which Californium cancels when the exchange moves on.
   */
  private void after(Duration delay, Exchange exchange, Runnable task) {
    if (delay.isZero()) {
      task.run();
      return;
    }
    Runnable unlessComplete =
        () -> {
          if (!exchange.isComplete()) {
            task.run();
          }
        };
    exchange.setRetransmissionHandle(
        executor.schedule(
            () -> exchange.execute(unlessComplete), delay.toNanos(), TimeUnit.NANOSECONDS));
  }

  private void fail(Exchange exchange, Reason reason, String message) {
    end(exchange).setSendError(new ProtectionException(reason, message));
  }

  /** Ends a call from here, and returns the application's request, which is yet to be told. */
  private Request end(Exchange exchange) {
    ClientCall call = ClientCall.of(exchange.getRequest());
    ClientCall.release(exchange);
    observations.forget(call);
    return call.request();
  }
}
