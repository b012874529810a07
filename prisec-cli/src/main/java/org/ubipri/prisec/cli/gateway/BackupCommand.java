package org.ubipri.prisec.cli.gateway;

import java.nio.file.Path;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.common.GatewayHome;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code prisec gateway backup}. */
@Command(
    name = "backup",
    description = "Copy the database to a new file. The gateway may be running.",
    footer = "  prisec gateway backup --out monday.db")
final class BackupCommand implements Runnable {
  @Mixin private final Output output = new Output();

  @Option(names = "--out", required = true, paramLabel = "FILE", description = "The file to write.")
  private Path file = Path.of("");

  @Override
  public void run() {
    GatewayHome home = GatewayHome.locate();
    Administration.backUp(home, file, AdminCommand.actor());
    String line =
        "Wrote "
            + file
            + ". Its secrets open only with "
            + home.keys()
            + "; keep a copy of that elsewhere.";
    output.report(JsonOutput.object().put("file", file.toString()), line);
  }
}
