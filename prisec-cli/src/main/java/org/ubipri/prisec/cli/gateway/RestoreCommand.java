package org.ubipri.prisec.cli.gateway;

import java.io.PrintWriter;
import java.nio.file.Path;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.backup.Backups;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.queue.Salvage;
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
          tellOf(restored.messages(), out);
          if (restored.replaced() != null) {
            out.println(Text.printable("The earlier database is now " + restored.replaced() + "."));
          }
        });
  }

  private static void tellOf(Salvage.Result messages, PrintWriter out) {
    if (messages.carried() > 0) {
      out.println(
          "Kept the queued messages that were accepted after the backup (%d)."
              .formatted(messages.carried()));
    }
    if (messages.orphaned() > 0) {
      out.println(
          "The backup lacks the devices of some queued messages (%d). Those are only in the earlier database."
              .formatted(messages.orphaned()));
    }
    if (messages.incomplete()) {
      out.println(
          "The earlier database is damaged, so queued messages that were accepted after the backup may be lost.");
    }
  }
}
