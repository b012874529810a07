package org.ubipri.prisec.gateway.devices;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change to a device's description. Null keeps a value, and an empty one removes it.
 *
 * @param acceptKeyBits an exception to its floor: 128 or 192, or 0 for none
 * @param noChallenge whether durable claims stand in for Echo, which its client cannot answer
 */
public record DeviceChange(
    @Nullable String owner,
    @Nullable List<String> groups,
    @Nullable String profile,
    @Nullable List<String> ciphers,
    @Nullable Integer acceptKeyBits,
    @Nullable Boolean noChallenge) {
  public static final DeviceChange NONE = new DeviceChange(null, null, null, null, null, null);
}
