package org.ubipri.prisec.cli.profile;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.ubipri.prisec.cli.support.ExitCode;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.text.Text;
import org.ubipri.prisec.profile.Profile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

/** {@code prisec profile validate}. */
@Command(
    name = "validate",
    description = "Check profile files, and say what is wrong with each.",
    footer = "  prisec profile validate --strict door.json")
final class ValidateCommand implements Callable<Integer> {
  private record Verdict(
      Path file, Optional<String> id, Optional<String> error, List<String> warnings) {}

  @Parameters(arity = "1..*", paramLabel = "FILE", description = "Profile files, or ids.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--strict",
      description = "Fail on warnings too, such as other hardware's fingerprint.")
  private boolean strict;

  @Mixin private final Output output = new Output();

  @Override
  public Integer call() {
    List<Verdict> verdicts = files.stream().map(ValidateCommand::check).toList();
    output.print(
        () -> JsonOutput.array(verdicts, ValidateCommand::json),
        out -> verdicts.forEach(verdict -> print(verdict, out)));
    boolean failed =
        verdicts.stream()
            .anyMatch(it -> it.error().isPresent() || (strict && !it.warnings().isEmpty()));
    return failed ? ExitCode.FAILED : ExitCode.DONE;
  }

  private static Verdict check(Path file) {
    try {
      Optional<Profile> known =
          Files.exists(file) ? Optional.empty() : ProfileLibrary.atHome().find(file.toString());
      Profile profile = known.orElseGet(() -> Profile.load(file));
      return new Verdict(file, Optional.of(profile.id()), Optional.empty(), Doubts.about(profile));
    } catch (InvalidInputException e) {
      return new Verdict(
          file, Optional.empty(), Optional.of(String.valueOf(e.getMessage())), List.of());
    }
  }

  private static void print(Verdict verdict, PrintWriter out) {
    out.println(Text.printable(verdict.error().orElse(verdict.file() + ": valid.")));
    verdict.warnings().forEach(warning -> out.println("  Warning: " + warning));
  }

  private static ObjectNode json(Verdict verdict) {
    return JsonOutput.object()
        .put("file", verdict.file().toString())
        .put("id", verdict.id().orElse(null))
        .put("valid", verdict.error().isEmpty())
        .put("error", verdict.error().orElse(null))
        .set("warnings", JsonOutput.strings(verdict.warnings()));
  }
}
