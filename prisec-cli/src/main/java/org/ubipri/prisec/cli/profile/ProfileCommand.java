package org.ubipri.prisec.cli.profile;

import picocli.CommandLine.Command;

/** {@code prisec profile}. */
@Command(
    name = "profile",
    description = "List, check, compare and import what ciphers cost on devices.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      ListCommand.class,
      ShowCommand.class,
      ValidateCommand.class,
      CompareCommand.class,
      ImportCommand.class,
    },
    footer = {"  prisec profile list", "  prisec profile show arduino-uno"})
public final class ProfileCommand {}
