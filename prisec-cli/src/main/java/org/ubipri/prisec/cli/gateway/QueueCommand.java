package org.ubipri.prisec.cli.gateway;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.queue.Backlog;
import org.ubipri.prisec.gateway.queue.QueueState;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code prisec gateway queue}. */
@Command(
    name = "queue",
    description = "Show the routes' queues, and deal with messages that were set aside.",
    subcommands = {
      QueueCommand.Status.class,
      QueueCommand.Show.class,
      QueueCommand.Retry.class,
      QueueCommand.Drop.class
    },
    footer = {"  prisec gateway queue status", "  prisec gateway queue retry --route /readings"})
final class QueueCommand {
  private QueueCommand() {}

  @Command(
      name = "status",
      description = "Show each queue's depth and its oldest message.",
      footer = "  prisec gateway queue status --json")
  static final class Status extends AdminCommand {
    @Override
    void run(Administration admin) {
      List<QueueState> queues = admin.backlog().queues();
      Table table = new Table("Route", "Waiting", "Oldest", "Set aside", "Full", "Problem");
      for (QueueState it : queues) {
        Long bound = it.maxBytes();
        table.row(
            it.route(),
            it.waiting(),
            DeviceText.timeOf(it.oldest(), ""),
            it.setAside(),
            bound == null ? "" : 100 * it.bytes() / bound + "%",
            bound == null
                ? "The settings give this route no queue."
                : Objects.toString(it.problem(), ""));
      }
      output.print(
          () -> queues,
          queues.isEmpty() ? out -> out.println("No route has a queue.") : table::print);
    }
  }

  private abstract static class Filtered extends AdminCommand {
    @Option(names = "--route", paramLabel = "PATH", description = "Only this route's messages.")
    private @Nullable String route;

    @Option(names = "--device", paramLabel = "ID", description = "Only this device's messages.")
    private @Nullable String device;

    final Backlog.Choice choice(@Nullable Long id) {
      return new Backlog.Choice(id, route, device);
    }
  }

  @Command(
      name = "list",
      description = "List the messages that were refused or have expired, oldest first.",
      footer = "  prisec gateway queue list --device lamp --limit 10")
  static final class Show extends Filtered {
    @Option(names = "--limit", paramLabel = "N", description = "How many messages; 50 by default.")
    private int limit = 50;

    @Override
    void run(Administration admin) {
      if (limit < 1) {
        throw new InvalidInputException("The limit must be at least 1.");
      }
      List<Backlog.SetAside> messages = admin.backlog().setAside(choice(null), 0, limit);
      Table table = new Table("Id", "Route", "Device", "Received", "Cause");
      messages.forEach(
          it ->
              table.row(
                  it.id(),
                  it.route(),
                  it.device(),
                  DeviceText.timeOf(it.receivedAt(), ""),
                  it.cause()));
      output.print(
          () -> messages,
          messages.isEmpty() ? out -> out.println("No such message is set aside.") : table::print);
    }
  }

  private abstract static class Changing extends Filtered {
    @Parameters(arity = "0..1", paramLabel = "MESSAGE", description = "One message's id.")
    private @Nullable Long id;

    @Option(names = "--all", description = "Every message that is set aside.")
    private boolean all;

    final Backlog.Choice choice() {
      return choice(id).confirmed(all);
    }

    final void reportCount(String verb, long count) {
      report(
          JsonOutput.object().put("messages", count),
          verb + " " + count + (count == 1 ? " message." : " messages."));
    }
  }

  @Command(
      name = "retry",
      description = "Queue messages that were set aside again.",
      footer = "  prisec gateway queue retry --all")
  static final class Retry extends Changing {
    @Override
    void run(Administration admin) {
      reportCount("Queued", admin.backlog().retry(actor(), choice()));
    }
  }

  @Command(
      name = "drop",
      description = "Delete messages that were set aside, for good.",
      footer = "  prisec gateway queue drop --device lamp")
  static final class Drop extends Changing {
    @Override
    void run(Administration admin) {
      reportCount("Dropped", admin.backlog().drop(actor(), choice()));
    }
  }
}
