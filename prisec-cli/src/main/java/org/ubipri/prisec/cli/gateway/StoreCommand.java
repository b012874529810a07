package org.ubipri.prisec.cli.gateway;

import java.util.List;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.gateway.devices.DeviceView;
import picocli.CommandLine.Mixin;

/** A command that works on the gateway's store, whether or not the gateway runs. */
abstract class StoreCommand implements Runnable {
  @Mixin final Output output = new Output();

  abstract void run(Workspace workspace);

  @Override
  public final void run() {
    try (Workspace workspace = Workspace.open()) {
      run(workspace);
    }
  }

  /** Prints a result as JSON, or else one line for people. */
  final void report(Object result, String line) {
    output.report(result, line);
  }

  final void print(List<DeviceView> devices, boolean asList) {
    output.print(
        () -> asList ? devices : devices.get(0),
        out -> DeviceText.list(List.of(devices).iterator(), out));
  }
}
