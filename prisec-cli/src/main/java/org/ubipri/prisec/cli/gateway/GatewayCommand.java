package org.ubipri.prisec.cli.gateway;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.ExitCode;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.common.GatewayHome;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code prisec gateway}. */
@Command(
    name = "gateway",
    description = "Run the CoAP gateway until it is stopped, or look after its store.",
    subcommands = {
      CheckCommand.class,
      AuditCommand.class,
      QueueCommand.class,
      TokenCommand.class,
      BackupCommand.class,
      RestoreCommand.class,
      RotateKeyCommand.class,
      PolicyCommand.class,
      ReplicasCommand.class,
      MoveCommand.class,
      RecoverCommand.class
    },
    footer = {
      "  prisec gateway",
      "  prisec gateway --config site.yaml --coap-port 5684",
      "  prisec gateway backup --out monday.db"
    })
public final class GatewayCommand implements Callable<Integer> {
  private static final int MAX_PORT = 65_535;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "The settings. By default gateway.yaml in $PRISEC_HOME, which the first start writes.")
  private @Nullable Path config;

  @Option(
      names = "--coap-port",
      paramLabel = "N",
      description = "The first listener's port; 0 for any free one.")
  private @Nullable Integer coapPort;

  @Option(
      names = "--http-port",
      paramLabel = "N",
      description = "The admin API's port; 0 for any free one.")
  private @Nullable Integer httpPort;

  @Spec private CommandSpec command;

  @Override
  public Integer call() throws InterruptedException {
    requirePort(coapPort);
    requirePort(httpPort);
    ServiceLog.start();
    GatewayHome home = GatewayHome.locate();
    Gateway gateway = Gateway.start(home, config, coapPort, httpPort);
    Runtime.getRuntime().addShutdownHook(new Thread(gateway::close, "gateway-stop"));

    Table table = new Table();
    gateway.coapAddresses().forEach(address -> table.row("CoAP", address));
    table.row("Admin API", gateway.adminAddress());
    if (Files.exists(home.adminToken())) {
      table.row("Admin token", "in " + home.adminToken());
    }
    table.row("Settings", config != null ? config : home.config());
    PrintWriter out = command.commandLine().getOut();
    table.print(out);
    out.println("The gateway is ready.");
    // Only a signal ends it.
    new CountDownLatch(1).await();
    return ExitCode.DONE;
  }

  private static void requirePort(@Nullable Integer port) {
    if (port != null && (port < 0 || port > MAX_PORT)) {
      throw new InvalidInputException("A port is from 0 to " + MAX_PORT + ", not " + port + ".");
    }
  }
}
