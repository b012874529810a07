package org.ubipri.prisec.cli.gateway;

import java.util.ArrayList;
import java.util.List;
import org.ubipri.prisec.gateway.backup.Aftermath;
import picocli.CommandLine.Option;

/** What {@code restore} and {@code recover} share: a flag, and what they say afterwards. */
final class TakeoverOption {
  @Option(
      names = "--old-gateway-is-gone",
      description =
          "On a new machine, keep the devices' secrets. The clock must be right, and the old gateway must never run again: two would repeat nonces.")
  private boolean given;

  boolean isGiven() {
    return given;
  }

  List<String> linesFor(Aftermath aftermath) {
    List<String> lines = new ArrayList<>();
    if (aftermath.repeated() > 0) {
      lines.add(
          "Put back in force %d of the blocks, rotations, removals and revocations that it lacked. 'prisec gateway audit' lists them."
              .formatted(aftermath.repeated()));
    }
    if (aftermath.cancelled() > 0) {
      lines.add(
          "Cancelled its open commands (%d), which may have run since. Send again what is still wanted."
              .formatted(aftermath.cancelled()));
    }
    if (aftermath.recordMissing()) {
      lines.add(
          "This machine has no record of what was blocked, rotated, removed or revoked since the backup, or only of a part. Repeat those changes.");
    }
    if (aftermath.refused() > 0) {
      String refused = "The secrets of " + DeviceText.count(aftermath.refused()) + " are refused";
      lines.add(
          given
              ? refused
                  + ", because their counters are ahead of this machine's clock. If that is behind, set it and run this again. Otherwise run 'prisec device export --new'."
              : refused
                  + ", because their high-water mark is not here. If the old gateway is gone for good, run this again with --old-gateway-is-gone. Otherwise run 'prisec device export --new'.");
    }
    return lines;
  }
}
