package org.ubipri.prisec.gateway.keys;

import java.util.List;
import org.ubipri.prisec.error.UnavailableException;

/** A table with a sealed value for each device. No key is retired while one of them needs it. */
public interface SealedRows {
  /** {@code key} is empty for a value that is damaged, or not sealed yet. */
  record Row(String device, String key) {}

  /** What the values are, in the plural. */
  String name();

  /** What has one such value each. Its id stands for the device's throughout. */
  default String holders() {
    return "devices";
  }

  /** In order of the devices' ids, and no more than one short write can seal anew. */
  List<Row> page(String after);

  /**
   * Seals values anew, inside a write. They are read again, since they may have changed.
   *
   * @return why some did not open; those stay as they are
   */
  List<UnavailableException> reseal(List<String> devices, Vault vault);
}
