package org.ubipri.prisec.cli.support;

import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.util.List;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.PrisecException;
import org.ubipri.prisec.error.RefusedException;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever a command throws into one message and an exit code. Commands just throw. */
public final class Failures implements IParameterExceptionHandler, IExecutionExceptionHandler {
  private static final String DEBUG = "PRISEC_DEBUG";

  private final boolean json;

  public Failures(String[] args) {
    this.json = List.of(args).contains(Output.JSON_OPTION);
  }

  @Override
  public int handleParseException(ParameterException e, String[] args) {
    CommandLine command = e.getCommandLine();
    if (e.getCause() instanceof InvalidInputException cause) {
      return report(cause, command);
    }
    int code = print(command, ExitCode.USAGE, String.valueOf(e.getMessage()));
    PrintWriter err = command.getErr();
    if (!command.getSubcommands().isEmpty()) {
      command.usage(err);
    } else {
      UnmatchedArgumentException.printSuggestions(e, err);
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return code;
  }

  @Override
  public int handleExecutionException(Exception e, CommandLine command, ParseResult parsed) {
    return report(e, command);
  }

  /** Prints a failure and returns its exit code. */
  public int report(Throwable failure, CommandLine command) {
    if (System.getenv(DEBUG) != null) {
      failure.printStackTrace(command.getErr());
    }
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof RefusedException) {
      return print(command, ExitCode.REFUSED, message);
    } else if (failure instanceof InvalidInputException
        || failure instanceof InvalidPathException) {
      return print(command, ExitCode.USAGE, message);
    } else if (failure instanceof PrisecException) {
      return print(command, ExitCode.FAILED, message);
    }
    return print(
        command,
        ExitCode.FAILED,
        "Unexpected failure: " + failure + ". Set " + DEBUG + "=1 to see where it arose.");
  }

  private int print(CommandLine command, int code, String message) {
    String safe = Text.printable(message);
    command.getErr().println((code == ExitCode.REFUSED ? "prisec: Refused. " : "prisec: ") + safe);
    if (json) {
      String kind =
          switch (code) {
            case ExitCode.REFUSED -> "refused";
            case ExitCode.USAGE -> "usage";
            default -> "failed";
          };
      JsonOutput.print(
          JsonOutput.object().put("error", kind).put("message", safe), command.getOut());
    }
    return code;
  }
}
