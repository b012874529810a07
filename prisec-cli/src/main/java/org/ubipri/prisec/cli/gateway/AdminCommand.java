package org.ubipri.prisec.cli.gateway;

import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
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

  /** Every device, or an owner's, a page at a time. */
  final void printAll(Administration admin, @Nullable String owner) {
    Stream<List<DeviceView>> views =
        StreamSupport.stream(admin.devices().pages(owner).spliterator(), false)
            .map(admin.views()::views);
    output.print(
        () -> views.flatMap(List::stream).iterator(),
        out -> DeviceText.list(views.iterator(), out));
  }

  final void print(List<DeviceView> devices, boolean asList) {
    output.print(
        () -> asList ? devices : devices.get(0),
        out -> DeviceText.list(List.of(devices).iterator(), out));
  }
}
