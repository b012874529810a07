package org.ubipri.prisec.gateway.devices.cache;

import org.jspecify.annotations.Nullable;

/** A device's place in memory. Whoever holds it sees each change without a look-up. */
public final class DeviceEntry {
  volatile @Nullable LoadedDevice current;

  /** Guarded by {@link LoadedDevices}. */
  int retentions;

  /** Null once the device has been removed, or has made way. */
  public @Nullable LoadedDevice current() {
    return current;
  }
}
