package org.ubipri.prisec.coap.internal.server;

import java.security.MessageDigest;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;
import org.ubipri.prisec.coap.internal.bounds.QuotaMap;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.session.RequestOutcome;

/**
 * Responses that wait for a stronger grant. If the floor rises while an unsafe request is running,
 * its response may not go out under the old cipher, and the request may not be run again.
 */
final class HeldResponses {
  private static final int MAX_PER_PEER = 32;

  @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
  private record Held(
      byte[] ticket, RequestOutcome.Replied reply, Object owner, Object transferScope) {
    /** Without the message, which would print its plaintext. */
    @Override
    public String toString() {
      return "Held[hidden]";
    }
  }

  private final QuotaMap<byte[], Held> responses;
  private final RandomGenerator random;

  HeldResponses(RandomGenerator random, LongSupplier bytes) {
    this.responses =
        new QuotaMap<>(
            new QuotaMap.Limits(MAX_PER_PEER, Integer.MAX_VALUE, bytes, QuotaMap.GIVEN_UP),
            held -> {});
    this.random = random;
  }

  /** Returns the ticket. The peer's oldest response makes way if it has too many. */
  byte[] hold(Arrival arrival, Response response, @Nullable List<String> exit) {
    byte[] ticket = new byte[Signal.TICKET_BYTES];
    random.nextBytes(ticket);

    OscoreSession session = arrival.session();
    RequestOutcome.Replied reply = new RequestOutcome.Replied(response, exit);
    Held held = new Held(ticket, reply, session.owner(), session.transferScope());
    long bytes = (long) response.getPayloadSize() + HeapShare.EXCHANGE_BYTES;
    responses.put(arrival.device(), ticket, held, bytes);
    return ticket;
  }

  /** What this peer has under that ticket. A block loses all but its exit's responses. */
  RequestOutcome claim(Arrival arrival, byte[] ticket) {
    for (Held held : responses.of(arrival.device())) {
      if (MessageDigest.isEqual(held.ticket(), ticket)
          && held.owner().equals(arrival.session().owner())
          && (held.reply().exit() != null
              || held.transferScope().equals(arrival.session().transferScope()))) {
        return held.reply();
      }
    }
    return RequestOutcome.Bare.LOST;
  }

  void expire() {
    responses.expire(QuotaMap.EXCHANGE_LIFETIME);
  }
}
