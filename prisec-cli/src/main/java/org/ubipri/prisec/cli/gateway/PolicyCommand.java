package org.ubipri.prisec.cli.gateway;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.config.DefinedPolicy;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code prisec gateway policy}. */
@Command(
    name = "policy",
    description = "Show the policy in force, or apply one to every replica.",
    footer = {"  prisec gateway policy", "  prisec gateway policy --apply standards-only"})
final class PolicyCommand extends AdminCommand {
  @Option(
      names = "--apply",
      paramLabel = "NAME|FILE",
      description = "default, standards-only, or a policy file.",
      completionCandidates = Choices.Policies.class)
  private @Nullable String wanted;

  @Override
  void run(Administration admin) {
    if (wanted != null) {
      admin
          .policies()
          .apply(
              actor(),
              DefinedPolicy.isFileName(wanted)
                  ? DefinedPolicy.load(Path.of(wanted))
                  : DefinedPolicy.named(wanted));
    }
    DefinedPolicy defined = admin.config().definedPolicy();
    String source =
        admin
            .policies()
            .applied()
            .map(it -> "applied by " + it.by() + " at " + it.at())
            .orElse("from the settings");
    report(
        JsonOutput.object()
            .put("name", defined.policy().toString())
            .put("definition", defined.definition())
            .put("source", source),
        "The policy is " + defined.policy() + ", " + source + ".");
  }
}
