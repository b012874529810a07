package org.ubipri.prisec.coap.internal.server;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.EndpointContext;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;
import org.ubipri.prisec.coap.internal.grant.Inquiry;
import org.ubipri.prisec.coap.internal.oscore.SequenceNumbers;
import org.ubipri.prisec.coap.internal.server.ServingRules.Clearance;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.RequestOutcome;
import org.ubipri.prisec.coap.internal.session.ServerGrant;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.coap.internal.wire.Requests;

/** Protects responses, and decides what goes out in place of one that may not. */
final class Responder {
  private final ServingRules rules;
  private final Reporter reporter;
  private final ServedObservations observers;
  private final EarlyResponses early;
  private final HeldResponses held;
  private final BiConsumer<Exchange, Response> wire;

  Responder(
      ServingRules rules,
      Reporter reporter,
      ServedObservations observers,
      EarlyResponses early,
      RandomGenerator random,
      BiConsumer<Exchange, Response> wire) {
    this.rules = rules;
    this.reporter = reporter;
    this.observers = observers;
    this.early = early;
    this.held = new HeldResponses(random, HeapShare.HELD_RESPONSES.at(rules::endpoints));
    this.wire = wire;
  }

  /** Sends a response that has come down the stack. */
  void answer(Exchange exchange, Response response) {
    Arrival arrival = Arrival.of(exchange);
    AdmittedRequest admitted = arrival.admitted();
    Verdict withdrawal = admitted == null ? null : admitted.withdrawal();
    if (withdrawal != null) {
      replace(exchange, response, arrival.refuse(withdrawal, false, reporter));
      return;
    }
    Response reply = checked(exchange, response);
    Clearance clearance = clearanceOf(exchange);
    if (arrival.isTracked() && arrival.settle(outcomeOf(reply, clearance.exit()))) {
      exchange.executeComplete();
    } else if (admitted != null
        && admitted.isUnwanted(response)
        && exchange.getRelation() == null) {
      exchange.sendAccept();
      exchange.executeComplete();
    } else {
      release(exchange, response, reply, clearance);
    }
  }

  /** The place or the policy may have changed since the request was admitted. */
  private Clearance clearanceOf(Exchange exchange) {
    return rules.clear(Arrival.of(exchange).session(), exchange.getRequest());
  }

  private static RequestOutcome outcomeOf(Response reply, @Nullable List<String> exit) {
    return reply.isInternal() && Replies.lostUpload(reply)
        ? RequestOutcome.Bare.NOT_RUN
        : new RequestOutcome.Replied(reply, exit);
  }

  /** Answers a claim of a held response, or an inquiry. */
  void answerClaim(Exchange exchange, byte[] payload) {
    Arrival arrival = Arrival.of(exchange);
    Inquiry inquiry = Inquiry.decode(payload);
    Outcomes outcomes = rules.outcomes();
    if (inquiry == null) {
      tell(exchange, held.claim(arrival, payload));
    } else if (outcomes != null && arrival.session() instanceof ServerGrant asker) {
      var unused =
          outcomes
              .find(asker, inquiry, exchange::sendAccept)
              .thenCompose(it -> rules.stored().refine(asker.device(), inquiry.request(), it))
              .whenComplete(
                  (outcome, failure) ->
                      exchange.execute(
                          () -> {
                            if (failure == null) {
                              tell(exchange, outcome);
                            } else {
                              failInquiry(exchange, failure);
                            }
                          }));
    } else {
      tell(exchange, RequestOutcome.Bare.UNKNOWN);
    }
  }

  private void tell(Exchange exchange, RequestOutcome outcome) {
    Arrival arrival = Arrival.of(exchange);
    Verdict verdict = rules.judge(arrival.session());
    if (verdict instanceof Verdict.Unusable) {
      send(exchange, arrival.refuse(verdict, false, reporter));
    } else if (outcome instanceof RequestOutcome.Replied replied) {
      Response reply = replied.toResponse();
      List<String> exit = replied.exit();
      if (exit != null && verdict.isBlock()) {
        verdict = rules.judgeAtExit(arrival.session(), exit).orElse(verdict);
      }
      send(exchange, verdict.allowsData() ? reply : withhold(exchange, reply, verdict, exit));
    } else {
      send(exchange, Replies.of((RequestOutcome.Bare) outcome));
    }
  }

  /** Not protected, since the client would take a protected 5.03 for its request's response. */
  private void failInquiry(Exchange exchange, Throwable failure) {
    String detail = "An inquiry cannot be answered: " + failure.getMessage();
    Arrival.of(exchange).report(reporter, Reason.STORE_FAILED, detail);
    send(exchange, Replies.unprotected(Reason.STORE_FAILED));
  }

  private void release(Exchange exchange, Response response, Response reply, Clearance clearance) {
    Verdict verdict = clearance.verdict();
    if (response instanceof ServedObservations.End end && end.makesWay() && verdict.allowsData()) {
      send(exchange, ServedObservations.makingWay(exchange));
      return;
    }
    boolean notifies = response.isNotification();
    if (response instanceof ServedObservations.End
        || (notifies ? !(verdict instanceof Verdict.Serve) : !verdict.allowsData())) {
      replace(exchange, response, withhold(exchange, reply, verdict, clearance.exit()));
      return;
    }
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
  private Response withhold(
      Exchange exchange, Response response, Verdict verdict, @Nullable List<String> exit) {
    Arrival arrival = Arrival.of(exchange);
    boolean unsafe = !Requests.isSafe(exchange.getRequest());
    boolean outage =
        verdict instanceof Verdict.Refuse refusal && refusal.reason() == Reason.ACCESS_UNKNOWN;
    if (unsafe && (outage || verdict instanceof Verdict.Renew)) {
      return Replies.held(held.hold(arrival, response, exit));
    }
    boolean hasRun = unsafe && response.getCode() != ResponseCode.CONTINUE;
    Response refusal = arrival.refuse(verdict, hasRun, reporter);
    return outage && exchange.getRelation() != null ? Replies.comeBackLater() : refusal;
  }

  private Response checked(Exchange exchange, Response response) {
    if (!Replies.imitatesSignal(response, exchange.getResponse())) {
      return response;
    }
    Arrival.of(exchange)
        .report(reporter, Reason.IMITATED_SIGNAL, "A resource's reply looked like a signal.");
    return new Response(ResponseCode.INTERNAL_SERVER_ERROR, true);
  }

  private void replace(Exchange exchange, Response original, Response reply) {
    send(exchange, ServedObservations.inPlaceOf(exchange, original, reply));
  }

  /** Sends a reply as it is. */
  void send(Exchange exchange, Response response) {
    Arrival arrival = Arrival.of(exchange);
    // A request that has run was settled by its response, on the way here.
    if (arrival.settle(RequestOutcome.Bare.NOT_RUN)) {
      exchange.executeComplete();
      return;
    }
    EndpointContext destination = response.getDestinationContext();
    // Setting it takes a lock that all of Californium shares.
    if (destination == null || !destination.getPeerAddress().equals(arrival.getPeerAddress())) {
      response.setDestinationContext(arrival);
    }
    if (!(response instanceof Replies.Unprotected)) {
      boolean observed = exchange.getRequest().getOptions().hasObserve();
      if (observed && early.supersedes(exchange, response)) {
        return;
      }
      try {
        // cf-oscore, which needs that waiver, would drop notifications that all have the number 0.
        boolean numberInside = observed && arrival.session().skipsChallenge();
        MessageCodec.seal(
            response, arrival.binding(), observed, numberInside, arrival.session().context());
      } catch (SequenceNumbers.TooEarly e) {
        early.add(exchange, response, e.delay(), this::resume);
        return;
      } catch (ProtectionException e) {
        arrival.report(reporter, e.reason(), String.valueOf(e.getMessage()));
        replace(exchange, response, Replies.unprotected(e.reason()));
        return;
      }
    }
    if (exchange.getResponse() == null) {
      // Californium's stop fails at an exchange that awaits an acknowledgement and has no response.
      exchange.setResponse(response);
    }
    wire.accept(exchange, response);
  }

  /** A resource's response is judged again, since the rules may have changed while it waited. */
  private void resume(Exchange exchange, Response response) {
    if (response.isInternal()) {
      send(exchange, response);
    } else {
      release(exchange, response, response, clearanceOf(exchange));
    }
  }

  void tick() {
    held.expire();
  }
}
