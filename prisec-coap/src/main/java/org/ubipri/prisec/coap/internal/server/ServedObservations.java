package org.ubipri.prisec.coap.internal.server;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.observe.ObserveRelation;
import org.eclipse.californium.elements.config.Configuration;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;
import org.ubipri.prisec.coap.internal.bounds.QuotaMap;
import org.ubipri.prisec.coap.internal.bounds.ResponseBody;

/**
 * The peers that observe this endpoint's resources. Every notification is checked as it is sent;
 * this list is for ending the observations of resources that stay quiet, and for bounding them.
 */
public final class ServedObservations {
  private static final int MAX_PER_PEER = 64;

  /** Takes the stack's usual way down, where it is replaced by the signal for its verdict. */
  public static final class End extends Response {
    private final boolean makesWay;

    private End(boolean makesWay) {
      super(ResponseCode.SERVICE_UNAVAILABLE, true);
      this.makesWay = makesWay;
    }

    /** Then it goes out as it is: renewing would not help. */
    boolean makesWay() {
      return makesWay;
    }
  }

  private final QuotaMap<Exchange, Exchange> observations;

  /** The count stays below Californium's own, past which it would take none from anyone. */
  public ServedObservations(Configuration config, LongSupplier bytes) {
    int capacity = config.get(CoapConfig.MAX_SERVER_OBSERVES);
    int inAll = capacity == 0 ? Integer.MAX_VALUE : capacity - capacity / 16;
    observations =
        new QuotaMap<>(new QuotaMap.Limits(MAX_PER_PEER, inAll, bytes, null), it -> end(it, true));
  }

  /** RFC 7641, section 4.1: a server that cannot add an observer answers a plain GET. */
  public void declineWithoutRoom(Exchange exchange, Request request) {
    if (request.getOptions().hasObserve() && request.isObserve() && !hasRoomFor(exchange)) {
      request.getOptions().removeObserve();
    }
  }

  /** Whether the sender may have one more observation. One that replaces another always fits. */
  private boolean hasRoomFor(Exchange exchange) {
    String device = VerifiedSource.of(exchange).device();
    return liveOf(device).stream().anyMatch(other -> replaces(exchange, other))
        || observations.hasRoomFor(device, HeapShare.EXCHANGE_BYTES);
  }

  /** Whether an address that no Echo has proved comes with the token of another's observation. */
  boolean couldEndAnothers(Exchange exchange) {
    Arrival arrival = Arrival.of(exchange);
    return !arrival.session().echo().hasVerified(arrival.getPeerAddress())
        && live().stream()
            .filter(other -> other.getRequest().getToken().equals(exchange.getRequest().getToken()))
            .map(Arrival::of)
            .anyMatch(
                other ->
                    other.getPeerAddress().equals(arrival.getPeerAddress())
                        && !other.device().equals(arrival.device()));
  }

  /** Call it for every notification. The first ends the observations that this one replaces. */
  public void add(Exchange exchange, Response notification) {
    String device = VerifiedSource.of(exchange).device();
    if (observations.get(exchange) == null) {
      for (Exchange other : liveOf(device)) {
        if (replaces(exchange, other)) {
          observations.remove(other);
          other.getRelation().cancel();
        }
      }
    }
    long bytes = HeapShare.EXCHANGE_BYTES + ResponseBody.bytesOf(exchange, notification);
    observations.put(device, exchange, exchange, bytes);
  }

  List<Exchange> live() {
    return keepLive(observations.all());
  }

  public void endUnless(Predicate<Exchange> mayGoOn) {
    for (Exchange exchange : live()) {
      if (!mayGoOn.test(exchange)) {
        end(exchange, false);
      }
    }
  }

  /** Drops the observations of a session that has ended, and so can be told nothing. */
  public void cancelIn(String device, Object session) {
    for (Exchange exchange : liveOf(device)) {
      if (VerifiedSource.of(exchange).session().equals(session)) {
        observations.remove(exchange);
        exchange.getRelation().cancel();
      }
    }
  }

  /** Not confirmable: a peer that never acknowledges would keep the memory that is to be freed. */
  public static Response makingWay(Exchange exchange) {
    Response last = new Response(ResponseCode.SERVICE_UNAVAILABLE, true);
    ObserveRelation relation = exchange.getRelation();
    if (relation != null) {
      relation.onSend(last);
    }
    last.setType(CoAP.Type.NON);
    return last;
  }

  /** Readies our reply to go in place of the application's, which also ends an observation. */
  public static Response inPlaceOf(Exchange exchange, Response original, Response reply) {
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
    return reply;
  }

  private static void end(Exchange exchange, boolean makesWay) {
    Response end = new End(makesWay);
    end.setDestinationContext(VerifiedSource.of(exchange));
    exchange.execute(
        () -> {
          if (isLive(exchange)) {
            exchange.setResponse(end);
            exchange.getEndpoint().sendResponse(exchange, end);
          }
        });
  }

  private List<Exchange> liveOf(String device) {
    return keepLive(observations.of(device));
  }

  private List<Exchange> keepLive(List<Exchange> known) {
    List<Exchange> live = new ArrayList<>();
    for (Exchange exchange : known) {
      if (isLive(exchange)) {
        live.add(exchange);
      } else {
        observations.remove(exchange);
      }
    }
    return live;
  }

  /**
   * A client that has moved registers again with its token. One that has restarted has a new token;
   * under a grant it also has a new grant, which ends its old observations, but under a base
   * context only the target gives it away (RFC 7641, section 3.1, allows one for each).
   */
  private static boolean replaces(Exchange exchange, Exchange other) {
    Request request = exchange.getRequest();
    Request earlier = other.getRequest();
    VerifiedSource first = VerifiedSource.of(other);
    return VerifiedSource.of(exchange).owner().equals(first.owner())
        && request.getOptions().getUriPath().equals(earlier.getOptions().getUriPath())
        && request.getOptions().getUriQuery().equals(earlier.getOptions().getUriQuery())
        && request.getOptions().getAccept() == earlier.getOptions().getAccept()
        && Arrays.equals(request.getPayload(), earlier.getPayload())
        && (request.getToken().equals(earlier.getToken()) || !first.isUnderGrant());
  }

  private static boolean isLive(Exchange exchange) {
    return !exchange.getRelation().isCanceled();
  }
}
