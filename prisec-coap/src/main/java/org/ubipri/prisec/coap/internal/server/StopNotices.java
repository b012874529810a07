package org.ubipri.prisec.coap.internal.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.MessageExchangeStore;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.MessageCallback;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.internal.oscore.SequenceNumbers;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.coap.internal.wire.WireSerializer;

/**
 * Tells observers that their endpoint stops. The notices go straight to the socket, since
 * Californium may have stopped the stack's threads first, and nothing is left to retransmit them.
 */
public final class StopNotices {
  private final ServingRules rules;
  private final Connector connector;
  private final MessageExchangeStore messageIds;

  public StopNotices(ServingRules rules, Connector connector, MessageExchangeStore messageIds) {
    this.rules = rules;
    this.connector = connector;
    this.messageIds = messageIds;
  }

  /** Ends the observations, and completes once the notices have left. */
  public CompletableFuture<Void> send(List<Exchange> observations) {
    return CompletableFuture.allOf(
        observations.stream().map(this::end).toArray(CompletableFuture[]::new));
  }

  private CompletableFuture<Boolean> end(Exchange observation) {
    observation.getRelation().cancel();
    Arrival arrival = Arrival.of(observation);
    SecurityContext context = arrival.session().context();
    Response notice = context.isEphemeral() ? Replies.renew() : Replies.comeBackLater();
    notice.setType(CoAP.Type.NON).setToken(observation.getRequest().getToken());
    notice.setDestinationContext(arrival);
    try {
      if (rules.judge(arrival.session()) instanceof Verdict.Unusable
          || messageIds.assignMessageId(notice) == Message.NONE) {
        return CompletableFuture.completedFuture(false);
      }
      MessageCodec.seal(notice, arrival.binding(), true, context);
    } catch (SequenceNumbers.TooEarly e) {
      Executor later = CompletableFuture.delayedExecutor(e.delay().toNanos(), NANOSECONDS);
      return CompletableFuture.completedFuture(observation).thenComposeAsync(this::end, later);
    } catch (ProtectionException e) {
      // This observer finds out as it would after a crash.
      return CompletableFuture.completedFuture(false);
    }
    Departure departure = new Departure();
    connector.send(new WireSerializer().serializeResponse(notice, departure));
    return departure.sent;
  }

  private static final class Departure implements MessageCallback {
    final CompletableFuture<Boolean> sent = new CompletableFuture<>();

    @Override
    public void onSent() {
      sent.complete(true);
    }

    @Override
    public void onError(Throwable error) {
      sent.complete(false);
    }

    @Override
    public void onConnecting() {}

    @Override
    public void onDtlsRetransmission(int flight) {}

    @Override
    public void onContextEstablished(EndpointContext context) {}
  }
}
