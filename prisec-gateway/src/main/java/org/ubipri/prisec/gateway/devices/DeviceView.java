package org.ubipri.prisec.gateway.devices;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A device as it is listed. It holds no secret.
 *
 * @param level the one that holds now, and {@code source} whose word it is
 * @param levelUnderBlock the operator's level that unblocking brings back, if one is known
 * @param expiresAt when the environment becomes unknown
 * @param minKeyBits the floor, unless it is Blocked; a listener's environment may raise it
 * @param acceptKeyBits the fewest that are accepted from it as an exception to that floor
 * @param noChallenge whether durable claims stand in for Echo
 * @param cipher that of its base context
 * @param credentials whether its secret has been exported
 */
public record DeviceView(
    String id,
    String level,
    String environment,
    String source,
    @Nullable String levelUnderBlock,
    @Nullable Instant expiresAt,
    @Nullable Integer minKeyBits,
    @Nullable Integer acceptKeyBits,
    boolean noChallenge,
    @Nullable String owner,
    List<String> groups,
    @Nullable String profile,
    List<String> ciphers,
    String cipher,
    String senderId,
    String credentials,
    @Nullable Instant lastSeen) {}
