package org.ubipri.prisec.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code prisec completion}. */
@Command(
    name = "completion",
    description = "Print a script that makes bash or zsh complete commands, options and values.",
    footer = "  prisec completion > ~/.local/share/bash-completion/completions/prisec")
final class CompletionCommand implements Runnable {
  /** With this line bash offers no file where a name or a file may stand, as after --policy. */
  private static final String NO_FILES = "type compopt &>/dev/null && compopt +o default";

  @Spec private CommandSpec command;

  @Override
  public void run() {
    CommandSpec root = command.root();
    String script = AutoComplete.bash(root.name(), root.commandLine());
    command.commandLine().getOut().print(script.replace(NO_FILES, ""));
  }
}
