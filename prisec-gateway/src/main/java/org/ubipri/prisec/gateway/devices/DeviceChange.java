package org.ubipri.prisec.gateway.devices;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A change to a device's description. Null keeps a value, and an empty one removes it. */
public record DeviceChange(
    @Nullable String owner,
    @Nullable List<String> groups,
    @Nullable String profile,
    @Nullable List<String> ciphers) {}
