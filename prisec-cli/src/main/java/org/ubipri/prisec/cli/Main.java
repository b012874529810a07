package org.ubipri.prisec.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.ubipri.prisec.cli.bench.BenchCommand;
import org.ubipri.prisec.cli.client.ClientCommand;
import org.ubipri.prisec.cli.demo.DemoCommand;
import org.ubipri.prisec.cli.gateway.ContextCommand;
import org.ubipri.prisec.cli.gateway.DeviceCommand;
import org.ubipri.prisec.cli.gateway.GatewayCommand;
import org.ubipri.prisec.cli.inspect.CiphersCommand;
import org.ubipri.prisec.cli.inspect.DetectCommand;
import org.ubipri.prisec.cli.inspect.SelectCommand;
import org.ubipri.prisec.cli.logging.DiscreetLogging;
import org.ubipri.prisec.cli.profile.ProfileCommand;
import org.ubipri.prisec.cli.report.ReportCommand;
import org.ubipri.prisec.cli.sealing.KeygenCommand;
import org.ubipri.prisec.cli.sealing.KeysCommand;
import org.ubipri.prisec.cli.sealing.OpenCommand;
import org.ubipri.prisec.cli.sealing.SealCommand;
import org.ubipri.prisec.cli.support.Converters;
import org.ubipri.prisec.cli.support.ExitCode;
import org.ubipri.prisec.cli.support.Failures;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.Home;
import org.ubipri.prisec.internal.text.Spelling;
import org.ubipri.prisec.internal.text.Text;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;
import picocli.CommandLine.ScopeType;

/** The {@code prisec} command. */
@Command(
    name = "prisec",
    description = "Picks a cipher by device, user and place, and protects CoAP traffic with it.",
    synopsisSubcommandLabel = "COMMAND",
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    sortOptions = false,
    sortSynopsis = false,
    usageHelpWidth = 100,
    exitCodeListHeading = "%nExit codes: 0 done, 1 failed, 2 wrong usage, 3 refused by policy.%n",
    footerHeading = "%nExamples:%n",
    footer = {
      "  prisec demo",
      "  prisec select --level basic --environment public",
      "  prisec help device"
    })
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          DetectCommand.class,
          CiphersCommand.class,
          SelectCommand.class,
          KeygenCommand.class,
          KeysCommand.class,
          SealCommand.class,
          OpenCommand.class,
          BenchCommand.class,
          ProfileCommand.class,
          ReportCommand.class,
          GatewayCommand.class,
          DeviceCommand.class,
          ContextCommand.class,
          ClientCommand.class,
          CompletionCommand.class,
          CommandLine.HelpCommand.class);

  private static final Set<String> ABOUT_OTHERS = Set.of("help", "completion");

  private Main() {}

  public static void main(String[] args) {
    // No option has such a type, and picocli would load them all.
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    System.exit(run(args, writerTo(FileDescriptor.out), writerTo(FileDescriptor.err)));
  }

  /** Runs a command line and returns its exit code. */
  public static int run(String[] args, PrintWriter out, PrintWriter err) {
    DiscreetLogging.install();
    Failures failures = new Failures(args);
    CommandLine command =
        parser(commandsFor(args))
            .setOut(out)
            .setErr(err)
            .setExecutionStrategy(Main::execute)
            .setParameterExceptionHandler(failures)
            .setExecutionExceptionHandler(failures);
    int code;
    try {
      code = command.execute(args);
    } catch (LinkageError | VirtualMachineError e) {
      code = failures.report(e, command);
    }
    if (out.checkError() && code == ExitCode.DONE) {
      err.println("prisec: Standard output could not be written.");
      code = ExitCode.FAILED;
    }
    err.flush();
    return code;
  }

  /** Every command, ready to parse one line. */
  public static CommandLine parser() {
    return parser(COMMANDS);
  }

  private static CommandLine parser(List<Class<?>> commands) {
    CommandLine command = new CommandLine(new Main());
    commands.forEach(command::addSubcommand);
    // A payload or an id may start with '@', and must not be taken for a file of arguments.
    command.setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
    Converters.register(command);
    return command;
  }

  /** Only the command that a line names, since reading every command's options slows the start. */
  private static List<Class<?>> commandsFor(String[] args) {
    if (args.length > 0 && !ABOUT_OTHERS.contains(args[0])) {
      for (Class<?> command : COMMANDS) {
        if (command.getAnnotation(Command.class).name().equals(args[0])) {
          return List.of(command);
        }
      }
    }
    return COMMANDS;
  }

  /** Only the last command runs, so an option before it would be ignored. */
  private static int execute(ParseResult parsed) {
    for (ParseResult outer = parsed; outer.hasSubcommand(); outer = outer.subcommand()) {
      for (OptionSpec option : outer.matchedOptions()) {
        if (!option.usageHelp() && !option.versionHelp()) {
          CommandSpec inner = outer.subcommand().commandSpec();
          throw new ParameterException(
              inner.commandLine(),
              option.longestName() + " does not apply to '" + inner.qualifiedName() + "'.");
        }
      }
    }
    if (parsed.asCommandLineList().stream().noneMatch(Main::onlyHelps)) {
      refuseMisspeltHome(parsed.commandSpec().commandLine());
    }
    return new RunLast().execute(parsed);
  }

  private static boolean onlyHelps(CommandLine command) {
    return command.isUsageHelpRequested()
        || command.isVersionHelpRequested()
        || command.getCommandSpec().helpCommand();
  }

  /** A slip would mean another folder, and so other keys and devices. */
  private static void refuseMisspeltHome(CommandLine command) {
    if (!System.getenv().getOrDefault(Home.VARIABLE, "").isBlank()) {
      return;
    }
    for (String name : System.getenv().keySet()) {
      if (!name.equals(Home.VARIABLE) && Spelling.isClose(name, Home.VARIABLE)) {
        String cause =
            "The variable " + Text.quote(name) + " is set. Rename it to " + Home.VARIABLE + ".";
        throw new ParameterException(command, cause, new InvalidInputException(cause));
      }
    }
  }

  /** UTF-8 whatever the locale, and past {@code System.out}, which would hide a failed write. */
  private static PrintWriter writerTo(FileDescriptor stream) {
    return new PrintWriter(new FileOutputStream(stream), true, UTF_8);
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"prisec " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
