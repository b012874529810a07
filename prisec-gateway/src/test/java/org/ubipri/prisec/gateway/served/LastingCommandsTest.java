package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.gateway.served.Orders.shownIn;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.gateway.Gateway;
import org.ubipri.prisec.gateway.TestDatabase;
import org.ubipri.prisec.gateway.common.GatewayHome;

/** Commands outlast a gateway, and reach a device at whichever replica it uses. */
@Tag("store")
class LastingCommandsTest {
  private static final String POST = "?method=POST&path=/lock";

  @TempDir Path folder;

  @Test
  @DisabledIf(
      value = TestDatabase.IS_SHARED,
      disabledReason = "A replica that starts is the next test")
  void aRestartKeepsTheirOrderAndTheirStates() throws Exception {
    try (Site site = new Site(folder)) {
      Sensor door = site.sensor("");
      Orders orders = new Orders(site, door.id());
      String done = orders.send("", "unlock");
      String next = orders.send("", "lock");
      door.send(Code.POST, "/commands/" + done, "open");
      Sensor gate = site.sensor("");
      DoorLock lock = DoorLock.servedBy(site, gate.client());
      String request = new Orders(site, gate.id()).send(POST, "lift");

      site.gateway.close();
      site.gateway = Gateway.start(site.home, null, URI.create(door.gateway()).getPort(), null);

      assertThat(shownIn(door.send(Code.GET, "/commands", null))).isEqualTo(next + " lock");
      assertThat(orders.get(done).get("result").asString()).isEqualTo("open");
      gate.echo();
      new Orders(site, gate.id()).awaitState(request, "confirmed");
      assertThat(lock.runs).hasSize(1);
      site.reset();
    }
  }

  @Test
  @EnabledIf(TestDatabase.IS_SHARED)
  void replicasShareThemAndSendARequestOnce() throws Exception {
    try (Site site = new Site(Files.createDirectory(folder.resolve("a")))) {
      Sensor door = site.sensor("");
      Sensor gate = site.sensor("", PrisecClient.Builder::withoutGrants);
      DoorLock lock = DoorLock.servedBy(site, gate.client());
      Orders orders = new Orders(site, door.id());
      Orders requests = new Orders(site, gate.id());
      String early = orders.send("", "early");
      GatewayHome home = new GatewayHome(folder.resolve("b"));
      Files.createDirectories(home.folder());
      Files.copy(site.home.config(), home.config());
      Files.copy(site.home.keys(), home.keys());

      try (Gateway other = Gateway.start(home, null, null, null)) {
        String there = other.coapAddresses().get(0);
        Sensor.Watch watch = door.at(there).observe("/commands");
        assertThat(shownIn(watch.next())).isEqualTo(early + " early");
        String late = orders.send("", "late");
        door.at(there).send(Code.POST, "/commands/" + early, "done");
        assertThat(orders.stateOf(early)).isEqualTo("confirmed");
        assertThat(shownIn(watch.next())).isEqualTo(late + " late");

        // Under its base context, both replicas can reach it.
        assertThat(List.of(gate.echo(), gate.at(there).echo())).containsOnly(ResponseCode.CHANGED);
        List<String> sent = Stream.of("1", "2", "3").map(it -> requests.send(POST, it)).toList();
        sent.forEach(it -> requests.awaitState(it, "confirmed"));
        assertThat(lock.runs).containsExactly("POST [] 1", "POST [] 2", "POST [] 3");
        site.reset();
      }
    }
  }
}
