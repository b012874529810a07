package org.ubipri.prisec.cli.profile;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.bench.internal.trace.PulsePlan;
import org.ubipri.prisec.bench.internal.trace.TraceImport;
import org.ubipri.prisec.bench.internal.trace.TraceLayout;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.error.InvalidInputException;
import org.ubipri.prisec.profile.Profile;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code prisec profile import TRACE.csv --into PROFILE}. */
final class TraceImporter implements Importer {
  @Option(
      names = "--into",
      paramLabel = "ID|FILE",
      description = "Read FILE as a power trace, and add its energy to this profile.")
  private @Nullable Profile into;

  @Option(
      names = "--cipher",
      paramLabel = "NAME",
      split = ",",
      description = "The ciphers that the trace's pulses ran, in order.")
  private List<Cipher> ciphers = new ArrayList<>();

  @Option(
      names = "--size",
      paramLabel = "BYTES",
      split = ",",
      description = "The message sizes that each cipher ran, in order.")
  private List<Integer> sizes = new ArrayList<>();

  @Option(
      names = "--backend",
      paramLabel = "NAME",
      description = "The backend that ran them, if the profile has several.")
  private @Nullable String backend;

  @Option(
      names = "--messages",
      paramLabel = "N",
      description = "The messages in one pulse. The default is 1.")
  private int messages = 1;

  @Option(
      names = "--alternating",
      description = "Pulses encrypt and decrypt in turn. By default each does both.")
  private boolean alternating;

  @Option(names = "--less-idle", description = "Take off the power that is drawn between pulses.")
  private boolean lessIdle;

  @Option(
      names = "--columns",
      paramLabel = "CHANNEL=HEADING[:UNIT]",
      split = ",",
      description = "Where time, volts, amps and trigger are, or shunt and supply.")
  private List<String> columns = new ArrayList<>();

  @Option(
      names = "--shunt-ohms",
      paramLabel = "R",
      description = "The trace has this resistor's voltage in place of a current.")
  private @Nullable Double shuntOhms;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Override
  public String kind() {
    return "a power trace with --into, --cipher and --size";
  }

  @Override
  public boolean recognises(byte[] content) {
    return into != null || !ciphers.isEmpty() || !sizes.isEmpty() || !columns.isEmpty();
  }

  @Override
  public Profile read(byte[] content, String source) {
    if (into == null) {
      throw new InvalidInputException("Name the profile that a power trace adds to, with --into.");
    }
    TraceLayout layout =
        new TraceLayout(
            columns, shuntOhms == null ? OptionalDouble.empty() : OptionalDouble.of(shuntOhms));
    PulsePlan plan =
        new PulsePlan(
            ciphers, sizes, Optional.ofNullable(backend), messages, alternating, lessIdle);
    PrintWriter err = command.commandLine().getErr();
    return new TraceImport(
            content, source, layout, plan, it -> err.println("prisec: Warning: " + it))
        .into(into);
  }
}
