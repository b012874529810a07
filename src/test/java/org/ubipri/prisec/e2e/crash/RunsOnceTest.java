package org.ubipri.prisec.e2e.crash;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.UNAUTHORIZED;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import org.awaitility.Awaitility;
import org.eclipse.californium.core.CoapHandler;
import org.eclipse.californium.core.CoapResponse;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.elements.exception.ConnectorException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.CredentialsFile;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.e2e.interop.Child;
import org.ubipri.prisec.e2e.interop.Packet;
import org.ubipri.prisec.e2e.interop.Wiretap;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.testkit.PostgresServer;

/** Packaged gateways stop, die and freeze, and each reading reaches the service exactly once. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class RunsOnceTest {
  private static final Duration PATIENCE = Duration.ofSeconds(Child.PATIENCE_SECONDS);

  /** Longer than a gateway's promise, which bounds what is in doubt after a crash. */
  private static final Duration IDLE = Duration.ofSeconds(4);

  /** The one reading that is marked so. */
  private static final String REPEATABLE = "repeatable";

  enum Engine {
    SQLITE,
    POSTGRESQL
  }

  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  @TempDir Path folder;
  private Service service;
  private PostgresServer postgres;
  private String database = "";

  @BeforeEach
  void startTheService() throws Exception {
    Awaitility.setDefaultTimeout(PATIENCE);
    service = keep(new Service());
  }

  @AfterEach
  void stop() {
    assertAll(open.stream().<Executable>map(part -> part::close));
    assertThat(service.runTwice()).isSubsetOf("sensor " + REPEATABLE);
  }

  @ParameterizedTest
  @EnumSource
  void aReadingRunsOnceAfterACleanStopOrAKill(Engine engine) throws Exception {
    Replica gateway = first(engine, "5m");
    Device idle = new Device("idle", gateway, true);
    Device eager = new Device("eager", gateway, true);

    gateway.stop();
    CompletableFuture<String> whileDown = eager.post("while it is down");
    gateway.start();
    assertServed(whileDown, gateway);
    assertServed(idle.post("after a clean stop"), gateway);

    gateway.close();
    Thread.sleep(IDLE.toMillis());
    whileDown = eager.post("while it is dead");
    gateway.start();
    assertServed(whileDown, gateway);
    assertServed(idle.post("after a kill"), gateway);
  }

  @ParameterizedTest
  @EnumSource
  void aRetransmissionOfWhatRanBeforeAKillDoesNotRunAgain(Engine engine) throws Exception {
    Replica gateway = first(engine, "5m");
    Device stock = new Device("stock", gateway, false);
    Device granted = new Device("granted", gateway, true);
    service.onReading = reading -> (reading.startsWith("stock") ? stock : granted).cutOff();
    CompletableFuture<String> plain = stock.post("unanswered");
    CompletableFuture<String> named = granted.post("unanswered");
    await().until(() -> service.readings().size() == 4);
    gateway.close();
    service.onReading = reading -> {};
    gateway.start();

    stock.wire.forwardTo(gateway.port);
    granted.wire.forwardTo(gateway.port);

    // A challenge, on which the client would send it anew, is protected.
    stock.awaitPacket(it -> !it.isProtected() && it.message().getRawCode() == UNAUTHORIZED.value);
    assertThat(get(gateway, "/metrics")).containsPattern("reason=\"REPLAY\"} [1-9]");
    assertThat(plain.join()).isEqualTo("OUTCOME_UNKNOWN");
    assertThat(named.join()).isEqualTo("OUTCOME_UNKNOWN");
    assertServed(stock.post("next"), gateway);
    assertServed(granted.post("next"), gateway);
  }

  @Test
  void aRepeatableReadingKeepsItsKeyAcrossAKill() throws Exception {
    Replica gateway = first(Engine.SQLITE, "5m");
    Device device = new Device("sensor", gateway, true);
    service.onReading = reading -> device.cutOff();
    CompletableFuture<String> outcome = device.post(REPEATABLE);
    await().until(() -> service.runsOf("sensor " + REPEATABLE) == 1);
    gateway.close();
    service.onReading = reading -> {};
    gateway.start();
    device.wire.forwardTo(gateway.port);

    assertServed(outcome, gateway);
    List<String> keys = service.keysOf("sensor " + REPEATABLE);
    assertThat(keys)
        .hasSize(2)
        .containsOnly(keys.get(0))
        .doesNotContainAnyElementsOf(service.keysOf("sensor first"));
  }

  @Test
  void anObserverIsBackWithinTenSecondsOfARestart() throws Exception {
    Replica gateway = first(Engine.SQLITE, "5m");
    BlockingQueue<String> values = new Device("lamp", gateway, true).observeInbox();
    assertThat(values.poll(Child.PATIENCE_SECONDS, SECONDS)).isEmpty();

    gateway.stop();
    gateway.start();
    gateway.api("PUT", "/devices/lamp/inbox", "1");

    await().atMost(Duration.ofSeconds(10)).until(() -> values.contains("1"));
  }

  @Test
  void anotherReplicaTakesOverFromOneThatIsFrozenStoppedOrLost() throws Exception {
    Replica a = first(Engine.POSTGRESQL, "5m");
    Replica b = configured("b");
    Files.copy(new GatewayHome(a.home).keys(), new GatewayHome(b.home).keys());
    b.start();
    Device device = new Device("sensor", a, true);

    a.signal("STOP");
    Thread.sleep(IDLE.toMillis());
    device.wire.drain();
    CompletableFuture<String> stuck = device.post("in a frozen replica's socket");
    int original = device.awaitPacket(Packet::isRequest).message().getMID();
    // The wiretap records a datagram just before it passes it on.
    device.awaitPacket(Packet::isRequest);
    device.wire.forwardTo(b.port);
    assertServed(stuck, b);
    device.wire.drain();
    a.signal("CONT");
    device.awaitPacket(it -> !it.isRequest() && it.message().getMID() == original);
    assertThat(service.runTwice()).isEmpty();

    b.stop();
    device.wire.forwardTo(a.port);
    assertServed(device.post("at once after a clean stop"), a);

    a.close();
    b.start();
    Thread.sleep(IDLE.toMillis());
    device.wire.forwardTo(b.port);
    assertServed(device.post("after the loss of its replica"), b);
  }

  @Test
  void withoutTheDatabaseReadingsRunUntilTheGraceEndsEvenForThoseThatWait() throws Exception {
    Replica gateway = first(Engine.POSTGRESQL, "12s");
    Device device = new Device("sensor", gateway, true);

    postgres.crash();
    Thread.sleep(IDLE.toMillis());
    assertServed(device.post("within the grace"), gateway);

    CompletableFuture<Void> release = new CompletableFuture<>();
    open.push(() -> release.complete(null));
    service.onReading = reading -> release.join();
    var unused = device.post("held");
    await().until(() -> service.readings().contains("sensor held"));
    CompletableFuture<String> queued = device.post("queued");
    await().until(() -> get(gateway, "/metrics").contains("prisec_gateway_forwarding 2"));
    await().until(() -> get(gateway, "/health/ready").contains("Every device is refused"));
    release.complete(null);
    assertThat(queued.join()).isEqualTo("5.03");

    postgres.start();
    await().until(gateway::isReady);
    assertServed(device.post("after the outage"), gateway);
    assertThat(service.readings()).doesNotContain("sensor queued");
  }

  private Replica first(Engine engine, String grace) throws Exception {
    if (engine == Engine.POSTGRESQL) {
      postgres = keep(PostgresServer.started());
      database =
          PostgresServer.settings(postgres.address(), postgres.newDatabase())
              + (", grace: " + grace + "}");
    }
    Replica replica = configured("a");
    replica.start();
    replica.token = Files.readString(new GatewayHome(replica.home).adminToken()).strip();
    return replica;
  }

  private Replica configured(String name) throws Exception {
    Replica replica = keep(new Replica(folder, name));
    String route = service.routeFor(replica).replace("}]", ", concurrency: 1, timeout: 60s}]");
    Files.writeString(new GatewayHome(replica.home).config(), route + "\n" + database);
    return replica;
  }

  private static String get(Replica replica, String path) {
    return replica.call("GET", path, "").join().body();
  }

  private static void assertServed(CompletableFuture<String> outcome, Replica by) {
    assertThat(outcome.join()).startsWith(by.name + " ");
  }

  private <T extends AutoCloseable> T keep(T part) {
    open.push(part);
    return part;
  }

  /** A client with default settings that has had one reading served. */
  private final class Device {
    final Wiretap wire;
    private final String id;
    private final PrisecClient client;

    Device(String id, Replica gateway, boolean usesGrants) throws Exception {
      this.id = id;
      Link link = keep(new Link(folder, id, gateway.enrol(id)));
      // A change through the API puts all earlier ones in force with it.
      gateway.api("DELETE", "/devices/" + id + "/inbox", "");
      wire = link.wire;
      wire.forwardTo(gateway.port);
      PrisecClient.Builder builder =
          PrisecClient.builder(Jvm.prisec(), keep(CredentialsFile.open(link.credentialsFile)))
              .transport(Transport.udp(Wiretap.ANY_PORT));
      client = keep((usesGrants ? builder : builder.withoutGrants()).build());
      assertServed(post("first"), gateway);
    }

    /** Gives the service's answer, or else the response's code or the reason for its absence. */
    CompletableFuture<String> post(String reading) {
      return CompletableFuture.supplyAsync(
          () -> outcomeOf(id + " " + reading), task -> new Thread(task).start());
    }

    private String outcomeOf(String reading) {
      Request request = Request.newPost().setPayload(reading);
      if (reading.endsWith(REPEATABLE)) {
        PrisecClient.repeatable(request);
      }
      try {
        CoapResponse response =
            client
                .coapClient(wire.uri("readings"))
                .setTimeout(PATIENCE.toMillis())
                .advanced(request);
        return response.isSuccess() ? response.getResponseText() : response.getCode().toString();
      } catch (ConnectorException | IOException e) {
        return e.getCause() instanceof ProtectionException known
            ? known.reason().name()
            : e.toString();
      }
    }

    BlockingQueue<String> observeInbox() {
      BlockingQueue<String> values = new LinkedBlockingQueue<>();
      client
          .coapClient(wire.uri("inbox"))
          .observe(
              new CoapHandler() {
                @Override
                public void onLoad(CoapResponse response) {
                  values.add(response.getResponseText());
                }

                @Override
                public void onError() {}
              });
      return values;
    }

    void cutOff() {
      wire.forgetServer();
      wire.forgetClient();
    }

    Packet awaitPacket(Predicate<Packet> wanted) {
      return await()
          .until(() -> wire.drain().stream().filter(wanted).findFirst(), Optional::isPresent)
          .orElseThrow();
    }
  }
}
