package org.ubipri.prisec.coap.internal.layer;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.random.RandomGenerator;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageFormatException;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Option;
import org.eclipse.californium.core.coap.OptionSet;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.core.observe.ObserveRelation;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.config.Configuration;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.session.EchoGuard.Freshness;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.Session;
import org.ubipri.prisec.coap.internal.session.Verdict;

/**
 * Admits the requests that the {@link Gate} verified, and protects their responses. It lies below
 * block-wise transfer and Observe, so every block and notification meets the current policy.
 */
final class ServingLayer extends AbstractLayer {
  private final Side side;
  private final MessageCodec codec;
  private final Reporter reporter;
  private final RandomGenerator random;
  private final Observers observers;
  private final HeldResponses held;

  ServingLayer(
      Side side,
      MessageCodec codec,
      Reporter reporter,
      RandomGenerator random,
      Configuration config) {
    this.side = side;
    this.codec = codec;
    this.reporter = reporter;
    this.random = random;
    this.observers = new Observers(config, HeapShare.OBSERVATIONS.at(side));
    this.held = new HeldResponses(random, HeapShare.HELD_RESPONSES.at(side));
  }

  @Override
  public void receiveRequest(Exchange exchange, Request outer) {
    byte[] plaintext =
        outer.getSourceContext() instanceof Arrival verified ? verified.takePlaintext() : null;
    if (plaintext == null) {
      throw new IllegalStateException("A request got past the gate unverified");
    }
    Arrival arrival = Arrival.of(exchange);
    Session session = arrival.session();
    Freshness freshness = session.echo().accept(arrival.binding());
    if (freshness == Freshness.REPLAY) {
      refuse(exchange, Reason.REPLAY, "Another copy of the request was accepted first.");
      return;
    }
    // One that is to be challenged too, or it could run elsewhere after its repeat has run here.
    CompletableFuture<Boolean> claim = session.claim(arrival.binding().sequenceNumber());
    if (claim == null) {
      open(exchange, outer, plaintext, freshness);
      return;
    }
    Runnable settle =
        () -> settle(exchange, claim, () -> open(exchange, outer, plaintext, freshness));
    if (claim.isDone()) {
      settle.run();
    } else {
      var unused = claim.whenComplete((isFirst, failure) -> exchange.execute(settle));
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
      refuse(exchange, Reason.REPLAY, "Another server has accepted this request or a later one.");
    }
  }

  private void refuse(Exchange exchange, Reason reason, String detail) {
    Arrival.of(exchange).report(reporter, reason, detail);
    send(exchange, Replies.unprotected(reason));
  }

  private void open(Exchange exchange, Request outer, byte[] plaintext, Freshness freshness) {
    Arrival arrival = Arrival.of(exchange);
    Session session = arrival.session();
    session.countRequest();
    try {
      session.context().prepareToRespond();
      Request request = codec.request(outer, plaintext);
      if (Requests.hasTooManyOptions(request, plaintext.length)) {
        throw new MessageFormatException("It has over " + Requests.MAX_OPTIONS + " options.");
      }
      request.setSourceContext(arrival);
      exchange.setRequest(request);
      exchange.setCurrentRequest(request);
    } catch (ProtectionException e) {
      refuse(exchange, e.reason(), String.valueOf(e.getMessage()));
      return;
    } catch (MessageFormatException e) {
      arrival.report(reporter, Reason.MALFORMED, "Inside the protection: " + e.getMessage());
      send(exchange, new Response(ResponseCode.BAD_OPTION, true));
      return;
    }
    admit(exchange, exchange.getRequest(), arrival, freshness);
  }

  private void admit(Exchange exchange, Request request, Arrival arrival, Freshness freshness) {
    Session session = arrival.session();
    OptionSet options = request.getOptions();
    boolean observes = options.hasObserve() && request.isObserve();
    Option echo = options.getOtherOption(StandardOptionRegistry.ECHO);
    byte[] challenge =
        session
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
      Verdict verdict = side.judge(session);
      send(
          exchange,
          verdict instanceof Verdict.Unusable
              ? Replies.refuse(arrival, verdict, false, reporter)
              : Replies.challenge(challenge));
      return;
    }
    session.confirm(arrival.getPeerAddress());
    Duration delay =
        side.throttle().delayFor(Objects.toString(session.device(), ""), arrival.getPeerAddress());
    boolean wellKnown = WellKnown.covers(options);
    boolean hasRun = Requests.continuesResponse(request) && !Requests.isSafe(request);
    // 4.29 says that nothing ran, so it cannot answer the fetching of a response.
    if (!delay.isZero() && !hasRun && !(wellKnown && WellKnown.isClaim(request))) {
      arrival.report(reporter, Reason.RATE_LIMITED, "The device or its address sends too much.");
      send(exchange, Replies.tooManyRequests(delay));
      return;
    }
    if (wellKnown && WellKnown.asksForGrant(request)) {
      var unused =
          side.answerGrantRequest(request, arrival)
              .thenAccept(answer -> exchange.execute(() -> send(exchange, answer)));
      return;
    }
    Verdict verdict = side.judge(session, request);
    if (!(verdict instanceof Verdict.Serve)) {
      send(exchange, arrival.address(Replies.refuse(arrival, verdict, hasRun, reporter)));
    } else if (wellKnown && WellKnown.isClaim(request)) {
      Response claimed = held.claim(arrival, request.getPayload());
      send(exchange, claimed == null ? Replies.lost() : claimed);
    } else {
      if (observes && !observers.hasRoomFor(exchange)) {
        // RFC 7641, section 4.1: a server that cannot add an observer answers a plain GET.
        options.removeObserve();
      }
      List<Option> tags = options.getOthers(StandardOptionRegistry.REQUEST_TAG);
      request.setSourceContext(arrival.admittedAs(verdict.peer(), tags));
      super.receiveRequest(exchange, request);
    }
  }

  /** The place or the policy may have changed since the request was admitted. */
  @Override
  public void sendResponse(Exchange exchange, Response response) {
    Arrival arrival = Arrival.of(exchange);
    Verdict verdict = side.judge(arrival.session());
    if (response instanceof Observers.End end && end.makesWay() && verdict.allowsData()) {
      makeWay(exchange);
      return;
    }
    // Nothing is held for a Blocked device, so its exit's response goes out now or not at all.
    if (verdict instanceof Verdict.Refuse) {
      Verdict atExit = side.judge(arrival.session(), exchange.getRequest());
      verdict = atExit.allowsData() ? atExit : verdict;
    }
    boolean notifies = response.isNotification();
    if (response instanceof Observers.End
        || (notifies ? !(verdict instanceof Verdict.Serve) : !verdict.allowsData())) {
      replace(exchange, response, withhold(exchange, response, verdict));
      return;
    }
    Response reply = checked(arrival, response);
    if (!reply.equals(response)) {
      replace(exchange, response, reply);
      return;
    }
    if (notifies && exchange.getRelation() != null) {
      observers.add(exchange, response);
    }
    send(exchange, response);
  }

  /** What goes out in place of a response that may not. It must not invite a second run. */
  private Response withhold(Exchange exchange, Response response, Verdict verdict) {
    Arrival arrival = Arrival.of(exchange);
    boolean unsafe = !Requests.isSafe(exchange.getRequest());
    boolean mayPass =
        verdict instanceof Verdict.Renew
            || (verdict instanceof Verdict.Refuse refusal
                && refusal.reason() == Reason.ACCESS_UNKNOWN);

    return unsafe && mayPass
        ? Replies.held(held.hold(arrival, checked(arrival, response)))
        : Replies.refuse(
            arrival, verdict, unsafe && response.getCode() != ResponseCode.CONTINUE, reporter);
  }

  private Response checked(Arrival arrival, Response response) {
    if (!Replies.imitatesSignal(response)) {
      return response;
    }
    arrival.report(reporter, Reason.IMITATED_SIGNAL, "A resource's reply looked like a signal.");
    return new Response(ResponseCode.INTERNAL_SERVER_ERROR, true);
  }

  /** Not confirmable: a peer that never acknowledges would keep the memory that is to be freed. */
  private void makeWay(Exchange exchange) {
    Response last = new Response(ResponseCode.SERVICE_UNAVAILABLE, true);
    ObserveRelation relation = exchange.getRelation();
    if (relation != null) {
      relation.onSend(last);
    }
    last.setType(CoAP.Type.NON);
    send(exchange, last);
  }

  /** Sends our reply in place of the application's, which also ends an observation. */
  private void replace(Exchange exchange, Response original, Response reply) {
    ObserveRelation relation = exchange.getRelation();
    CoAP.Type type = original.getType();
    if (relation != null) {
      relation.onSend(reply);
      // The last notification is confirmable, so that the observer is sure to learn of the end.
      type = type == CoAP.Type.NON ? CoAP.Type.CON : type;
    }
    reply.setType(type);
    reply.addMessageObserver(
        new MessageObserverAdapter(true) {
          @Override
          protected void failed() {
            exchange.executeComplete();
          }
        });
    send(exchange, reply);
  }

  private void send(Exchange exchange, Response response) {
    Arrival arrival = Arrival.of(exchange);
    EndpointContext destination = response.getDestinationContext();
    // Setting it takes a lock that all of Californium shares.
    if (destination == null || !destination.getPeerAddress().equals(arrival.getPeerAddress())) {
      response.setDestinationContext(arrival);
    }
    if (!(response instanceof Replies.Unprotected)) {
      boolean observed = exchange.getRequest().getOptions().hasObserve();
      try {
        MessageCodec.seal(response, arrival.binding(), observed, arrival.session().context());
      } catch (ProtectionException e) {
        arrival.report(reporter, e.reason(), String.valueOf(e.getMessage()));
        replace(exchange, response, Replies.unprotected(e.reason()));
        return;
      }
    }
    super.sendResponse(exchange, response);
  }

  void tick() {
    observers.endOutdated(side);
    held.expire();
  }
}
