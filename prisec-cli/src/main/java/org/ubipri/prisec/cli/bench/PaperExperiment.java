package org.ubipri.prisec.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.bench.Progress;
import org.ubipri.prisec.bench.internal.measure.Contender;
import org.ubipri.prisec.bench.internal.measure.MeasuredProfile;
import org.ubipri.prisec.bench.internal.paper.PaperProtocol;
import org.ubipri.prisec.bench.internal.paper.PaperRow;
import org.ubipri.prisec.bench.internal.timing.Clock;
import org.ubipri.prisec.bench.internal.timing.Timeline;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.cli.support.Choices;
import org.ubipri.prisec.cli.support.JsonOutput;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.device.Capabilities;
import org.ubipri.prisec.device.Support;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.backend.Backends;
import org.ubipri.prisec.internal.names.Names;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.node.ObjectNode;

/** {@code prisec bench --protocol paper}. */
final class PaperExperiment implements Experiment {
  private static final int QUICK_ROUNDS = 3;

  @Option(
      names = "--protocol",
      paramLabel = "paper",
      description = "Repeat the PRISEC paper's experiment, and write its CSV.",
      completionCandidates = Choices.Protocols.class)
  private String protocol = "paper";

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "With --protocol: this many rounds, in place of the paper's 100.")
  private @Nullable Integer rounds;

  @Option(
      names = "--no-hardware-aes",
      description = "With --protocol: run only without the processor's AES instructions.")
  private boolean withoutHardwareAes;

  @Option(
      names = "--for-report",
      description = "With --protocol: write a results file for 'prisec report'.")
  private boolean forReport;

  @Option(names = SecondProcess.OPTION, hidden = true)
  private boolean isSecondProcess;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Override
  public String option() {
    return "--protocol";
  }

  @Override
  public void run(BenchOptions options) throws InterruptedException {
    Names.parse("protocol", protocol, new Choices.Protocols().toArray());
    int count = rounds != null ? rounds : options.isQuick() ? QUICK_ROUNDS : PaperProtocol.ROUNDS;
    if (count < 1) {
      throw new InvalidInputException("--rounds must be at least 1.");
    }
    List<Cipher> ciphers =
        PaperProtocol.CIPHERS.stream().filter(options.ciphers()::contains).toList();
    if (ciphers.isEmpty()) {
      throw new InvalidInputException(
          "The paper measured only " + Names.join(PaperProtocol.CIPHERS) + ".");
    }
    Capabilities device = Capabilities.detect();
    String id = options.id().orElse(MeasuredProfile.idOf(device));
    Backends backends = load(options);
    warnOfDepartures(options, count);
    boolean hardwareAes = !withoutHardwareAes && device.hardwareClass().hardwareAes() != Support.NO;
    List<PaperRow> rows = new ArrayList<>(measure(options, backends, ciphers, count, hardwareAes));
    List<Cipher> aes = ciphers.stream().filter(it -> it.family() == Cipher.Family.AES).toList();
    // What has been measured is written even if the rest fails.
    try {
      if (hardwareAes && !aes.isEmpty()) {
        rows.addAll(0, new SecondProcess(command).withoutHardwareAes(aes, count, options));
      }
    } finally {
      options.out().ifPresent(out -> out.write(csv(id, rows).getBytes(UTF_8)));
    }
    options.summarise(
        () -> JsonOutput.array(rows, row -> json(id, row)),
        out -> {
          if (options.out().isPresent()) {
            print(rows, out);
          } else {
            out.print(csv(id, rows));
          }
        });
  }

  private String csv(String device, List<PaperRow> rows) {
    return forReport ? PaperRow.toResults(device, rows) : PaperRow.toCsv(device, rows);
  }

  private Backends load(BenchOptions options) {
    NativeMode mode = options.nativeMode() == NativeMode.OFF ? NativeMode.OFF : NativeMode.REQUIRED;
    try {
      return withoutHardwareAes ? Backends.loadWithoutHardwareAes(mode) : Backends.load(mode);
    } catch (UnavailableException e) {
      throw new UnavailableException(
          "The paper used Crypto++. " + e.getMessage() + " Or use --backend java.", e);
    }
  }

  private void warnOfDepartures(BenchOptions options, int count) {
    if (count != PaperProtocol.ROUNDS && !isSecondProcess) {
      options.warn(
          "The paper took " + PaperProtocol.ROUNDS + " rounds; this run takes " + count + ".");
    }
    if (options.nativeMode() == NativeMode.OFF && !isSecondProcess) {
      options.warn("The paper used Crypto++; this run uses Java backends, with no warm-up.");
    }
  }

  private List<PaperRow> measure(
      BenchOptions options, Backends backends, List<Cipher> ciphers, int count, boolean hardwareAes)
      throws InterruptedException {
    List<Contender> contenders =
        ciphers.stream().map(it -> PaperProtocol.contender(backends, it)).toList();
    try (ProgressLine line = options.progress()) {
      Timeline timeline =
          new Timeline(
              Clock.system(),
              Duration.ZERO,
              (stage, elapsed, left) -> {
                if (!left.isZero()) {
                  line.accept(new Progress(stage, elapsed, left));
                }
              });
      String stage = withoutHardwareAes ? "Without hardware AES" : "The paper's ciphers";
      return new PaperProtocol(count, timeline).run(stage, contenders, hardwareAes);
    }
  }

  private static void print(List<PaperRow> rows, PrintWriter out) {
    Table table =
        new Table("Cipher", "Hardware AES", "MiB", "Encrypt MiB/s", "Decrypt MiB/s")
            .alignRight(2, 3, 4);
    for (PaperRow row : rows) {
      table.row(
          row.cipher(),
          row.hardwareAes() ? "yes" : "no",
          row.packetMib(),
          String.format(Locale.ROOT, "%.1f", row.encrypt()),
          String.format(Locale.ROOT, "%.1f", row.decrypt()));
    }
    table.print(out);
  }

  private static ObjectNode json(String device, PaperRow row) {
    return JsonOutput.object()
        .put("device", device)
        .put("cipher", row.cipher().toString())
        .put("hardwareAes", row.hardwareAes())
        .put("packetMib", row.packetMib())
        .put("encryptMibPerSecond", row.encrypt())
        .put("decryptMibPerSecond", row.decrypt())
        .put("backend", row.backend())
        .put("rounds", row.rounds());
  }
}
