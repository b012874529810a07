package org.ubipri.prisec.e2e.stress;

import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.internal.oscore.KeyCache;
import org.ubipri.prisec.e2e.crash.Link;
import org.ubipri.prisec.e2e.crash.NonceLedger;
import org.ubipri.prisec.gateway.Administration;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.gateway.config.ConfigFile;
import org.ubipri.prisec.gateway.devices.Devices;
import org.ubipri.prisec.gateway.devices.NewDevice;
import org.ubipri.prisec.gateway.operators.Tokens;
import org.ubipri.prisec.gateway.store.Store;
import org.ubipri.prisec.internal.backend.Backends;

/** A gateway with its default limits, the services behind it, and its genuine and rogue devices. */
final class Ground {
  private static final int SENSORS = 6;
  private static final int ROGUES = 200;
  private static final String LATECOMER = "latecomer";
  private static final Prisec PRISEC = Prisec.builder().nativeMode(NativeMode.OFF).build();

  final List<Sensor> sensors = new ArrayList<>();
  final List<Rogue> rogues = new ArrayList<>();
  Subject gateway;
  Disk disk;
  WallClock clock;

  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private final Map<String, Credentials> credentials = new HashMap<>();
  private Path folder;

  void start(Path scratch) throws Exception {
    folder = scratch;
    GatewayHome home = new GatewayHome(Files.createDirectory(folder.resolve("home")));
    Files.writeString(home.config(), keep(new Upstreams()).routes());
    enrol(
        home,
        Stream.of(names("sensor", SENSORS), names("rogue", ROGUES), List.of(LATECOMER))
            .flatMap(List::stream)
            .toList());
    disk = new Disk(home.folder());
    clock = new WallClock(folder);
    gateway = keep(new Subject(home, disk, clock));
    gateway.awaitStart();
    for (String id : names("sensor", SENSORS)) {
      startSensor(id, sensors.size() % 3 != 0);
    }
    KeyCache keys = new KeyCache(Backends.load(NativeMode.OFF));
    for (String id : names("rogue", ROGUES)) {
      Rogue rogue = keep(new Rogue(id, credentials.get(id), keys, gateway.coap()));
      rogue.introduce();
      rogues.add(rogue);
    }
  }

  /** A stock client that has sent nothing yet, so that few numbers are reserved for it. */
  Sensor startLatecomer() throws IOException {
    return startSensor(LATECOMER, false);
  }

  private Sensor startSensor(String id, boolean usesGrants) throws IOException {
    Link link = keep(new Link(folder, id, credentials.get(id)));
    link.wire.forwardTo(gateway.coap().getPort());
    Sensor sensor = keep(new Sensor(PRISEC, link, usesGrants));
    sensors.add(sensor);
    return sensor;
  }

  private void enrol(GatewayHome home, List<String> ids) {
    try (Store store = Store.open(home)) {
      new Tokens(store.database(), store.tokens(), store.audit())
          .createFirst(store.home().adminToken());
      Devices admin =
          new Administration(store, () -> ConfigFile.readWithoutSecrets(home.config())).devices();
      String cipher = NonceLedger.CIPHER.toString();
      Runnable enrolAll =
          () -> {
            for (String id : ids) {
              admin.add(
                  "test", new NewDevice(id, "basic", "private", null, null, null, cipher, null));
              admin.export("test", id, given -> credentials.put(id, given));
            }
          };
      store.database().change(enrolAll);
    }
  }

  private static List<String> names(String kind, int count) {
    return IntStream.range(0, count).mapToObj(i -> kind + "-" + i).toList();
  }

  private <T extends AutoCloseable> T keep(T part) {
    open.push(part);
    return part;
  }

  /** Ends the process, even if closing something else fails. */
  void stop() {
    assertAll(open.stream().<Executable>map(part -> part::close));
  }
}
