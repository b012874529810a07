package org.ubipri.prisec.cli.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.ubipri.prisec.cli.support.ExitCode;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.names.Names;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** {@code prisec bench}. */
@Command(
    name = "bench",
    description = "Measure the ciphers on this machine, and install its profile.",
    footer = {
      "  prisec bench --quick",
      "  prisec bench --protocol paper --out paper.csv",
      "  prisec bench --target atmega328p --optimization Os",
      "  prisec bench --suite nist-finalists --quick --out finalists.csv"
    })
@SuppressWarnings("UnusedVariable") // Mixins are reached through the command's specification.
public final class BenchCommand implements Callable<Integer> {
  @Mixin private final BenchOptions options = new BenchOptions();
  @Mixin private final ThisMachine thisMachine = new ThisMachine();

  // Each further mixin that is an Experiment runs when its option is given.
  @Mixin private final PaperExperiment paper = new PaperExperiment();
  @Mixin private final SimulatedTarget simulatedTarget = new SimulatedTarget();
  @Mixin private final Literature literature = new Literature();

  @Spec private CommandSpec command;

  @Override
  public Integer call() throws InterruptedException {
    List<Experiment> asked = new ArrayList<>();
    for (CommandSpec mixin : command.mixins().values()) {
      if (mixin.userObject() instanceof Experiment experiment && isGiven(experiment.option())) {
        asked.add(experiment);
      }
    }
    if (asked.size() > 1) {
      throw new InvalidInputException(
          "Give only one of " + Names.join(asked.stream().map(Experiment::option).toList()) + ".");
    }
    requireOnlyOptionsOf(asked.isEmpty() ? thisMachine : asked.get(0));
    options.requireWritableOut();
    if (asked.isEmpty()) {
      thisMachine.run(options);
    } else {
      asked.get(0).run(options);
    }
    return ExitCode.DONE;
  }

  /** An option that would be ignored is a mistake, and a run is too long to find that out by. */
  private void requireOnlyOptionsOf(Object chosen) {
    for (CommandSpec mixin : command.mixins().values()) {
      Object owner = mixin.userObject();
      if (!owner.equals(chosen) && (owner instanceof Experiment || owner instanceof ThisMachine)) {
        for (OptionSpec option : mixin.options()) {
          if (isGiven(option.longestName())) {
            throw new InvalidInputException(
                option.longestName()
                    + (owner instanceof Experiment experiment
                        ? " needs " + experiment.option() + "."
                        : " applies only to this machine's profile."));
          }
        }
      }
    }
  }

  private boolean isGiven(String option) {
    return command.commandLine().getParseResult().hasMatchedOption(option);
  }
}
