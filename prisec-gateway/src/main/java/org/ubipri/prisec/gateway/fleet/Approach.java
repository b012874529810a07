package org.ubipri.prisec.gateway.fleet;

import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Offer;

/**
 * How a device last came to the gateway, which is what its cipher depends on besides its context.
 *
 * @param offer its last request for a grant
 * @param seenAt its last verified request, which was under {@code cipher}
 * @param belowFloorAt when its base cipher was refused, if that was its last failure
 * @param listener the environment of the listener that it used, if that is tied to one
 */
public record Approach(
    @Nullable Offer offer,
    @Nullable Instant offeredAt,
    @Nullable Instant seenAt,
    @Nullable String cipher,
    @Nullable Instant belowFloorAt,
    @Nullable Environment listener) {

  public static final Approach NONE = new Approach(null, null, null, null, null, null);

  /** The offer, unless it came from an earlier holder, which may have been other hardware. */
  public @Nullable Offer offerUnder(Secret secret) {
    return isUnder(secret, offeredAt) ? offer : null;
  }

  /** Whether the holder of this secret has sent requests under the base cipher itself. */
  public boolean usedBaseContext(Secret secret) {
    return isUnder(secret, belowFloorAt)
        || (isUnder(secret, seenAt) && secret.cipher().toString().equals(cipher));
  }

  /** When the holder of this secret last sent a request that verified. */
  public Optional<Instant> lastHeardUnder(Secret secret) {
    return Stream.of(offeredAt, seenAt, belowFloorAt)
        .filter(time -> isUnder(secret, time))
        .max(Comparator.naturalOrder());
  }

  private static boolean isUnder(Secret secret, @Nullable Instant time) {
    return time != null && time.toEpochMilli() >= secret.since().toEpochMilli();
  }
}
