package org.ubipri.prisec.gateway.devices;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A device to enrol, as it was typed.
 *
 * @param level an access level, or {@code rules}
 * @param cipher that of its base context; by default the strongest among its ciphers
 * @param ciphers families or ciphers that its grants may use; by default any
 */
public record NewDevice(
    @Nullable String id,
    @Nullable String level,
    @Nullable String environment,
    @Nullable String owner,
    @Nullable List<String> groups,
    @Nullable String profile,
    @Nullable String cipher,
    @Nullable List<String> ciphers) {}
