package org.ubipri.prisec.cli.gateway;

import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.keys.Keys;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine.Command;

/** {@code prisec gateway rotate-key}. */
@Command(
    name = "rotate-key",
    description = "Seal every device's secret under a new key. Devices notice nothing.",
    footer = "  prisec gateway rotate-key")
final class RotateKeyCommand extends StoreCommand {
  @Override
  void run(Workspace workspace) {
    Keys.Rotation rotation = workspace.store().keys().rotate(Workspace.actor());
    String id = rotation.key();
    if (!rotation.lacking().isEmpty()) {
      throw new UnavailableException(
          Text.printable(
              "Key %s was added, but seals nothing yet. Copy %s to %s, and run this again."
                  .formatted(
                      id, workspace.store().home().keys(), String.join(", ", rotation.lacking()))));
    }
    report(
        JsonOutput.object().put("key", id),
        "Every secret is now sealed under key "
            + id
            + ". Once no backup needs an older key, end it with 'prisec keys retire'.");
  }
}
