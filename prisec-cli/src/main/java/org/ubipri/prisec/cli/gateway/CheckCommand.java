package org.ubipri.prisec.cli.gateway;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.config.Placeholders;
import org.ubipri.prisec.gateway.config.Upstream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code prisec gateway check}. */
@Command(
    name = "check",
    description = "Check a settings file, and the files that it names.",
    footer = {"  prisec gateway check", "  prisec gateway check site.yaml"})
final class CheckCommand implements Runnable {
  @Mixin private final Output output = new Output();

  @Parameters(
      paramLabel = "FILE",
      arity = "0..1",
      description = "By default gateway.yaml in $PRISEC_HOME.")
  private @Nullable Path file;

  @Override
  public void run() {
    GatewayConfig config =
        Administration.check(file != null ? file : GatewayHome.locate().config());
    List<String> routes = config.routes().stream().map(CheckCommand::describe).toList();
    String commands = config.commands() == null ? null : addressOf(config.commands().topic());
    Table table = new Table().row("Policy", config.policy());
    routes.forEach(route -> table.row("Route", route));
    if (commands != null) {
      table.row("Commands", "from " + commands);
    }
    output.print(
        () ->
            JsonOutput.object()
                .put("policy", config.policy().toString())
                .put("commands", commands)
                .set("routes", JsonOutput.strings(routes)),
        out -> {
          table.print(out);
          out.println("The settings are good.");
        });
  }

  private static String describe(GatewayConfig.Route route) {
    GatewayConfig.Queue queue = route.queue();
    return route.name()
        + " -> "
        + addressOf(route.upstream())
        + (queue == null
            ? ""
            : ", with a queue of %d MiB for %s"
                .formatted(
                    queue.maxBytes() >> 20,
                    queue.maxAge().toString().substring("PT".length()).toLowerCase(Locale.ROOT)));
  }

  private static String addressOf(Upstream upstream) {
    return upstream + Placeholders.shown(upstream.uri().getRawPath());
  }
}
