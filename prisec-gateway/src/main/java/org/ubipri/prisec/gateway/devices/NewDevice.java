package org.ubipri.prisec.gateway.devices;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.gateway.devices.own.TypedKeys;

/**
 * A device to enrol, as it was typed.
 *
 * @param level an access level, or {@code rules}
 * @param cipher that of its base context; by default the strongest among its ciphers
 * @param ciphers families or ciphers that its grants may use; by default any
 * @param acceptKeyBits an exception to its floor: 128 or 192; by default none
 * @param keys its own; by default the gateway makes a secret
 */
public record NewDevice(
    @Nullable String id,
    @Nullable String level,
    @Nullable String environment,
    @Nullable String owner,
    @Nullable List<String> groups,
    @Nullable String profile,
    @Nullable String cipher,
    @Nullable List<String> ciphers,
    @Nullable Integer acceptKeyBits,
    @Nullable TypedKeys keys) {

  /** Without an exception, or keys of its own. */
  public NewDevice(
      @Nullable String id,
      @Nullable String level,
      @Nullable String environment,
      @Nullable String owner,
      @Nullable List<String> groups,
      @Nullable String profile,
      @Nullable String cipher,
      @Nullable List<String> ciphers) {
    this(id, level, environment, owner, groups, profile, cipher, ciphers, null, null);
  }

  public NewDevice with(@Nullable TypedKeys own) {
    return new NewDevice(
        id, level, environment, owner, groups, profile, cipher, ciphers, acceptKeyBits, own);
  }
}
