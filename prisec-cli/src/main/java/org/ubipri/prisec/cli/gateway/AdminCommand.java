package org.ubipri.prisec.cli.gateway;

import java.util.List;
import org.ubipri.prisec.cli.support.Output;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.devices.DeviceView;
import picocli.CommandLine.Mixin;

/** A command that administers a gateway, whether or not it runs. */
abstract class AdminCommand implements Runnable {
  @Mixin final Output output = new Output();

  /** Who made a change, for the audit log. */
  static String actor() {
    return "user " + System.getProperty("user.name");
  }

  abstract void run(Administration admin);

  @Override
  public final void run() {
    try (Administration admin = Administration.open(GatewayHome.locate())) {
      run(admin);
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
