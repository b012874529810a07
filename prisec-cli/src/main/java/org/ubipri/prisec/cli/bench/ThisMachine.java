package org.ubipri.prisec.cli.bench;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.bench.Benchmark;
import org.ubipri.prisec.bench.BenchmarkResult;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.profile.ProfileReport;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.OutputFile;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.io.Home;
import org.ubipri.prisec.internal.io.PrivateFiles;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.profile.Profile;
import picocli.CommandLine.Option;

/** What {@code prisec bench} does by default: measure this machine and install its profile. */
final class ThisMachine {
  @Option(
      names = "--watts",
      paramLabel = "W",
      description =
          "The power under load. Without a sensor, energy is estimated as this times time.")
  private @Nullable Double watts;

  @Option(
      names = "--no-sensor",
      description = "Do not measure energy with RAPL or the battery gauge.")
  private boolean noSensor;

  void run(BenchOptions options) throws InterruptedException {
    Benchmark benchmark = configured(options);
    boolean installs = options.installs() && options.ciphers().size() == Cipher.values().length;
    if (installs) {
      requireInstallable(options);
    }
    BenchmarkResult result;
    try (ProgressLine progress = options.progress()) {
      result = benchmark.onProgress(progress).run();
    }
    result.warnings().forEach(options::warn);
    Profile profile = result.profile();
    Optional<Path> installed =
        options.keep(profile, () -> installs ? Optional.of(result.install()) : Optional.empty());
    Optional<Path> written = options.out().map(OutputFile::path);
    options.summarise(
        () ->
            ProfileReport.json(profile)
                .put("spread", result.spread())
                .set("warnings", JsonOutput.strings(result.warnings()))
                .put("installed", installed.map(Object::toString).orElse(null))
                .put("out", written.map(Object::toString).orElse(null)),
        out -> print(result, installed, written, out));
  }

  private Benchmark configured(BenchOptions options) {
    Benchmark benchmark = options.isQuick() ? Benchmark.quick() : Benchmark.full();
    options.id().ifPresent(benchmark::id);
    if (watts != null) {
      benchmark.watts(watts);
    }
    if (noSensor) {
      benchmark.withoutSensor();
    }
    return benchmark.ciphers(options.ciphers()).nativeMode(options.nativeMode());
  }

  private static void requireInstallable(BenchOptions options) {
    Path folder = Home.locate().resolve("profiles");
    PrivateFiles.createFolder(folder);
    if (!Files.isWritable(folder)) {
      throw new UnavailableException(
          folder + " is read-only. Set PRISEC_HOME, or use --no-install with --out.");
    }
    options.id().ifPresent(ProfileLibrary.atHome()::requireFreeToInstall);
  }

  private static void print(
      BenchmarkResult result, Optional<Path> installed, Optional<Path> written, PrintWriter out) {
    ProfileReport.printFastest(result.profile(), out);
    out.println();
    Table table =
        new Table()
            .row("Profile", result.profile())
            .row("Spread", String.format(Locale.ROOT, "%.1f%%, typically", 100 * result.spread()))
            .row(
                "Energy",
                ProfileReport.energy(result.profile(), "not measured; --watts gives an estimate"));
    written.ifPresent(file -> table.row("Written", file));
    table.row("Installed", installed.map(file -> file + "; selection now uses it").orElse("no"));
    table.print(out);
  }
}
