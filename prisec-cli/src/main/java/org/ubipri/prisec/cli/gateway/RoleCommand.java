package org.ubipri.prisec.cli.gateway;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.context.standing.Role;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code prisec context role}. Each subcommand prints the owner's roles as they are afterwards. */
@Command(
    name = "role",
    description = "Say what an owner is to each kind of place, for devices whose level is 'rules'.",
    subcommands = {RoleCommand.Assign.class, RoleCommand.Show.class, RoleCommand.Remove.class},
    footer = "  prisec context role set ana --environment private --profile student")
final class RoleCommand {
  private RoleCommand() {}

  @Command(
      name = "list",
      description = "List an owner's roles.",
      footer = "  prisec context role list ana")
  static class Show extends AdminCommand {
    @Parameters(paramLabel = "OWNER", description = "The owner's name.")
    String owner = "";

    @Override
    void run(Administration admin) {
      List<Role> roles = admin.contexts().rolesOf(owner);
      Table table = new Table("Owner", "Environment", "Profile", "Frequency");
      roles.forEach(it -> table.row(it.owner(), it.environment(), it.profile(), it.frequency()));
      output.print(() -> roles, table::print);
    }
  }

  private abstract static class InPlace extends Show {
    @Option(
        names = "--environment",
        required = true,
        paramLabel = "ENVIRONMENT",
        description = "private, restricted or public.",
        completionCandidates = Choices.KnownEnvironments.class)
    String environment = "";
  }

  @Command(
      name = "set",
      description = "Set an owner's profile and frequency in a kind of place.",
      footer =
          "  prisec context role set ana --environment private --profile student --frequency frequent")
  static final class Assign extends InPlace {
    @Option(
        names = "--profile",
        required = true,
        paramLabel = "PROFILE",
        description = "unknown, transient, user, responsible, student or manager.",
        completionCandidates = Choices.UserProfiles.class)
    private String profile = "";

    @Option(
        names = "--frequency",
        paramLabel = "FREQUENCY",
        description = "less_frequent, normal (the default) or frequent.",
        completionCandidates = Choices.Frequencies.class)
    private @Nullable String frequency;

    @Override
    void run(Administration admin) {
      admin.contexts().setRole(actor(), owner, environment, profile, frequency);
      super.run(admin);
    }
  }

  @Command(
      name = "remove",
      description = "Remove an owner's role in a kind of place.",
      footer = "  prisec context role remove ana --environment private")
  static final class Remove extends InPlace {
    @Override
    void run(Administration admin) {
      admin.contexts().removeRole(actor(), owner, environment);
      super.run(admin);
    }
  }
}
