package org.ubipri.prisec.cli.gateway;

import java.util.List;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.replicas.Replica;
import picocli.CommandLine.Command;

/** {@code prisec gateway replicas}. */
@Command(
    name = "replicas",
    description = "List the gateways that share the database.",
    footer = "  prisec gateway replicas --json")
final class ReplicasCommand extends AdminCommand {
  @Override
  void run(Administration admin) {
    List<Replica> replicas = admin.replicas();
    Table table = new Table("Name", "Status", "Last seen", "Policy", "Listeners", "Problems");
    for (Replica it : replicas) {
      table.row(
          it.name(),
          it.status(),
          DeviceText.timeOf(it.seenAt(), ""),
          it.policy(),
          String.join(" ", it.listeners()),
          String.join(" ", it.problems()));
    }
    String none = admin.whyNoReplicas();
    output.print(() -> replicas, replicas.isEmpty() ? out -> out.println(none) : table::print);
  }
}
