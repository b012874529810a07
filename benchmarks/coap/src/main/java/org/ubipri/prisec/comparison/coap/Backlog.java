package org.ubipri.prisec.comparison.coap;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.springframework.util.FileSystemUtils;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.context.Credentials;

/** The packaged gateway's heap and file, as a queue fills while its service is down. */
final class Backlog {
  private static final int MAX_EACH = 3000;

  private Backlog() {}

  public static void main(String[] arguments) throws Exception {
    Path home = GatewayLoad.homeWith("");
    Generator generator = new Generator(home);
    try (Services services = new Services(home)) {
      Files.writeString(home.resolve("gateway.yaml"), services.routes(), StandardOpenOption.APPEND);
      List<Credentials> devices = Rates.enrol(home);
      Table.start("A backlog", "Messages", "Live heap after a restart, MB", "Database, MB");
      int few = 32;
      int many = Effort.valueOf(arguments[0]).pick(64, 3125, 31_250);
      // Each script counts from zero, so the second fill has devices of its own.
      fill(generator, home, devices.subList(0, Generator.CLIENTS), few);
      measure(home, few);
      fill(generator, home, devices.subList(Generator.CLIENTS, devices.size()), many - few);
      measure(home, many);
    }
    FileSystemUtils.deleteRecursively(home);
  }

  private static void fill(Generator generator, Path home, List<Credentials> devices, int each)
      throws Exception {
    try (ServerProcess gateway = GatewayLoad.launch(home)) {
      Prisec prisec = Prisec.builder().build();
      List<Script> scripts = new ArrayList<>();
      for (Credentials device : devices) {
        scripts.add(new ProtectedScript(prisec, device, gateway.address(), false));
      }
      Generator.Work work =
          new Generator.Work(
              new Generator.Server(gateway),
              scripts,
              Code.POST,
              "backlog",
              Echo.PAYLOAD_BYTES,
              false);
      for (int left = each; left > 0; left -= MAX_EACH) {
        generator.play(work, Math.min(left, MAX_EACH));
      }
    }
  }

  /** After a restart, because the replies that are kept for retransmissions would hide all else. */
  private static void measure(Path home, int each) throws Exception {
    try (ServerProcess gateway = GatewayLoad.launch(home)) {
      // The courier has then tried every lane, and the metrics have been read.
      Thread.sleep(5000);
      Table.row(
          Table.number(each * Generator.CLIENTS, 0),
          Table.megabytes(gateway.liveHeap()),
          Table.megabytes(Files.size(home.resolve("gateway/gateway.db"))));
    }
  }
}
