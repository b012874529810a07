package org.ubipri.prisec.gateway.requests;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.Peer;

/** What a destination is told of the device behind a request. It comes from the gateway alone. */
public record Sender(
    Peer peer, @Nullable String owner, @Nullable String idempotencyKey, Instant receivedAt) {}
