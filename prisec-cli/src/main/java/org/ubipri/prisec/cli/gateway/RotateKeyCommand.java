package org.ubipri.prisec.cli.gateway;

import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.keys.KeyRotation;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine.Command;

/** {@code prisec gateway rotate-key}. */
@Command(
    name = "rotate-key",
    description = "Seal every device's secret under a new key. Devices notice nothing.",
    footer = "  prisec gateway rotate-key")
final class RotateKeyCommand extends AdminCommand {
  @Override
  void run(Administration admin) {
    KeyRotation.Result rotation = admin.keyRotation().rotate(actor());
    String id = rotation.key();
    if (!rotation.lacking().isEmpty()) {
      throw new UnavailableException(
          Text.printable(
              "Key %s was added, but seals nothing yet. Copy %s to %s, and run this again."
                  .formatted(id, admin.home().keys(), String.join(", ", rotation.lacking()))));
    }
    report(
        JsonOutput.object().put("key", id),
        "Every secret is now sealed under key "
            + id
            + ". Once no backup needs an older key, end it with 'prisec keys retire'.");
  }
}
