package org.ubipri.prisec.coap.internal.channel;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.elements.EndpointContext;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.exchange.TransportSuite;
import org.ubipri.prisec.coap.internal.server.ServedObservations;
import org.ubipri.prisec.coap.internal.server.WaitingRequests;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.coap.internal.wire.Requests;

/**
 * Holds every message of a session to the current rules, in both directions. It lies below
 * block-wise transfer and Observe, so that cached blocks and notifications pass it too.
 */
public final class ChannelLayer extends AbstractLayer {
  /** Lets the last notifications of a session leave before it is closed. */
  private static final Duration LAST_WORDS = Duration.ofMillis(100);

  private final ChannelConnector connector;
  private final Reporter reporter;
  private final Throttle throttle;
  private final ServedObservations observers;
  private final WaitingRequests waiting;

  public ChannelLayer(
      ChannelConnector connector,
      Reporter reporter,
      Throttle throttle,
      ServedObservations observers,
      IntSupplier endpoints) {
    this.connector = connector;
    this.reporter = reporter;
    this.throttle = throttle;
    this.observers = observers;
    this.waiting = new WaitingRequests(endpoints, this::schedule);
  }

  private void schedule(Duration delay, Runnable task) {
    var unused = executor.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  @Override
  public void receiveRequest(Exchange exchange, Request request) {
    ChannelArrival arrival = ChannelArrival.of(exchange);
    String device = arrival.device();
    InetSocketAddress address = arrival.transportSession().address();
    if (arrival.wasRepeated() && !Requests.isSafe(request)) {
      // The deduplicator has had to forget it, and this code says that it may have run.
      String why = "This request has come before, and its response is no longer held.";
      arrival.report(reporter, Reason.REPLAY, why);
      send(exchange, Replies.diagnostic(ResponseCode.GATEWAY_TIMEOUT, why));
      return;
    }
    reporter.tell(it -> it.heard(device, address, arrival.endpoint()));
    if (Requests.isLaterBlock(request)) {
      // A client would give its transfer up at 4.29.
      waiting.hold(
          exchange,
          () -> throttle.delayForBlock(device, address),
          () -> admit(exchange, request, Duration.ZERO),
          delay -> admit(exchange, request, delay));
    } else {
      admit(exchange, request, throttle.delayFor(device, address));
    }
  }

  private void admit(Exchange exchange, Request request, Duration delay) {
    ChannelArrival arrival = ChannelArrival.of(exchange);
    // 4.29 says that nothing ran, so it cannot answer the fetching of a response.
    if (!delay.isZero() && !Requests.hasRun(request)) {
      arrival.report(reporter, Reason.RATE_LIMITED, "The device or its address sends too much.");
      send(exchange, Replies.tooManyRequests(delay));
      return;
    }
    Verdict verdict = arrival.channel().verdictOn(request);
    if (!verdict.allowsData()) {
      send(exchange, refusal(arrival.channel(), verdict, Requests.hasRun(request)));
      return;
    }
    observers.declineWithoutRoom(exchange, request);
    request.setSourceContext(new ChannelArrival(arrival, verdict.peer(), request.getOptions()));
    super.receiveRequest(exchange, request);
  }

  @Override
  public void sendResponse(Exchange exchange, Response response) {
    ChannelArrival arrival = ChannelArrival.of(exchange);
    Channel channel = arrival.channel();
    Verdict withdrawal = arrival.withdrawal();
    Verdict verdict = withdrawal != null ? withdrawal : channel.verdictOn(exchange.getRequest());
    if (channel.isClosed()) {
      if (exchange.getRelation() != null) {
        exchange.getRelation().cancel();
      }
      // In this order: at a cancellation, Californium fails to complete one that has sent nothing.
      exchange.executeComplete();
      response.cancel();
    } else if (!verdict.allowsData()) {
      boolean hasRun =
          withdrawal == null
              && !Requests.isSafe(exchange.getRequest())
              && response.getCode() != ResponseCode.CONTINUE;
      Response refusal = refusal(channel, verdict, hasRun);
      send(exchange, ServedObservations.inPlaceOf(exchange, response, refusal));
    } else if (response instanceof ServedObservations.End) {
      send(exchange, ServedObservations.makingWay(exchange));
    } else if (arrival.isUnwanted(response) && exchange.getRelation() == null) {
      exchange.sendAccept();
      exchange.executeComplete();
    } else {
      if (response.isNotification() && exchange.getRelation() != null) {
        observers.add(exchange, response);
      }
      send(exchange, response);
    }
  }

  /** In words, since such a client knows nothing of PRISEC's signals. It invites no second run. */
  Response refusal(Channel channel, Verdict verdict, boolean hasRun) {
    String ran = hasRun ? " The request has run." : "";
    if (verdict instanceof Verdict.Unusable unusable) {
      channel.report(reporter, unusable.reason(), unusable.detail());
      return Replies.diagnostic(ResponseCode.UNAUTHORIZED, "This key is no longer valid." + ran);
    }
    Verdict.Refuse refused = (Verdict.Refuse) verdict;
    channel.report(reporter, refused.reason(), refused.detail());
    if (refused.reason() == Reason.ACCESS_UNKNOWN) {
      return Replies.diagnostic(
          hasRun ? ResponseCode.GATEWAY_TIMEOUT : ResponseCode.SERVICE_UNAVAILABLE,
          "The device's access cannot be looked up." + ran);
    }
    if (refused.reason() == Reason.NO_FORWARD_SECRECY) {
      return Replies.diagnostic(
          ResponseCode.FORBIDDEN,
          "The policy demands forward secrecy here. Offer only suites with ECDHE." + ran);
    }
    TransportSuite suite = channel.transportSession().suite();
    String why =
        refused.isBlock()
            ? refused.detail()
            : suite.keyBits() < refused.minKeyBits()
                ? "The floor here is %d key bits, and this session has %d."
                    .formatted(refused.minKeyBits(), suite.keyBits())
                : "The policy does not allow " + suite.name() + ".";
    return Replies.diagnostic(ResponseCode.FORBIDDEN, why + ran);
  }

  private void send(Exchange exchange, Response response) {
    // Setting it takes a lock that all of Californium shares.
    if (response.getDestinationContext() == null) {
      response.setDestinationContext(ChannelArrival.of(exchange));
    }
    if (exchange.getResponse() == null) {
      // Californium's stop fails at an exchange that awaits an acknowledgement and has no response.
      exchange.setResponse(response);
    }
    super.sendResponse(exchange, response);
  }

  @Override
  public void sendRequest(Exchange exchange, Request request) {
    ProtectionException objection = objectionTo(request.getDestinationContext(), "");
    if (objection == null) {
      super.sendRequest(exchange, request);
    } else {
      request.setSendError(objection);
      exchange.executeComplete();
    }
  }

  @Override
  public void receiveResponse(Exchange exchange, Response response) {
    ProtectionException objection =
        objectionTo(response.getSourceContext(), "The request ran, but its response is refused. ");
    if (objection == null) {
      super.receiveResponse(exchange, response);
    } else {
      exchange.getRequest().setSendError(objection);
      exchange.executeComplete();
    }
  }

  private @Nullable ProtectionException objectionTo(EndpointContext peer, String preface) {
    Channel channel = connector.channelOf(peer);
    Verdict verdict = channel == null ? null : channel.verdict();
    if (verdict instanceof Verdict.Refuse refused) {
      return new ProtectionException(refused.reason(), preface + refused.detail());
    }
    return verdict instanceof Verdict.Serve
        ? null
        : new ProtectionException(Reason.REVOKED, preface + "The device's session has ended.");
  }

  /** Ends the sessions and observations that stay quiet while the rules turn against them. */
  public void review() {
    List<Channel> ending = connector.open().stream().filter(Channel::mustEnd).toList();
    observers.endUnless(it -> ChannelArrival.of(it).channel().verdict().allowsData());
    if (!ending.isEmpty()) {
      schedule(LAST_WORDS, () -> ending.forEach(it -> it.transportSession().close()));
    }
  }

  /** Tells every observer that it must register again. */
  public void endObservations() {
    observers.endUnless(it -> false);
  }
}
