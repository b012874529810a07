package org.ubipri.prisec.cli.inspect;

import java.io.PrintWriter;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cli.support.BackendOption;
import org.ubipri.prisec.cli.support.CpuinfoOption;
import org.ubipri.prisec.cli.support.DeviceReport;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.cli.support.Table;
import org.ubipri.prisec.internal.wiring.Wiring;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import tools.jackson.databind.node.ObjectNode;

/** {@code prisec detect}. */
@Command(
    name = "detect",
    description = "Show what a device has, and which profile fits it.",
    footer = {"  prisec detect", "  prisec detect --cpuinfo raspberry-pi.txt --json"})
public final class DetectCommand implements Runnable {
  @Mixin private final CpuinfoOption cpuinfo = new CpuinfoOption();
  @Mixin private final BackendOption backend = new BackendOption();
  @Mixin private final Output output = new Output();

  @Override
  public void run() {
    Prisec prisec = cpuinfo.applyTo(Prisec.builder()).nativeMode(backend.mode()).build();
    output.print(() -> json(prisec), out -> print(prisec, out));
  }

  private ObjectNode json(Prisec prisec) {
    ObjectNode json = DeviceReport.json(prisec.capabilities(), prisec.profileMatch());
    return cpuinfo.isGiven() ? json : backendReport(prisec).addTo(json);
  }

  private void print(Prisec prisec, PrintWriter out) {
    Table table = DeviceReport.table(prisec.capabilities(), prisec.profileMatch());
    prisec.profileMatch().notes().forEach(note -> table.row("Note", note));
    if (cpuinfo.isGiven()) {
      table.print(out);
    } else {
      backendReport(prisec).printAfter(table, out);
    }
  }

  private BackendReport backendReport(Prisec prisec) {
    return new BackendReport(Wiring.backendsOf(prisec), backend.mode());
  }
}
