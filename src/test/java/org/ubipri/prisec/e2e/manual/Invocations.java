package org.ubipri.prisec.e2e.manual;

import java.util.List;
import java.util.regex.Pattern;
import org.ubipri.prisec.cli.Main;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** Gives the prisec commands in a line of shell to the real parser, and runs none. */
final class Invocations {
  private static final Pattern CALL =
      Pattern.compile("(?:(?:^|[|;&] *)[./]*|/bin/)prisec ([^|;&<>#]*)");
  private static final Pattern WORD = Pattern.compile("\"[^\"]*\"|'[^']*'|(\\S+)");

  private Invocations() {}

  /** The command that each call reaches. Throws what the parser does. */
  static List<CommandSpec> parse(String line) {
    return CALL.matcher(line.strip()).results().map(call -> reached(call.group(1))).toList();
  }

  private static CommandSpec reached(String arguments) {
    String[] words =
        WORD.matcher(arguments)
            .results()
            .map(
                it ->
                    it.group(1) != null
                        ? it.group()
                        : it.group().substring(1, it.group().length() - 1))
            .toArray(String[]::new);
    ParseResult parsed = Main.parser().parseArgs(words);
    while (parsed.hasSubcommand()) {
      parsed = parsed.subcommand();
    }
    return parsed.commandSpec();
  }
}
