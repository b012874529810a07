package org.ubipri.prisec.gateway.forwarding.mqtt;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A message from a broker.
 *
 * @param packetId the broker gives it to no other until this one is acknowledged; 0 at QoS 0
 * @param resent whether the broker has tried to send it before
 * @param content null if it is only the replay of a retained message
 * @param timeLeft before it expires, if its sender has set that
 */
public record IncomingMessage(
    int packetId, boolean resent, @Nullable Publication content, @Nullable Duration timeLeft) {}
