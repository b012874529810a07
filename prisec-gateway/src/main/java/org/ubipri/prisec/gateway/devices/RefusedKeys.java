package org.ubipri.prisec.gateway.devices;

import java.util.List;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.gateway.endings.Ending;

/**
 * Own keys that are refused because their high-water mark is lost. The device may have no others,
 * so they can be given again, and then nothing else says how far the gateway had counted.
 */
record RefusedKeys(DeviceTable table) {
  /** Half a year of the clock, or a thousand of the largest blocks, beyond what a backup knows. */
  private static final long UNRECORDED = 1L << 26;

  private static final int PAGE = 1000;

  /** Has each start far above its last known number if it comes again. Call it inside a write. */
  void skipUnknownNumbers() {
    List<Ending> page = pageAfter("");
    while (!page.isEmpty()) {
      table.endings().record(page);
      page = pageAfter(page.get(page.size() - 1).name());
    }
  }

  private List<Ending> pageAfter(String serverKey) {
    long now = Math.max(SequenceClock.now(), SequenceClock.FIRST);
    return table
        .database()
        .list(
            "SELECT server_key, sequence_offset, next_sequence_number FROM devices WHERE server_key > ? AND secret_state = ? ORDER BY server_key LIMIT ?",
            (row, n) -> {
              long lead = Math.max(0, row.getLong(3) - now);
              return new Ending(
                  Ending.Kind.KEY, row.getString(1), row.getLong(2) + lead + UNRECORDED, true);
            },
            serverKey,
            Credential.State.UNSAFE.name(),
            PAGE);
  }
}
