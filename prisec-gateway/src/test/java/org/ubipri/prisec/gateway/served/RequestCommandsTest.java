package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.context.CredentialsFile;
import tools.jackson.databind.JsonNode;

/** Commands that name a method and a path. */
class RequestCommandsTest extends SiteCase {
  private static final String POST = "?method=POST&path=/lock";

  private Sensor door;
  private Orders orders;
  private DoorLock lock;

  @BeforeEach
  void enrol() throws IOException {
    door = site.sensor("");
    orders = new Orders(site, door.id());
    lock = DoorLock.servedBy(site, door.client());
  }

  @Test
  void theyWaitUntilTheDeviceIsHeardAndThenGoInOrderOrAtOnce() throws Exception {
    String one = orders.send(POST + "%3Ffor%3D5", "one");
    String missed = orders.send(POST + "&ttl=1ms", "missed");
    String cancelled = orders.send(POST, "cancelled");
    String wrong = orders.send("?method=GET&path=/nothing", "");
    String big = "x".repeat(5000);
    String two = orders.send("?method=put&path=/lock", big);
    orders.cancel(cancelled).expect(200);
    assertThat(orders.stateOf(one)).isEqualTo("queued");

    assertThat(Orders.shownIn(door.send(Code.GET, "/commands", null))).isEmpty();

    assertThat(orders.awaitState(two, "confirmed").get("result").asString()).endsWith(big);
    JsonNode first = orders.get(one);
    assertThat(first.get("resultCode").asString()).isEqualTo("2.04");
    assertThat(first.get("result").asString()).isEqualTo("POST [for=5] one");
    assertThat(orders.awaitState(wrong, "failed").get("resultCode").asString()).isEqualTo("4.04");
    assertThat(orders.stateOf(missed)).isEqualTo("expired");
    orders.awaitState(orders.send(POST, "three"), "confirmed");
    assertThat(lock.runs).containsExactly("POST [for=5] one", "PUT [] " + big, "POST [] three");
  }

  @Test
  void aSleepingDeviceLeavesItQueuedAndGetsItOnceOnWaking() throws Exception {
    try (LossyLink link = new LossyLink(site)) {
      door.at(link.address()).echo();
      link.loses = true;
      String unlock = orders.send(POST, "unlock");
      await().until(() -> link.lost.get() > 0);
      assertThat(orders.stateOf(unlock)).isEqualTo("queued");

      link.loses = false;
      door.at(link.address()).echo();

      orders.awaitState(unlock, "confirmed");
      assertThat(lock.runs).containsExactly("POST [] unlock");
    }
  }

  @Test
  void aLostRequestIsRepeatedUnlessItHasExpiredIsCancelledOrItsDeviceIsBlocked() throws Exception {
    record Lost(Sensor sensor, DoorLock lock, LossyLink link, Orders orders, String id) {}
    List<Lost> all = new ArrayList<>();
    for (String ttl : List.of("1m", "1m", "1900ms", "1m")) {
      Sensor sensor = site.sensor("");
      DoorLock served = DoorLock.servedBy(site, sensor.client());
      LossyLink link = new LossyLink(site);
      site.clients.add(link);
      sensor.at(link.address()).echo();
      link.sparedBytes = 200;
      link.loses = true;
      Orders its = new Orders(site, sensor.id());
      all.add(new Lost(sensor, served, link, its, its.send(POST + "&ttl=" + ttl, "x".repeat(300))));
      await().pollInterval(Duration.ofMillis(10)).until(() -> link.lost.get() > 0);
      if (all.size() == 1) {
        its.cancel(all.get(0).id()).expect(200);
      } else if (all.size() == 2) {
        setContext(sensor, "{`level`:`blocked`}");
      }
      link.loses = false;
    }

    // The last is the control. By a second after its retransmission, the others' were due too.
    all.get(3).orders().awaitState(all.get(3).id(), "confirmed");
    await()
        .during(Duration.ofSeconds(1))
        .untilAsserted(
            () -> assertThat(all).map(it -> it.lock().runs.size()).containsExactly(0, 0, 0, 1));
    assertThat(all)
        .map(it -> it.orders().stateOf(it.id()))
        .containsExactly("cancelled", "failed", "expired", "confirmed");
  }

  @Test
  void aDeviceThatHasBeenResetAndOnlyConnectsGetsIt() throws Exception {
    door.echo();
    site.reset();
    String unlock = orders.send(POST, "unlock");

    CredentialsFile credentials =
        CredentialsFile.open(site.home.root().resolve(door.id() + ".json"));
    PrisecClient again =
        PrisecClient.builder(Prisec.builder().build(), credentials)
            .transport(Sensor.transport())
            .build();
    site.clients.addAll(List.of(again, credentials));
    DoorLock.servedBy(site, again);
    int port = URI.create(door.gateway()).getPort();
    again.connect(new InetSocketAddress(Site.ANY_PORT.getAddress(), port)).join();

    orders.awaitState(unlock, "confirmed");
  }

  @Test
  void itLeavesByTheListenerThatHeardTheDeviceAndAtItsFloor() throws Exception {
    Cipher inPublic = door.at(site.gateway.coapAddresses().get(1)).cipher();
    orders.awaitState(orders.send(POST, "unlock"), "confirmed");
    assertThat(door.client().cipher()).contains(inPublic);
    assertThat(inPublic.keyBits()).isEqualTo(192);

    setContext(door, "{`level`:`admin`,`environment`:`public`}");
    orders.awaitState(orders.send(POST, "lock"), "confirmed");
    assertThat(door.client().cipher().orElseThrow().keyBits()).isEqualTo(256);
  }

  @Test
  void noneGoesToABlockedDeviceOrUnderTheFloor() throws Exception {
    Sensor stock = site.sensor(",`cipher`:`AES-128-GCM`", PrisecClient.Builder::withoutGrants);
    DoorLock weak = DoorLock.servedBy(site, stock.client());
    Orders its = new Orders(site, stock.id());
    door.echo();
    stock.echo();
    setContext(door, "{`level`:`blocked`}");
    setContext(stock, "{`environment`:`public`}");
    String blocked = orders.send(POST, "unlock");
    String underFloor = its.send(POST, "unlock");
    assertThat(List.of(door.echo(), stock.echo())).containsOnly(ResponseCode.FORBIDDEN);

    await()
        .during(Duration.ofMillis(1200))
        .untilAsserted(
            () ->
                assertThat(List.of(orders.stateOf(blocked), its.stateOf(underFloor)))
                    .containsOnly("queued"));
    assertThat(List.of(lock.runs, weak.runs)).allMatch(List::isEmpty);

    site.api("POST", "/devices/" + door.id() + "/unblock", null).expect(200);
    setContext(stock, "{`environment`:`private`}");
    orders.awaitState(blocked, "confirmed");
    its.awaitState(underFloor, "confirmed");
  }
}
