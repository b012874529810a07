package org.ubipri.prisec.e2e.crash;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.awaitility.Awaitility;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.gateway.common.GatewayHome;
import org.ubipri.prisec.testkit.DtlsDevice;
import org.ubipri.prisec.testkit.PostgresServer;

/** DTLS devices at two replicas on PostgreSQL, behind the shipped balancer. It prints its times. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class DtlsFleetTest {
  private static final String KEY = "a key of thirty-two bytes, no 1.";

  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private final List<Replica> replicas = new ArrayList<>();
  private Balancer balancer;

  private <T extends AutoCloseable> T keep(T part) {
    open.push(part);
    return part;
  }

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    Awaitility.setDefaultTimeout(DtlsDevice.PATIENCE);
    PostgresServer postgres = keep(PostgresServer.started());
    String database = PostgresServer.settings(postgres.address(), postgres.newDatabase());
    Service service = keep(new Service());
    for (String name : List.of("a", "b")) {
      Replica replica = keep(new Replica(folder, name));
      GatewayHome home = new GatewayHome(replica.home);
      Files.writeString(
          home.config(),
          "listeners: [{protocol: dtls}]\n%s}\n%s\n"
              .formatted(database, service.routeFor(replica)));
      replicas.add(replica);
    }
    GatewayHome first = new GatewayHome(replicas.get(0).home);
    replicas.get(0).start();
    Files.copy(first.keys(), new GatewayHome(replicas.get(1).home).keys());
    replicas.get(1).start();
    for (Replica replica : replicas) {
      replica.token = Files.readString(first.adminToken()).strip();
    }
    balancer = keep(Balancer.ofDtls(folder, replicas));
  }

  @AfterEach
  void stop() throws Exception {
    while (!open.isEmpty()) {
      open.pop().close();
    }
  }

  private DtlsDevice enrol(String id) throws Exception {
    String keys = "{`pskIdentity`:`%s`,`pskText`:`%s`}".formatted(id, KEY);
    replicas
        .get(0)
        .api(
            "POST",
            "/devices",
            "{`id`:`%s`,`level`:`basic`,`environment`:`public`,`keys`:%s}".formatted(id, keys));
    // A change through a replica's own API has it catch up with all earlier ones.
    replicas.get(1).api("PATCH", "/devices/" + id, "{`owner`:`ann`}");
    InetSocketAddress address =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), balancer.port);
    return keep(
        new DtlsDevice(
            address, id, KEY.getBytes(UTF_8), true, CipherSuite.TLS_PSK_WITH_AES_256_CCM_8));
  }

  private Replica replicaOf(DtlsDevice device) throws Exception {
    String answer = device.send(Code.POST, "/readings", "1").getPayloadString();
    return replicas.stream().filter(it -> answer.startsWith(it.name + " ")).findAny().orElseThrow();
  }

  private void assertEndedBy(String event, DtlsDevice device, Runnable change) {
    change.run();
    long start = System.nanoTime();
    assertThat(device.alert).succeedsWithin(DtlsDevice.PATIENCE).isEqualTo("CLOSE_NOTIFY");
    System.out.printf(
        "%s ended a session after %d ms%n", event, (System.nanoTime() - start) / 1_000_000);
  }

  @Test
  void sessionsWorkThroughItEndFromAnyReplicaAndBeginAgainAfterALoss() throws Exception {
    DtlsDevice mover = enrol("mover");
    Replica serving = replicaOf(mover);
    Replica other = replicas.get(1 - replicas.indexOf(serving));
    mover.move();
    assertThat(replicaOf(mover)).isEqualTo(serving);

    List<DtlsDevice> ended = List.of(enrol("blocked"), enrol("rotated"), enrol("removed"));
    for (DtlsDevice device : ended) {
      assertThat(replicaOf(device)).isEqualTo(serving);
    }
    assertEndedBy(
        "A block",
        ended.get(0),
        () -> other.api("PUT", "/devices/blocked/context", "{`level`:`blocked`}"));
    assertEndedBy(
        "A rotation", ended.get(1), () -> other.api("POST", "/devices/rotated/rotate", "{}"));
    assertEndedBy("A removal", ended.get(2), () -> other.api("DELETE", "/devices/removed", ""));
    assertThat(balancer.isDown(serving) || balancer.isDown(other)).isFalse();

    serving.close();
    await().until(() -> balancer.isDown(serving));
    assertThat(balancer.isDown(other)).isFalse();
    assertThat(mover.client("/readings").setTimeout(1000L).post("2", 0))
        .as("under the lost session")
        .isNull();
    mover.move();
    mover.shakeHandsAgain();
    assertThat(replicaOf(mover)).isEqualTo(other);
  }
}
