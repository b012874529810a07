package org.ubipri.prisec.cli.gateway;

import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.backup.DatabaseMove;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.counters.Takeover;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code prisec gateway move}. */
@Command(
    name = "move",
    description =
        "Move the data from SQLite to the PostgreSQL database that the settings name. Stop the gateway first.",
    footer = "  prisec gateway move")
final class MoveCommand implements Runnable {
  @Mixin private final Output output = new Output();

  @Override
  public void run() {
    GatewayHome home = GatewayHome.locate();
    DatabaseMove.Moved moved = Administration.moveToPostgres(home, AdminCommand.actor());
    output.print(
        () -> moved,
        out -> {
          out.println(
              Text.printable(
                  "Moved %s to %s. Give each other replica a copy of %s."
                      .formatted(
                          DeviceText.count(moved.devices()), moved.database(), home.keys())));
          if (moved.secretsRefused()) {
            out.println(
                "The high-water mark was missing, so the devices are refused. " + Takeover.ADVICE);
          }
          out.println(
              Text.printable(
                  "The SQLite file is now "
                      + moved.kept()
                      + ". It can no longer serve these secrets."));
        });
  }
}
