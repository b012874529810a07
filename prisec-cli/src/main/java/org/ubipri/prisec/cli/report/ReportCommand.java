package org.ubipri.prisec.cli.report;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.PolicyOption;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.TextFiles;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.profile.Profile;
import org.ubipri.prisec.report.Report;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code prisec report}. */
@Command(
    name = "report",
    description = "Chart profiles and benchmark results, as HTML and CSV.",
    footer = {
      "  prisec report",
      "  prisec report arduino-uno finalists.csv --out boards.html --rate 10/min --battery-mah 240"
    })
public final class ReportCommand implements Runnable {
  @Parameters(
      paramLabel = "ID|FILE",
      description =
          "Profiles' ids, their files, or CSV files of results. By default, every profile.",
      completionCandidates = Choices.Profiles.class)
  private List<String> inputs = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "FILE.html",
      description = "The page; the CSV goes beside it. The default is ${DEFAULT-VALUE}.")
  private Path page = Path.of("prisec-report.html");

  @Option(
      names = "--size",
      paramLabel = "BYTES",
      description = "The message size to compare at. The default is 128.")
  private @Nullable Integer size;

  @Mixin private final PolicyOption policy = new PolicyOption();

  @Option(
      names = "--rate",
      paramLabel = "N/PERIOD",
      converter = MessageRate.class,
      description = "Messages per s, min, h or day, for battery life. The default is 1/s.")
  private @Nullable Double messagesPerHour;

  @Option(
      names = "--battery-mah",
      paramLabel = "MAH",
      description = "The battery's capacity. The default is 2000.")
  private @Nullable Double batteryMah;

  @Option(
      names = "--battery-volts",
      paramLabel = "V",
      description = "The battery's voltage. The default is 3.7.")
  private @Nullable Double volts;

  @Option(
      names = "--idle-milliamps",
      paramLabel = "MA",
      description = "The mean current of everything but the cipher. The default is 0.")
  private @Nullable Double idleMilliamps;

  @Option(
      names = "--watts",
      paramLabel = "W",
      description = "Where there are no energy figures, estimate them as this power times time.")
  private @Nullable Double watts;

  @Mixin private final Output output = new Output();

  @Override
  public void run() {
    Report.Builder report = Report.builder().policy(policy.policy());
    Optional.ofNullable(size).ifPresent(report::messageBytes);
    Optional.ofNullable(messagesPerHour).ifPresent(report::messagesPerHour);
    Optional.ofNullable(batteryMah).ifPresent(report::batteryMah);
    Optional.ofNullable(volts).ifPresent(report::volts);
    Optional.ofNullable(idleMilliamps).ifPresent(report::idleMilliamps);
    Optional.ofNullable(watts).ifPresent(report::watts);
    ProfileLibrary library = ProfileLibrary.atHome();
    if (inputs.isEmpty()) {
      addEveryProfile(library, report);
    }
    new LinkedHashSet<>(inputs).forEach(input -> add(input, library, report));
    Path csv = report.build().write(page);
    output.report(
        JsonOutput.object().put("html", page.toString()).put("csv", csv.toString()),
        "Wrote " + page + " and " + csv + ".");
  }

  /** The installed ones come first, since they are the user's own. */
  private void addEveryProfile(ProfileLibrary library, Report.Builder report) {
    Set<Profile> profiles = new LinkedHashSet<>(library.installed());
    library.ids().forEach(id -> profiles.add(library.named(id)));
    profiles.forEach(report::profile);
    library.problems().forEach(output::warn);
  }

  /** A known id wins over a file of that name, as it does for {@code --profile}. */
  private static void add(String input, ProfileLibrary library, Report.Builder report) {
    String name = input.toLowerCase(Locale.ROOT);
    boolean file =
        name.matches(".*([/\\\\].*|\\.(json|csv|tsv))") || Files.isRegularFile(Path.of(input));
    if (!file || library.find(input).isPresent()) {
      report.profile(library.named(input));
    } else if (name.endsWith(".json") || holdsJson(Path.of(input))) {
      report.profile(Profile.load(Path.of(input)));
    } else {
      report.results(Path.of(input));
    }
  }

  /** For a profile under another name, such as ID.previous. A pipe can be read only once. */
  private static boolean holdsJson(Path file) {
    try {
      return Files.isRegularFile(file) && TextFiles.read(file).stripLeading().startsWith("{");
    } catch (InvalidInputException tooLargeOrNotUnicode) {
      return false;
    }
  }
}
