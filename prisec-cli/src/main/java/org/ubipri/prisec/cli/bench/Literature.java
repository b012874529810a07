package org.ubipri.prisec.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.bench.internal.measure.MeasuredProfile;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.OutputFile;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.io.Home;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.literature.Results;
import org.ubipri.prisec.literature.catalogue.Catalogue;
import org.ubipri.prisec.literature.catalogue.Suite;
import org.ubipri.prisec.literature.lab.Platform;
import org.ubipri.prisec.literature.lab.Settings;
import picocli.CommandLine.Option;

/** {@code prisec bench --suite}: repeats a published study. */
final class Literature implements Experiment {
  private static final DateTimeFormatter STAMP = DateTimeFormatter.ofPattern("uuuuMMdd-HHmmss");

  @Option(
      names = "--suite",
      paramLabel = "SUITE",
      description =
          "Repeat a study: lightweight-blocks, nist-finalists, mcu-operations, legacy-modes or"
              + " size-sweep.",
      completionCandidates = Suites.class)
  private String suiteName = "";

  @Option(names = "--list", description = "List the suite's ciphers, and measure nothing.")
  private boolean list;

  @Option(
      names = "--platform",
      paramLabel = "PLATFORM",
      description = "Run the suite only on host or on atmega328p. The default is both.",
      completionCandidates = Platforms.class)
  private @Nullable String platform;

  @Option(
      names = "--catalogue",
      paramLabel = "FILE",
      description = "Add the ciphers of this CSV file. Its C is compiled and run.")
  private @Nullable Path additions;

  @Option(
      names = "--corpus",
      paramLabel = "DIR",
      description = "The folder of published vectors and tables. The default is $PRISEC_CORPUS.")
  private @Nullable Path corpus;

  @Override
  public String option() {
    return "--suite";
  }

  @Override
  public void run(BenchOptions options) throws InterruptedException {
    options.refuse(option(), "--backend", "--no-install");
    Suite suite = Names.parse("suite", suiteName, Suite.values());
    Catalogue all = additions == null ? Catalogue.builtIn() : Catalogue.builtIn().with(additions);
    Catalogue ciphers = all.inSuite(suite).named(options.cipherNames());
    if (list) {
      if (options.out().isPresent()) {
        throw new InvalidInputException("--list writes no file. Leave out --out.");
      }
      options.summarise(
          () -> CatalogueView.json(ciphers), out -> CatalogueView.print(ciphers, out));
      return;
    }
    Set<Platform> platforms = platforms(suite);
    Optional<Path> published = corpus();
    String host = options.id().orElseGet(() -> MeasuredProfile.idOf(Capabilities.detect()));
    OutputFile file = options.out().orElseGet(() -> newResultsFile(suite));
    Results results;
    try (ProgressLine progress = options.progress()) {
      String compiler = variable("CC").orElse("cc");
      Settings settings =
          new Settings(options.isQuick(), platforms, published, compiler, host, progress);
      results = Results.measure(suite, ciphers, settings);
    }
    results.warnings().forEach(options::warn);
    file.write(results.toCsv().getBytes(UTF_8));
    SuiteView view = new SuiteView(results, file.path(), published.isPresent());
    options.summarise(view::json, view::print);
  }

  private Set<Platform> platforms(Suite suite) {
    if (platform == null) {
      return EnumSet.allOf(Platform.class);
    }
    Platform only = Names.parse("platform", platform, Platform.values());
    if (suite == Suite.LEGACY_MODES && only != Platform.HOST) {
      throw new InvalidInputException(suite + " times files, and so runs only on the host.");
    }
    return EnumSet.of(only);
  }

  /** A wrong folder must not pass for a missing one, or a weaker check would run unnoticed. */
  private Optional<Path> corpus() {
    Optional<Path> folder =
        Optional.ofNullable(corpus).or(() -> variable("PRISEC_CORPUS").map(Path::of));
    if (folder.isPresent() && !Files.isDirectory(folder.get().resolve("vectors"))) {
      throw new InvalidInputException(
          "%s is %s, which holds no folder named vectors."
              .formatted(corpus == null ? "PRISEC_CORPUS" : "--corpus", folder.get()));
    }
    return folder;
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isBlank());
  }

  /** Its name is new, so that a quick run never replaces a long one. */
  private static OutputFile newResultsFile(Suite suite) {
    Path folder = Home.locate().resolve("results");
    PrivateFiles.createFolder(folder);
    String stamp = STAMP.format(ZonedDateTime.now(ZoneId.systemDefault()));
    OutputFile file = new OutputFile(folder.resolve(suite + "-" + stamp + ".csv"));
    file.requireWritable();
    return file;
  }

  static final class Suites extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(Suite.values());
    }
  }

  static final class Platforms extends Choices {
    @Override
    protected Stream<?> values() {
      return Stream.of(Platform.values());
    }
  }
}
