package org.ubipri.prisec.cli.gateway;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.audit.AuditEvent;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code prisec gateway audit}. */
@Command(
    name = "audit",
    description = "Show the audit log, newest first.",
    footer = "  prisec gateway audit --device lamp --kind refusal --limit 10")
final class AuditCommand extends AdminCommand {
  @Option(names = "--device", paramLabel = "ID", description = "Only this device's events.")
  private @Nullable String device;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description = "Only admin, decision or refusal.",
      completionCandidates = Choices.EventKinds.class)
  private @Nullable String kind;

  @Option(names = "--limit", paramLabel = "N", description = "How many events; 50 by default.")
  private int limit = 50;

  @Override
  void run(Administration admin) {
    if (limit < 1) {
      throw new InvalidInputException("The limit must be at least 1.");
    }
    List<AuditEvent> events =
        admin.events(device, kind == null ? null : AuditEvent.Kind.parse(kind), limit);
    output.print(() -> events, out -> DeviceText.events(events, out));
  }
}
