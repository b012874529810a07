package org.ubipri.prisec.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.avr.CipherCosts;
import org.ubipri.prisec.avr.CipherFirmware;
import org.ubipri.prisec.avr.CipherProfile;
import org.ubipri.prisec.avr.Firmware;
import org.ubipri.prisec.avr.Optimization;
import org.ubipri.prisec.avr.Report;
import org.ubipri.prisec.avr.Workshop;
import org.ubipri.prisec.bench.Progress;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cli.profile.ProfileReport;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.OutputFile;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.internal.library.ProfileLibrary;
import org.ubipri.prisec.internal.names.Names;
import org.ubipri.prisec.profile.Origin;
import org.ubipri.prisec.profile.Profile;
import picocli.CommandLine.Option;

/** {@code prisec bench --target}: the device library's ciphers on a simulated microcontroller. */
final class SimulatedTarget implements Experiment {
  /** The shipped profile has the target's own name. */
  private static final String DEFAULT_ID = "atmega328p-simulated";

  /** A level takes seconds here, and a slow machine a few minutes. */
  private static final Duration LIMIT = Duration.ofMinutes(15);

  private static final Duration GUESS_PER_LEVEL = Duration.ofSeconds(4);

  @Option(
      names = "--target",
      paramLabel = "MCU",
      description = "Measure the device library in simavr: atmega328p.",
      completionCandidates = Choices.Targets.class)
  private String target = "";

  @Option(
      names = "--optimization",
      paramLabel = "LEVEL",
      split = ",",
      description = "With --target: O0, O1, O2, O3 or Os. The default is all; Os with --quick.",
      completionCandidates = Choices.Optimizations.class)
  private List<String> levelNames = new ArrayList<>();

  @Option(
      names = "--firmware",
      paramLabel = "FILE",
      description = "With --target: only write the image, as Intel HEX, to run on a real board.")
  private @Nullable Path firmwareFile;

  @Override
  public String option() {
    return "--target";
  }

  @Override
  public void run(BenchOptions options) {
    options.refuse(option(), "--backend");
    if (!target.strip().equalsIgnoreCase(Workshop.MCU)) {
      throw Names.unknown("target", target, List.of(Workshop.MCU));
    }
    List<Cipher> ciphers =
        CipherFirmware.CIPHERS.stream().filter(options.ciphers()::contains).toList();
    if (ciphers.isEmpty()) {
      throw new InvalidInputException(
          "The device library has none of those ciphers. It has "
              + Names.join(CipherFirmware.CIPHERS)
              + ".");
    }
    if (firmwareFile == null) {
      simulate(options, ciphers, levels(options.isQuick()));
    } else {
      writeFirmware(options, ciphers, levels(true), new OutputFile(firmwareFile));
    }
  }

  private List<Optimization> levels(boolean oneByDefault) {
    if (levelNames.isEmpty()) {
      return oneByDefault ? List.of(Optimization.OS) : List.of(Optimization.values());
    }
    return levelNames.stream().map(Optimization::parse).distinct().sorted().toList();
  }

  private static void writeFirmware(
      BenchOptions options, List<Cipher> ciphers, List<Optimization> levels, OutputFile file) {
    if (levels.size() > 1 || options.out().isPresent() || options.id().isPresent()) {
      throw new InvalidInputException(
          "--firmware writes one image and no profile: give one level, and no --out or --id.");
    }
    file.requireWritable();
    Firmware firmware;
    try (Workshop workshop = Workshop.open()) {
      firmware = new CipherFirmware(workshop, levels.get(0)).measuring(ciphers);
      file.write(workshop.hex(firmware).getBytes(UTF_8));
    }
    if (!file.isStandardOutput()) {
      options.summarise(
          () ->
              JsonOutput.object()
                  .put("firmware", file.path().toString())
                  .put("flashBytes", firmware.flashBytes()),
          out ->
              new Table()
                  .row("Written", file.path())
                  .row("Flash", firmware.flashBytes() + " bytes, for a 16 MHz board")
                  .row("Next", "Upload it, and save its output at 115200 baud to 'prisec end'.")
                  .row("Then", "prisec profile import FILE")
                  .print(out));
    }
  }

  private static void simulate(
      BenchOptions options, List<Cipher> ciphers, List<Optimization> levels) {
    String id = options.id().orElse(DEFAULT_ID);
    ProfileLibrary library = ProfileLibrary.atHome();
    boolean installs = options.installs() && ciphers.equals(CipherFirmware.CIPHERS);
    if (installs) {
      library.requireFreeToInstall(id);
    }
    List<Report> reports = reports(options, ciphers, levels);
    Profile profile = CipherProfile.of(id, Origin.SIMULATED, reports);
    Optional<Path> installed =
        options.keep(
            profile, () -> installs ? Optional.of(library.install(profile)) : Optional.empty());
    Optional<Path> written = options.out().map(OutputFile::path);
    options.summarise(
        () ->
            ProfileReport.json(profile)
                .put("installed", installed.map(Object::toString).orElse(null))
                .put("out", written.map(Object::toString).orElse(null)),
        out -> {
          printCosts(reports, out);
          Table table = new Table().row("Profile", profile);
          written.ifPresent(file -> table.row("Written", file));
          table.row("Installed", installed.map(it -> it + "; a device can name it").orElse("no"));
          table.print(out);
        });
  }

  private static List<Report> reports(
      BenchOptions options, List<Cipher> ciphers, List<Optimization> levels) {
    List<Report> reports = new ArrayList<>();
    long started = System.nanoTime();
    try (Workshop workshop = Workshop.open();
        ProgressLine progress = options.progress()) {
      for (Optimization level : levels) {
        Duration elapsed = Duration.ofNanos(System.nanoTime() - started);
        Duration each = reports.isEmpty() ? GUESS_PER_LEVEL : elapsed.dividedBy(reports.size());
        Duration left = each.multipliedBy(levels.size() - reports.size());
        progress.accept(new Progress("Building and simulating at " + level, elapsed, left));
        Firmware firmware = new CipherFirmware(workshop, level).measuring(ciphers);
        reports.add(workshop.simulate(firmware, LIMIT));
      }
    }
    return reports;
  }

  private static void printCosts(List<Report> reports, PrintWriter out) {
    Table table =
        new Table(
                "Cipher", "Level", "Set-up", "Seal 32 B", "Seal 128 B", "Per byte", "Flash", "RAM")
            .alignRight(2, 3, 4, 5, 6, 7);
    reports.stream()
        .flatMap(report -> CipherCosts.in(report).stream())
        .sorted(Comparator.comparing(CipherCosts::cipher))
        .forEach(
            costs ->
                table.row(
                    costs.cipher(),
                    costs.level(),
                    costs.setupCycles(),
                    sealing(costs, 32),
                    sealing(costs, 128),
                    Math.round(costs.cyclesPerByte()),
                    costs.flashBytes(),
                    costs.ramBytes()));
    out.printf("Simulated cycles, and bytes of memory, on an ATmega328P%n%n");
    table.print(out);
    out.println();
  }

  private static int sealing(CipherCosts costs, int bytes) {
    return costs.messages().stream()
        .filter(message -> message.bytes() == bytes)
        .findFirst()
        .orElseThrow()
        .seal();
  }
}
