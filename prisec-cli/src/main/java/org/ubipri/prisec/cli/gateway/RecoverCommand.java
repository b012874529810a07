package org.ubipri.prisec.cli.gateway;

import org.ubipri.prisec.gateway.store.FleetRecovery;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code prisec gateway recover}. */
@Command(
    name = "recover",
    description =
        "Make a PostgreSQL database safe again after a restore. Run it on each replica before any starts.",
    footer = "  prisec gateway recover")
final class RecoverCommand extends StoreCommand {
  @Option(
      names = "--without-mark",
      description =
          "No replica's high-water mark is left: refuse each device until its next export.")
  private boolean withoutMark;

  @Override
  void run(Workspace workspace) {
    FleetRecovery.Recovered recovered =
        FleetRecovery.run(workspace.store(), Workspace.actor(), withoutMark);
    report(
        recovered,
        (withoutMark
                ? "The devices are refused. Run 'prisec device export --new'."
                : "Raised the counters of "
                    + DeviceText.count(recovered.devices())
                    + " above this replica's mark.")
            + " Repeat any block, rotation, removal or revocation that the database has lost, and start the replicas.");
  }
}
