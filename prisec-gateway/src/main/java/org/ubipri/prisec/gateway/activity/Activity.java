package org.ubipri.prisec.gateway.activity;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Offer;

/**
 * What a gateway last heard from a device.
 *
 * @param seenAt the last verified request
 * @param cipher that of its last grant or request
 * @param problem a refusal's reason, or a failure on a route
 * @param rotationDueAt when its base context reached a usage limit
 * @param challengedAt when it was last asked for an Echo because its replay window was not known
 * @param offer its last request for a grant, which is parsed only when it is needed
 * @param listener the environment of the listener that it used, if that is tied to one
 */
public record Activity(
    @Nullable Instant seenAt,
    @Nullable String address,
    @Nullable String cipher,
    @Nullable Instant problemAt,
    @Nullable String problem,
    @Nullable String problemDetail,
    @Nullable Instant rotationDueAt,
    @Nullable Instant challengedAt,
    @JsonIgnore @Nullable Supplier<Offer> offer,
    @JsonIgnore @Nullable Instant offeredAt,
    @JsonIgnore @Nullable Environment listener) {

  public static final Activity NONE =
      new Activity(null, null, null, null, null, null, null, null, null, null, null);

  /** The offer, unless it came from an earlier holder, which may have been other hardware. */
  public @Nullable Offer offerSince(Instant made) {
    return offer != null && isSince(made, offeredAt) ? offer.get() : null;
  }

  /**
   * Whether the holder of a secret that was made then has sent requests under the base cipher
   * itself.
   */
  public boolean usedBaseContext(Instant made, Cipher base) {
    return isSince(made, belowFloorAt())
        || (isSince(made, seenAt) && base.toString().equals(cipher));
  }

  /** When such a holder last sent a request that verified. */
  public Optional<Instant> lastHeardSince(Instant made) {
    return Stream.of(offeredAt, seenAt, belowFloorAt())
        .filter(time -> isSince(made, time))
        .max(Comparator.naturalOrder());
  }

  public boolean wasChallengedSince(Instant made) {
    return isSince(made, challengedAt);
  }

  /** Whether no request of such a holder has got past the last challenge. */
  public boolean ignoresChallenge(Instant made) {
    return challengedAt != null
        && isSince(made, challengedAt)
        && lastHeardSince(challengedAt).isEmpty()
        && !(isSince(challengedAt, problemAt) && !Reason.REPLAY.name().equals(problem));
  }

  /** When its base cipher was refused, if that was its last failure. */
  private @Nullable Instant belowFloorAt() {
    return Reason.BELOW_FLOOR.name().equals(problem) ? problemAt : null;
  }

  private static boolean isSince(Instant made, @Nullable Instant time) {
    return time != null && time.toEpochMilli() >= made.toEpochMilli();
  }
}
