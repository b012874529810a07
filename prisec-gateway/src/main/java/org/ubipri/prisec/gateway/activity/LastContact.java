package org.ubipri.prisec.gateway.activity;

import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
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
public record LastContact(
    @Nullable Offer offer,
    @Nullable Instant offeredAt,
    @Nullable Instant seenAt,
    @Nullable String cipher,
    @Nullable Instant belowFloorAt,
    @Nullable Environment listener) {

  public static final LastContact NONE = new LastContact(null, null, null, null, null, null);

  /** The offer, unless it came from an earlier holder, which may have been other hardware. */
  public @Nullable Offer offerSince(Instant made) {
    return isSince(made, offeredAt) ? offer : null;
  }

  /**
   * Whether the holder of a secret that was made then has sent requests under the base cipher
   * itself.
   */
  public boolean usedBaseContext(Instant made, Cipher base) {
    return isSince(made, belowFloorAt) || (isSince(made, seenAt) && base.toString().equals(cipher));
  }

  /** When such a holder last sent a request that verified. */
  public Optional<Instant> lastHeardSince(Instant made) {
    return Stream.of(offeredAt, seenAt, belowFloorAt)
        .filter(time -> isSince(made, time))
        .max(Comparator.naturalOrder());
  }

  private static boolean isSince(Instant made, @Nullable Instant time) {
    return time != null && time.toEpochMilli() >= made.toEpochMilli();
  }
}
