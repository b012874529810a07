package org.ubipri.prisec.gateway.activity;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Offer;

/**
 * What a gateway last heard from a device.
 *
 * @param seenAt the last verified request
 * @param cipher that of its last grant or request
 * @param problem a refusal's reason, or a failure on a route
 * @param rotationDueAt when its base context reached a usage limit
 * @param challengedAt when it was last asked for an Echo because its replay window was not known
 * @param forwardSecretAt its last request with forward secrecy
 * @param notForwardSecretAt its last without, or the last refusal for that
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
    @Nullable Instant forwardSecretAt,
    @Nullable Instant notForwardSecretAt,
    @JsonIgnore @Nullable Supplier<Offer> offer,
    @JsonIgnore @Nullable Instant offeredAt,
    @JsonIgnore @Nullable Environment listener) {

  public static final Activity NONE =
      new Activity(null, null, null, null, null, null, null, null, null, null, null, null, null);

  /**
   * The offer, unless it came from an earlier holder, which may have been other hardware, or the
   * device has since gone over to its base context.
   */
  public @Nullable Offer offerSince(Instant made) {
    Offer last = offer != null && isSince(made, offeredAt) ? offer.get() : null;
    // With a key in its offer, only the base context lacks forward secrecy.
    boolean isLeft =
        last != null
            && last.forwardSecrecy() != ForwardSecrecy.NONE
            && secrecySince(made) == SecrecyUse.STOPPED
            && isSince(Objects.requireNonNull(offeredAt), notForwardSecretAt);
    return isLeft ? null : last;
  }

  /**
   * Whether the holder of a secret that was made then has sent requests under the base cipher
   * itself.
   */
  public boolean usedBaseContext(Instant made, Cipher base) {
    return isSince(made, refusedAt()) || (isSince(made, seenAt) && base.toString().equals(cipher));
  }

  /** When such a holder last sent a request that verified. */
  public Optional<Instant> lastHeardSince(Instant made) {
    return Stream.of(offeredAt, seenAt, refusedAt())
        .filter(time -> isSince(made, time))
        .max(Comparator.naturalOrder());
  }

  public SecrecyUse secrecySince(Instant made) {
    if (forwardSecretAt == null || !isSince(made, forwardSecretAt)) {
      return isSince(made, notForwardSecretAt) ? SecrecyUse.NO : SecrecyUse.UNKNOWN;
    }
    return isSince(forwardSecretAt, notForwardSecretAt) ? SecrecyUse.STOPPED : SecrecyUse.YES;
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

  /**
   * When its base cipher or its lack of forward secrecy was refused, if that was its last failure.
   */
  private @Nullable Instant refusedAt() {
    boolean refused =
        Reason.BELOW_FLOOR.name().equals(problem)
            || Reason.NO_FORWARD_SECRECY.name().equals(problem);
    return refused ? problemAt : null;
  }

  private static boolean isSince(Instant made, @Nullable Instant time) {
    return time != null && time.toEpochMilli() >= made.toEpochMilli();
  }
}
