package org.ubipri.prisec.coap.internal.layer;

import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.Response;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.grant.Signal;

/**
 * Responses that wait for a stronger grant. If the floor rises while an unsafe request is running,
 * its response may not go out under the old cipher, and the request may not be run again.
 */
final class HeldResponses {
  private static final int MAX_PER_PEER = 32;

  /** CoAP's EXCHANGE_LIFETIME, after which the caller has given up. */
  private static final long LIFETIME = Duration.ofSeconds(247).toNanos();

  @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
  private record Held(byte[] ticket, Response response, Object transferScope, long since) {
    /** Without the message, which would print its plaintext. */
    @Override
    public String toString() {
      return "Held[since=" + since + "]";
    }
  }

  private final Map<Object, List<Held>> byOwner = new ConcurrentHashMap<>();
  private final RandomGenerator random;

  HeldResponses(RandomGenerator random) {
    this.random = random;
  }

  /** Returns the ticket. The peer's oldest response makes way if it has too many. */
  byte[] hold(Arrival arrival, Response response, long now) {
    byte[] ticket = new byte[Signal.TICKET_BYTES];
    random.nextBytes(ticket);
    Held held = new Held(ticket, response, arrival.session().transferScope(), now);
    byOwner.merge(
        arrival.session().owner(),
        List.of(held),
        (older, added) ->
            Stream.concat(added.stream(), older.stream()).limit(MAX_PER_PEER).toList());
    return ticket;
  }

  /** A copy of the response, or null if this peer has none under that ticket. */
  @Nullable Response claim(Arrival arrival, byte[] ticket) {
    for (Held held : byOwner.getOrDefault(arrival.session().owner(), List.of())) {
      if (MessageDigest.isEqual(held.ticket(), ticket)
          && held.transferScope().equals(arrival.session().transferScope())) {
        return Replies.copyOf(held.response());
      }
    }
    return null;
  }

  void expire(long now) {
    for (Object owner : byOwner.keySet()) {
      byOwner.computeIfPresent(
          owner,
          (key, all) -> {
            List<Held> kept = all.stream().filter(held -> now - held.since() < LIFETIME).toList();
            return kept.isEmpty() ? null : kept;
          });
    }
  }
}
