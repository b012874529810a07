package org.ubipri.prisec.comparison;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.PrisecException;

/** Runs a report and prints its tables. Each figure is the best of its turns. */
public final class Comparison {
  private static final String USAGE =
      """
      Usage: benchmarks/ciphers/compare [OPTION...] [CIPHER...]
        --quick            one JVM for each cipher instead of three
        --backends         time each of PRISEC's backends instead of the peers
        --level LEVEL      run the kernels at this level, such as avx2
        --no-hardware-aes  keep PRISEC from using the processor's AES instructions\
      """;

  /** Many short turns give each contender a chance at a moment when a shared machine is quiet. */
  private static final Jmh SHORT_TURNS = new Jmh(8, 40, 100, 4);

  private final List<Cipher> chosen = new ArrayList<>();
  private String reportName = PeerReport.NAME;
  private int forks = 3;

  private Comparison(List<String> arguments) {
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      switch (argument) {
        case "--quick" -> forks = 1;
        case "--backends" -> reportName = BackendReport.NAME;
        case "--level" ->
            System.setProperty("prisec.native.level", rest.hasNext() ? rest.next() : "");
        case "--no-hardware-aes" -> System.setProperty(Work.HARDWARE_AES_PROPERTY, "off");
        default -> {
          if (argument.startsWith("-")) {
            throw new InvalidInputException("Unknown option " + argument + "\n" + USAGE);
          }
          chosen.add(Cipher.parse(argument));
        }
      }
    }
  }

  public static void main(String[] arguments) throws IOException, RunnerException {
    if (List.of(arguments).contains("--help")) {
      System.out.println(USAGE);
      return;
    }
    try {
      new Comparison(List.of(arguments)).run();
    } catch (PrisecException e) {
      System.err.println(e.getMessage());
      System.exit(e instanceof InvalidInputException ? 2 : 1);
    }
  }

  private void run() throws IOException, RunnerException {
    Report report = Report.named(reportName);
    if (!report.ciphers().containsAll(chosen)) {
      throw new InvalidInputException("This report covers only " + report.ciphers() + ".");
    }
    System.out.printf(
        "%s; Java %s; %s%n%n",
        Capabilities.detect(),
        Runtime.version(),
        Work.loadBackends().route(Cipher.ASCON_AEAD128, 0).description());
    Map<Cipher, Map<Cell, Double>> nanos = new LinkedHashMap<>();
    for (int fork = 1; fork <= forks; fork++) {
      for (Cipher cipher : chosen.isEmpty() ? report.ciphers() : chosen) {
        System.err.printf("Timing %s (%d of %d)%n", cipher, fork, forks);
        measure(cipher, report.cells(cipher), nanos.computeIfAbsent(cipher, c -> new HashMap<>()));
      }
    }
    System.out.print(report.render(nanos));
  }

  private void measure(Cipher cipher, List<Cell> allCells, Map<Cell, Double> best)
      throws IOException, RunnerException {

    Path driverLog = Files.createTempFile("cryptopp", ".log");
    try {
      SHORT_TURNS
          .measure(benchmark(cipher, driverLog), Turns.inJava(allCells))
          .forEach((cell, nanos) -> best.merge(cell, nanos, Math::min));
      for (String line : Files.readAllLines(driverLog)) {
        String[] fields = line.split(" ", 2);
        Cell cell = Cell.seal(Cell.CRYPTOPP, Integer.parseInt(fields[0]));
        best.merge(cell, Double.parseDouble(fields[1]), Math::min);
      }
    } finally {
      Files.delete(driverLog);
    }
  }

  private ChainedOptionsBuilder benchmark(Cipher cipher, Path driverLog) {
    String[] properties =
        System.getProperties().stringPropertyNames().stream()
            .filter(name -> name.startsWith("prisec."))
            .map(name -> "-D" + name + "=" + System.getProperty(name))
            .toArray(String[]::new);
    return new OptionsBuilder()
        .include(Turns.class.getName())
        .param("report", reportName)
        .param("cipher", cipher.toString())
        .param("driverLog", driverLog.toString())
        .jvmArgsAppend(properties);
  }
}
