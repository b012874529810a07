package org.ubipri.prisec.cli.gateway;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.context.ContextChange;
import org.ubipri.prisec.gateway.context.Contexts;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code prisec context}. */
@Command(
    name = "context",
    description = "Tell the gateway where devices are, and what level their users have.",
    subcommands = {
      ContextCommand.Assign.class,
      ContextCommand.Unblock.class,
      ContextCommand.Leave.class,
      RoleCommand.class
    },
    footer = {
      "  prisec context set lamp --environment public",
      "  prisec context leave --owner ana"
    })
public final class ContextCommand {
  static final String LEVELS =
      "blocked, guest, basic, advanced, admin, or 'rules' to go by the owner's role.";
  static final String ENVIRONMENTS = "private, restricted, public or unknown.";

  private ContextCommand() {}

  private abstract static class Targeted extends AdminCommand {
    @Parameters(paramLabel = "ID", arity = "0..1", description = "The device's id.")
    private @Nullable String id;

    @Option(
        names = "--owner",
        paramLabel = "NAME",
        description = "In place of ID: all this owner's devices.")
    private @Nullable String owner;

    abstract Contexts.Changed change(Contexts contexts, Contexts.Target target);

    @Override
    final void run(Administration admin) {
      if ((id == null) == (owner == null)) {
        throw new InvalidInputException("Give either a device's id or --owner.");
      }
      Contexts.Target target =
          id != null
              ? Contexts.Target.device(id)
              : Contexts.Target.owner(Objects.requireNonNull(owner));
      Contexts.Changed changed = change(admin.contexts(), target);
      if (target.isOwner()) {
        printAll(admin, target.name());
      } else {
        print(admin.views().views(List.of(changed.first())), false);
      }
    }
  }

  @Command(
      name = "set",
      description = "Set the level, the environment or both.",
      footer = {
        "  prisec context set lamp --level blocked",
        "  prisec context set --owner ana --environment private --expires 8h"
      })
  static final class Assign extends Targeted {
    @Option(
        names = "--level",
        paramLabel = "LEVEL",
        description = LEVELS,
        completionCandidates = Choices.LevelsOrRules.class)
    private @Nullable String level;

    @Option(
        names = "--environment",
        paramLabel = "ENVIRONMENT",
        description = ENVIRONMENTS,
        completionCandidates = Choices.Environments.class)
    private @Nullable String environment;

    @Option(
        names = "--expires",
        paramLabel = "TIME",
        description = "When the environment becomes unknown: such as 8h, or 2027-01-31T18:00:00Z.")
    private @Nullable String expires;

    @Override
    Contexts.Changed change(Contexts contexts, Contexts.Target target) {
      return contexts.set(actor(), target, new ContextChange(level, environment, expires));
    }
  }

  @Command(
      name = "unblock",
      description = "Lift the operator's block. What held before it holds again.",
      footer = {"  prisec context unblock lamp", "  prisec context unblock --owner ana"})
  static final class Unblock extends Targeted {
    @Override
    Contexts.Changed change(Contexts contexts, Contexts.Target target) {
      return contexts.unblock(actor(), target);
    }
  }

  @Command(
      name = "leave",
      description = "Say that devices have left their place. The environment becomes unknown.",
      footer = "  prisec context leave lamp")
  static final class Leave extends Targeted {
    @Override
    Contexts.Changed change(Contexts contexts, Contexts.Target target) {
      return contexts.leave(actor(), target);
    }
  }
}
