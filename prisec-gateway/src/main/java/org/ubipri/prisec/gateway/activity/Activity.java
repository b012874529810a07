package org.ubipri.prisec.gateway.activity;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a gateway last heard from a device.
 *
 * @param seenAt the last verified request
 * @param cipher that of its last grant or request
 * @param problem a refusal's reason, or a failure on a route
 * @param rotationDueAt when its base context reached a usage limit
 */
public record Activity(
    @Nullable Instant seenAt,
    @Nullable String address,
    @Nullable String cipher,
    @Nullable Instant problemAt,
    @Nullable String problem,
    @Nullable String problemDetail,
    @Nullable Instant rotationDueAt) {

  public static final Activity NONE = new Activity(null, null, null, null, null, null, null);
}
