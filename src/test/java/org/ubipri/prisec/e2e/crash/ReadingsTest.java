package org.ubipri.prisec.e2e.crash;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Wiretap;
import org.ubipri.prisec.gateway.common.GatewayHome;

/**
 * Three clients post numbered readings while the packaged gateway is by turns killed and stopped.
 * All have their default settings, and the C client also runs with PRISEC_CLOCK_STEADY. For a
 * longer run, pass {@code -Dprisec.restarts=50}.
 */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class ReadingsTest {
  private static final int RESTARTS = Integer.getInteger("prisec.restarts", 4);
  private static final Duration PATIENCE = Duration.ofSeconds(2 * Child.PATIENCE_SECONDS);

  /** Long enough that most stops find a request under way. */
  private static final Duration SERVICE_TIME = Duration.ofMillis(40);

  /** The longest pauses: one device is nearly always sending, and one sleeps through a restart. */
  private static final Map<String, Integer> PAUSE_MILLIS = Map.of("busy", 150, "sleepy", 10_000);

  private interface Maker {
    Meter from(Path export, Wiretap wire) throws Exception;
  }

  private record Client(String name, String format, boolean doubtsOutage, Maker maker) {}

  private static final List<Client> CLIENTS =
      List.of(
          new Client("Java", "json", false, JavaMeter::new),
          new Client("C", "c", true, (export, wire) -> new BoardMeter("remote", export, wire)),
          new Client(
              "C-steady", "c", false, (export, wire) -> new BoardMeter("steady", export, wire)),
          new Client("aiocoap", "aiocoap", false, AiocoapMeter::new));

  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CountDownLatch finished = new CountDownLatch(1);
  private final List<Device> devices = new ArrayList<>();
  @TempDir Path folder;
  private Replica gateway;
  private Tally tally;

  @AfterEach
  void stop() {
    threads.shutdownNow();
    assertAll(open.stream().<Executable>map(part -> part::close));
  }

  @Test
  void noReadingIsLostOrDoubledAndOnlyAKillLeavesOneInDoubt() throws Exception {
    Board.buildFirmware();
    Service service = keep(new Service());
    service.onReading = reading -> LockSupport.parkNanos(SERVICE_TIME.toNanos());
    tally = new Tally(service::runsOf);
    gateway = keep(new Replica(folder, "gateway"));
    GatewayHome home = new GatewayHome(gateway.home);
    Files.writeString(home.config(), service.routeFor(gateway));
    gateway.start();
    gateway.token = Files.readString(home.adminToken()).strip();
    for (Client client : CLIENTS) {
      for (String habit : PAUSE_MILLIS.keySet()) {
        devices.add(new Device(client, habit));
      }
    }

    try {
      restartAgainAndAgain();
      finished.countDown();
      for (Device device : devices) {
        device.posting.get(PATIENCE.toSeconds(), SECONDS);
      }
    } finally {
      System.out.println("Readings through " + RESTARTS + " restarts\n" + tally.report());
    }
    assertThat(tally.faults()).isEmpty();
  }

  private void restartAgainAndAgain() throws Exception {
    Random random = new Random(1);
    awaitEveryDeviceServed();
    for (int round = 0; round < RESTARTS; round++) {
      // Or each stop would come just after a sleepy device's reading.
      Thread.sleep(random.nextInt(1000));
      if (round % 2 == 0) {
        double killed = now();
        gateway.close();
        gateway.start();
        tally.add(new Tally.Crash(killed, now()));
      } else {
        gateway.stop();
        gateway.start();
      }
      awaitEveryDeviceServed();
    }
  }

  private void awaitEveryDeviceServed() throws Exception {
    double since = now();
    for (Device device : devices) {
      await(device.id + " is served")
          .atMost(PATIENCE)
          .until(() -> device.lastServed > since || device.posting.isDone());
      if (device.posting.isDone()) {
        device.posting.get();
      }
    }
  }

  private static double now() {
    return System.nanoTime() / 1e9;
  }

  private <T extends AutoCloseable> T keep(T part) {
    open.push(part);
    return part;
  }

  private final class Device {
    final String id;
    final Future<?> posting;
    volatile double lastServed = Double.NEGATIVE_INFINITY;

    /** Like a firewall, it keeps ICMP from the client, on which aiocoap would give up at once. */
    private final Wiretap wire = keep(new Wiretap());

    Device(Client client, String habit) throws Exception {
      id = client.name() + "-" + habit;
      wire.forwardTo(gateway.port);
      Meter meter =
          keep(client.maker().from(gateway.export(id, client.format(), folder.resolve(id)), wire));
      posting = threads.submit(() -> post(client, meter, PAUSE_MILLIS.get(habit)));
    }

    private int post(Client client, Meter meter, int maxPauseMillis) throws Exception {
      Random random = new Random(id.hashCode());
      int number = 0;
      do {
        String reading = id + " " + ++number;
        double sent = now();
        Meter.Told told = meter.post(reading);
        tally.add(
            new Tally.Reading(client.name(), client.doubtsOutage(), reading, sent, now(), told));
        if (told.kind() == Meter.Kind.SUCCESS) {
          lastServed = now();
        }
        wire.drain();
      } while (!finished.await(random.nextInt(maxPauseMillis), TimeUnit.MILLISECONDS));
      return number;
    }
  }
}
