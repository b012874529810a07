package org.ubipri.prisec.e2e.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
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
import org.ubipri.prisec.testkit.Mosquitto;
import org.ubipri.prisec.testkit.PostgresServer;
import tools.jackson.databind.json.JsonMapper;

/**
 * Devices post numbered readings to queues before nginx and Mosquitto. Both go away and come back,
 * and then the gateway is killed while it accepts and delivers. For a longer run, pass {@code
 * -Dprisec.readings=10000}.
 */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class QueuedReadingsTest {
  private static final int READINGS = Integer.getInteger("prisec.readings", 600);
  private static final Duration PATIENCE = Duration.ofSeconds(3 * Child.PATIENCE_SECONDS);
  private static final String STOCK = "aiocoap";

  private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @TempDir Path folder;

  @AfterEach
  void stop() {
    threads.shutdownNow();
    assertAll(open.stream().<Executable>map(part -> part::close));
  }

  /** Side by side, since each spends most of its time waiting. */
  @Test
  void noneIsLostOrOutOfOrderOnEitherDatabase() throws Exception {
    Board.buildFirmware();
    Future<?> sqlite = threads.submit(() -> new Site("SQLite", "").run());
    PostgresServer server = keep(PostgresServer.started());
    String database = PostgresServer.settings(server.address(), server.newDatabase()) + "}";
    Future<?> postgres = threads.submit(() -> new Site("PostgreSQL", database).run());

    assertAll(sqlite::get, postgres::get);
  }

  private <T extends AutoCloseable> T keep(T part) {
    open.push(part);
    return part;
  }

  private interface Maker {
    Meter from(Path export, Wiretap wire) throws Exception;
  }

  private final class Site {
    private final String name;
    private final Path home;
    private final Nginx nginx;
    private final Mosquitto broker;
    private final Mosquitto.Subscriber subscriber;
    private final Replica gateway;
    private final List<Replica> replicas = new ArrayList<>();
    private final Semaphore allowed = new Semaphore(0, true);
    private final AtomicInteger posted = new AtomicInteger();
    private final Map<String, Map<String, Meter.Told>> told = new ConcurrentHashMap<>();

    Site(String name, String database) throws Exception {
      this.name = name;
      home = Files.createDirectories(folder.resolve(name));
      nginx = keep(new Nginx(home));
      broker = keep(new Mosquitto(home.resolve("broker")));
      subscriber = broker.subscribe("#");
      gateway = replica("a", database);
      gateway.start();
      gateway.token = Files.readString(new GatewayHome(gateway.home).adminToken()).strip();
      if (!database.isEmpty()) {
        // No device knows of it, so all that it delivers comes from the other.
        Replica other = replica("b", database);
        Files.copy(new GatewayHome(gateway.home).keys(), new GatewayHome(other.home).keys());
        other.token = gateway.token;
        other.start();
      }
    }

    private Replica replica(String id, String database) throws IOException {
      Replica replica = keep(new Replica(home, id));
      Files.writeString(
          new GatewayHome(replica.home).config(),
          """
          limits: {device-rate: unlimited}
          routes:
            - {path: /readings, to: '%s', timeout: 3s, queue: {}}
            - {path: /topics, to: '%s/campus/{device}', timeout: 3s, queue: {}}
          %s
          """
              .formatted(nginx.url(), broker.url(), database));
      replicas.add(replica);
      return replica;
    }

    Site run() throws Exception {
      device("java-1", "json", JavaMeter::new);
      device("java-2", "json", JavaMeter::new);
      device("mqtt-1", "json", (export, wire) -> new JavaMeter(export, wire, "topics"));
      device("mqtt-2", "json", (export, wire) -> new JavaMeter(export, wire, "topics"));
      device("c", "c", (export, wire) -> new BoardMeter("remote", export, wire));
      device(STOCK, STOCK, AiocoapMeter::new);
      int fifth = READINGS / 5;

      allowed.release(2 * fifth);
      awaitPosted(fifth / 2);
      nginx.close();
      broker.stop();
      awaitPosted(2 * fifth);
      assertThat(queues("waiting")).allMatch(it -> it > 0);
      int before = nginx.requests().size();
      nginx.start();
      broker.start();
      await()
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(10))
          .until(() -> nginx.requests().size() > before);

      allowed.release(READINGS - 2 * fifth);
      awaitPosted(3 * fifth);
      gateway.close();
      assertThat(posted.get()).as("readings before the kill").isLessThan(READINGS);
      long killed = System.nanoTime();
      gateway.start();
      // The C client outlasts only 30 seconds, which a busy machine can take.
      long away = Duration.ofNanos(System.nanoTime() - killed).toSeconds();
      System.out.printf("On %s, the gateway was away for %d s.%n", name, away);
      awaitPosted(READINGS);
      await().atMost(PATIENCE).until(() -> queues("bytes").equals(List.of(0L, 0L)));

      check();
      return this;
    }

    private void device(String id, String format, Maker maker) throws Exception {
      Wiretap wire = keep(new Wiretap());
      wire.forwardTo(gateway.port);
      Meter meter = keep(maker.from(gateway.export(id, format, home.resolve(id)), wire));
      Map<String, Meter.Told> own = Collections.synchronizedMap(new LinkedHashMap<>());
      told.put(id, own);
      own.put(id + ":0", meter.post(id + ":0"));
      var unused =
          threads.submit(
              () -> {
                while (true) {
                  allowed.acquire();
                  String reading = id + ":" + own.size();
                  own.put(reading, meter.post(reading));
                  posted.incrementAndGet();
                  wire.drain();
                }
              });
    }

    private void awaitPosted(int count) {
      await(name + " has " + count + " readings")
          .atMost(PATIENCE)
          .pollInterval(Duration.ofMillis(2))
          .until(() -> posted.get() >= count);
    }

    private List<Long> queues(String field) {
      return JsonMapper.shared()
          .readTree(gateway.api("GET", "/queues", ""))
          .valueStream()
          .map(it -> it.get(field).asLong())
          .toList();
    }

    private void check() throws Exception {
      List<Nginx.Logged> requests = nginx.requests();
      int toBroker = told.get("mqtt-1").size() + told.get("mqtt-2").size();
      // A broker may repeat several messages to its subscriber, so only the first of each counts.
      Set<String> published = new LinkedHashSet<>();
      while (published.size() < toBroker) {
        published.add(subscriber.next().text());
      }
      List<String> arrived = new ArrayList<>(published);
      Map<String, Nginx.Logged> latest = new HashMap<>();
      for (Nginx.Logged it : requests) {
        // Only a device's last request may come again, and then with the same key.
        if (!it.equals(latest.put(it.device(), it))) {
          arrived.add(it.body());
        }
      }

      told.forEach(
          (id, own) -> {
            List<String> its = arrived.stream().filter(it -> it.startsWith(id + ":")).toList();
            List<String> inDoubt =
                own.keySet().stream()
                    .filter(it -> own.get(it).kind() != Meter.Kind.SUCCESS)
                    .toList();
            assertThat(inDoubt)
                .as("%s in doubt on %s: %s", id, name, inDoubt.stream().map(own::get).toList())
                .hasSizeLessThanOrEqualTo(id.equals(STOCK) ? 1 : 0);
            assertThat(its)
                .as("from %s on %s", id, name)
                .isEqualTo(
                    own.keySet().stream()
                        .filter(it -> !inDoubt.contains(it) || its.contains(it))
                        .toList());
          });
      for (Replica replica : replicas) {
        assertThat(replica.call("GET", "/metrics", "").join().body())
            .containsPattern("prisec_gateway_queue_tries_total\\{outcome=\"delivered\".*} [1-9]");
      }
      System.out.printf(
          "On %s, %d readings were posted and %d arrived; nginx had %d again.%n",
          name,
          told.values().stream().mapToInt(Map::size).sum(),
          arrived.size(),
          requests.size() + published.size() - arrived.size());
    }
  }
}
