package org.ubipri.prisec.cli.gateway;

import java.util.List;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.operators.Token;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code prisec gateway token}. */
@Command(
    name = "token",
    description = "Manage the tokens of the admin API.",
    subcommands = {TokenCommand.Create.class, TokenCommand.Show.class, TokenCommand.Revoke.class},
    footer = {
      "  prisec gateway token create prometheus --role read-only",
      "  prisec gateway token list"
    })
final class TokenCommand {
  private TokenCommand() {}

  @Command(
      name = "create",
      description = "Print a new token. It cannot be shown again.",
      footer = "  prisec gateway token create prometheus --role read-only")
  static final class Create extends AdminCommand {
    @Parameters(paramLabel = "NAME", description = "Who has it, for the audit log.")
    private String name = "";

    @Option(
        names = "--role",
        required = true,
        paramLabel = "ROLE",
        description = "admin or read-only.",
        completionCandidates = Choices.TokenRoles.class)
    private String role = "";

    @Override
    void run(Administration admin) {
      String token = admin.tokens().create(actor(), name, Token.Scope.parse(role));
      report(JsonOutput.object().put("name", name).put("token", token), token);
    }
  }

  @Command(
      name = "list",
      description = "List the tokens' names and roles.",
      footer = "  prisec gateway token list --json")
  static final class Show extends AdminCommand {
    @Override
    void run(Administration admin) {
      List<Token> tokens = admin.tokens().list();
      Table table = new Table("Name", "Role", "Created");
      tokens.forEach(it -> table.row(it.name(), it.role(), DeviceText.timeOf(it.createdAt(), "")));
      output.print(() -> tokens, table::print);
    }
  }

  @Command(
      name = "revoke",
      description = "End a token.",
      footer = "  prisec gateway token revoke prometheus")
  static final class Revoke extends AdminCommand {
    @Parameters(paramLabel = "NAME", description = "The token's name.")
    private String name = "";

    @Override
    void run(Administration admin) {
      admin.tokens().revoke(actor(), name);
      report(JsonOutput.object().put("revoked", name), "Revoked " + name + ".");
    }
  }
}
