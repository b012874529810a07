package org.ubipri.prisec.coap.internal.channel;

import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.KeyMID;
import org.eclipse.californium.core.network.interceptors.MessageInterceptorAdapter;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.bounds.Perishable;
import org.ubipri.prisec.coap.internal.bounds.RecentExchanges;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.Decoding;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.coap.internal.wire.Requests;

/** Tells a retransmission from a new request before the deduplicator, and repeats a kept reply. */
public final class ChannelGate extends MessageInterceptorAdapter {
  private final UdpDataSerializer serializer = new UdpDataSerializer();
  private final Reporter reporter;
  private final RecentExchanges recent;
  private final ChannelLayer serving;
  private volatile boolean admitting = true;

  public ChannelGate(Reporter reporter, RecentExchanges recent, ChannelLayer serving) {
    this.serving = serving;
    this.reporter = reporter;
    this.recent = recent;
  }

  public void stopAdmitting() {
    admitting = false;
  }

  @Override
  public void receiveRequest(Request request) {
    ChannelArrival arrival = (ChannelArrival) request.getSourceContext();
    String objection = objectionTo(request);
    if (objection != null) {
      arrival.report(reporter, Reason.UNSUPPORTED_OPTION, objection);
      answer(request, arrival, Replies.diagnostic(ResponseCode.BAD_OPTION, objection));
      return;
    }
    KeyMID key = new KeyMID(request.getMID(), arrival.getPeerAddress());
    // In this order, since an exchange turns into its reply and never back.
    Exchange earlier = recent.find(key);
    RecentExchanges.SentReply reply = recent.replyTo(key);
    // Only the response to a GET lapses, and that may simply run again.
    boolean anew =
        Requests.isSafe(request)
            && (reply != null
                ? reply.hasLapsed()
                : earlier != null && Perishable.hasLapsed(earlier.getCurrentResponse()));
    RecentRequests requests = arrival.channel().requests();
    long next = requests.next();
    long number =
        requests.numberOf(request.getMID(), request.getBytes(), request.getNanoTimestamp(), anew);
    arrival.identify(number, number < next);
    if (reply != null && reply.request().equals(arrival.request())) {
      repeat(request, arrival, reply);
    } else if (number == next && !admitting && !Requests.continuesResponse(request)) {
      // It is answered, since no other server could read its retransmission.
      Response later = Replies.diagnostic(ResponseCode.SERVICE_UNAVAILABLE, "The server stops.");
      later.getOptions().setMaxAge(Replies.SHORTEST_WAIT.toSeconds());
      answer(request, arrival, later);
    }
  }

  /** The place or the policy may have changed since the reply first left. */
  private void repeat(Request request, ChannelArrival arrival, RecentExchanges.SentReply reply) {
    Verdict verdict = arrival.channel().verdictOn(request);
    if (verdict.allowsData() || !reply.holdsData()) {
      request.cancel();
      arrival.transportSession().send(reply.datagram());
    } else {
      boolean hasRun = !Requests.isSafe(request) && !Requests.precedesLastBlock(request);
      answer(request, arrival, serving.refusal(arrival.channel(), verdict, hasRun));
    }
  }

  private static @Nullable String objectionTo(Request request) {
    if (request.getOptions().hasOscore()) {
      return "This port takes no OSCORE.";
    }
    return Requests.hasTooManyOptions(request, request.getMessageSize())
        ? "It has over " + Requests.MAX_OPTIONS + " options."
        : Decoding.objectionTo(request);
  }

  private void answer(Request request, ChannelArrival arrival, Response response) {
    request.cancel();
    arrival.transportSession().send(serializer.getByteArray(Replies.atOnceTo(request, response)));
  }
}
