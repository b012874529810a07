package org.ubipri.prisec.cli.gateway;

import java.nio.file.Path;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code prisec gateway restore}. */
@Command(
    name = "restore",
    description = "Replace the database with a backup. Stop the gateway first.",
    footer = {
      "  prisec gateway restore monday.db",
      "  prisec gateway restore monday.db --old-gateway-is-gone"
    })
final class RestoreCommand implements Runnable {
  @Mixin private final Output output = new Output();
  @Mixin private final TakeoverOption takeover = new TakeoverOption();

  @Parameters(paramLabel = "FILE", description = "The backup.")
  private Path file = Path.of("");

  @Override
  public void run() {
    Backups.Restored restored =
        Administration.restore(
            GatewayHome.locate(), file, AdminCommand.actor(), takeover.isGiven());
    output.print(
        () -> restored,
        out -> {
          out.println("Restored " + DeviceText.count(restored.devices()) + ".");
          takeover.linesFor(restored.aftermath()).forEach(out::println);
          if (restored.replaced() != null) {
            out.println(Text.printable("The earlier database is now " + restored.replaced() + "."));
          }
        });
  }
}
