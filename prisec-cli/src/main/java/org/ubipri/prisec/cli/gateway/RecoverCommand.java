package org.ubipri.prisec.cli.gateway;

import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.backup.DatabaseRecovery;
import org.ubipri.prisec.gateway.replicas.Deployment.Means;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code prisec gateway recover}. */
@Command(
    name = "recover",
    description =
        "Make a database safe again after PostgreSQL's restore or a move to a new machine. Run it on each replica before any starts.",
    footer = "  prisec gateway recover")
final class RecoverCommand extends AdminCommand {
  @Option(
      names = "--without-mark",
      description =
          "No replica's high-water mark is left: refuse each device until its next export.")
  private boolean withoutMark;

  @Mixin private final TakeoverOption takeover = new TakeoverOption();

  @Override
  void run(Administration admin) {
    if (withoutMark && takeover.isGiven()) {
      throw new InvalidInputException(
          "--without-mark refuses the secrets, and --old-gateway-is-gone keeps them. Give one.");
    }
    Means means = takeover.isGiven() ? Means.TAKEOVER : withoutMark ? Means.REFUSAL : Means.MARK;
    DatabaseRecovery.Recovered recovered = admin.recover(actor(), means);
    output.print(
        () -> recovered,
        out -> {
          out.println("Recovered " + DeviceText.count(recovered.devices()) + ".");
          takeover.linesFor(recovered.aftermath()).forEach(out::println);
        });
  }
}
