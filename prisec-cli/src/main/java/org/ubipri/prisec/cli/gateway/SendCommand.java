package org.ubipri.prisec.cli.gateway;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.ExitCode;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.PayloadOptions;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.commands.CommandState;
import org.ubipri.prisec.gateway.commands.CommandView;
import org.ubipri.prisec.gateway.commands.Commands;
import org.ubipri.prisec.gateway.commands.Instruction;
import org.ubipri.prisec.gateway.commands.NewCommand;
import org.ubipri.prisec.gateway.commands.StoredCommand;
import org.ubipri.prisec.gateway.common.Durations;
import org.ubipri.prisec.gateway.requests.Payload;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.IExitCodeGenerator;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code prisec device send}. */
@Command(
    name = "send",
    description = "Queue a command for a device, or for each device of a group.",
    footer = {
      "  prisec device send door --payload unlock --ttl 30s --wait",
      "  prisec device send --group lights --payload off",
      "  prisec device send lamp --method put --path /brightness --payload 80"
    })
final class SendCommand extends AdminCommand implements IExitCodeGenerator {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final int PAYLOAD_SHOWN = 40;

  @Parameters(paramLabel = "ID", arity = "0..1", description = "The device's id.")
  private @Nullable String id;

  @Option(
      names = "--group",
      paramLabel = "GROUP",
      description = "In place of ID: each device in this group.")
  private @Nullable String group;

  @Mixin private final PayloadOptions payload = new PayloadOptions();

  @Option(
      names = "--ttl",
      paramLabel = "TIME",
      description = "How long it stays open, such as 30s or 8h. By default ${DEFAULT-VALUE}.")
  private String ttl = NewCommand.DEFAULT_TTL;

  @Option(
      names = "--method",
      paramLabel = "METHOD",
      description = "With --path: send it as a request, to a device that serves resources.")
  private @Nullable String method;

  @Option(names = "--path", paramLabel = "PATH", description = "That request's path and query.")
  private @Nullable String path;

  @Option(
      names = "--once",
      paramLabel = "NAME",
      description = "Your own name for it. Sending it again makes no second command.")
  private @Nullable String key;

  @Option(
      names = "--wait",
      description = "Wait until it ends, and exit with 1 unless it is confirmed.")
  private boolean waits;

  private boolean failed;

  @Override
  void run(Administration admin) {
    if ((id == null) == (group == null)) {
      throw new InvalidInputException("Give either a device's id or --group.");
    } else if (!payload.isGiven() && method == null && path == null) {
      throw new InvalidInputException("Give --payload or --payload-file, or --method and --path.");
    }
    Commands commands = admin.commands();
    Payload body = new Payload(payload.format(), payload.body(commands.maxPayloadBytes()));
    NewCommand command =
        new NewCommand(Instruction.of(method, path, body), Durations.parse(ttl), key, null);
    Commands.Sent sent =
        id != null
            ? new Commands.Sent(List.of(commands.send(actor(), id, command)), List.of())
            : commands.sendToGroup(actor(), Objects.requireNonNull(group), command);
    for (String device : sent.full()) {
      output.warn(Text.quote(device) + " got none, since it has too many open commands.");
      failed = true;
    }
    List<StoredCommand> shown = sent.commands();
    if (waits) {
      shown = shown.stream().map(it -> endOf(it, commands)).toList();
      failed |= shown.stream().anyMatch(it -> it.state() != CommandState.CONFIRMED);
    }
    print(output, shown, group != null);
  }

  /** It expires by the clock, so this ends even if no gateway runs. */
  private static StoredCommand endOf(StoredCommand command, Commands commands) {
    String id = StoredCommand.hex(command.id());
    StoredCommand now = commands.get(command.device(), id);
    while (now.state().isOpen()) {
      LockSupport.parkNanos(POLL.toNanos());
      now = commands.get(command.device(), id);
    }
    return now;
  }

  static void print(Output output, List<StoredCommand> commands, boolean asList) {
    output.print(
        () ->
            asList
                ? commands.stream().map(CommandView::of).iterator()
                : CommandView.of(commands.get(0)),
        out -> {
          Table table = new Table("Device", "Command", "State", "Expiry", "Payload", "Result");
          commands.stream()
              .map(CommandView::of)
              .forEach(
                  it ->
                      table.row(
                          it.device(),
                          it.id(),
                          it.state(),
                          it.expiresAt().truncatedTo(ChronoUnit.SECONDS),
                          joined(
                              it.method(),
                              it.path(),
                              brief(textOf(it.payload(), it.payloadBase64()))),
                          joined(
                              it.resultCode(),
                              textOf(it.result(), it.resultBase64()),
                              it.reason())));
          table.print(out);
        });
  }

  private static @Nullable String textOf(@Nullable String text, @Nullable String base64) {
    return text == null && base64 != null ? "base64:" + base64 : text;
  }

  /** One long payload would widen every row. The JSON has it whole. */
  private static @Nullable String brief(@Nullable String payload) {
    return payload == null ? null : Text.brief(payload, PAYLOAD_SHOWN);
  }

  private static String joined(@Nullable String... parts) {
    return Stream.of(parts)
        .filter(part -> part != null && !part.isEmpty())
        .collect(Collectors.joining(" "));
  }

  @Override
  public int getExitCode() {
    return failed ? ExitCode.FAILED : ExitCode.DONE;
  }
}
