package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.ubipri.prisec.coap.rig.Puppet.request;
import static org.ubipri.prisec.coap.rig.Puppet.withEcho;

import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.Resources;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.coap.rig.Watch;

class ObserveTest extends RigTest {
  private final Device lamp = rig.device("lamp");

  private void publish(String... values) {
    for (String value : values) {
      resources.publish(value);
      rig.time().advance(Duration.ofMillis(200));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CON", "NON"})
  void anObservationFollowsEveryChangeOfCipher(CoAP.Type type) {
    resources.sensor().setObserveType(type);
    Watch watch = lamp.observe("sensor");
    publish("1");
    rig.move("lamp", Rig.HOME);
    publish("2", "3");
    rig.move("lamp", Rig.OFFICE);
    publish("4", "5");

    assertThat(watch.seen()).containsExactly("0", "1", "2", "3", "4", "5");
    assertThat(rig.grants())
        .containsExactly(Cipher.AES_128_GCM, Cipher.AES_256_GCM, Cipher.AES_128_GCM);
    assertThat(resources.sensor().getObserverCount()).isOne();
  }

  @Test
  void aQuietObservationIsRenewedTooAndOutlivesItsGrant() {
    Watch watch = lamp.observe("sensor");
    rig.move("lamp", Rig.THEATRE);
    rig.pause();
    assertThat(rig.grants()).containsExactly(Cipher.AES_128_GCM, Cipher.AES_192_GCM);

    rig.time().advance(Duration.ofMinutes(150));
    publish("1");

    assertThat(rig.grants()).hasSize(4);
    assertThat(watch.seen()).endsWith("1").doesNotContain("failed");
    assertThat(resources.sensor().getObserverCount()).isOne();
  }

  @Test
  void aRenewalForOneRequestRestoresEveryObservation() {
    List<Watch> watches = List.of(lamp.observe("sensor"), lamp.observe("sensor"));
    rig.restartServer();

    lamp.get("echo");
    publish("1", "2");

    assertThat(watches)
        .allSatisfy(it -> assertThat(it.seen()).endsWith("2").doesNotContain("failed"));
    assertThat(resources.sensor().getObserverCount()).isEqualTo(2);
  }

  @Test
  void aNetworkChangeMovesTheObservationToTheNewAddress() {
    Watch watch = lamp.observe("sensor");
    lamp.port().rebind();

    lamp.client().networkChanged();
    rig.pause();
    publish("1");

    assertThat(watch.seen()).containsExactly("0", "0", "1");
    assertThat(resources.sensor().getObserverCount()).isOne();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void blockedEndsAnObservationWithOrWithoutANotification(boolean notifies) {
    List<Watch> watches =
        List.of(lamp.observe("sensor"), rig.stockDevice("stock").observe("sensor"));
    rig.move("lamp", Rig.VAULT);
    rig.move("stock", Rig.VAULT);

    if (notifies) {
      publish("secret");
    } else {
      rig.pause();
    }

    assertThat(watches).allSatisfy(it -> assertThat(it.seen()).containsExactly("0", "4.03"));
    assertThat(resources.sensor().getObserverCount()).isZero();
  }

  @Test
  void aNetworkChangeRestoresAStockClientsObservationToo() {
    Device stock = rig.stockDevice("stock");
    Watch watch = stock.observe("sensor");
    stock.port().rebind();

    stock.client().networkChanged();
    rig.pause();
    publish("1");

    assertThat(watch.seen()).containsExactly("0", "0", "1");
  }

  @Test
  void oneDeviceCannotCancelTheObservationOfAnother() {
    Request observe = lamp.request(Code.GET, "sensor", "");
    lamp.startObserving(observe);
    rig.pause();
    Puppet other = new Puppet(rig, rig.enrol("other", Cipher.AES_256_GCM)).introduce();
    Request cancel = request(Code.GET, "sensor", "").setObserveCancel();
    cancel.setToken(observe.getToken());

    rig.inject(other.moveTo(lamp.address()).seal(cancel).datagram());

    assertThat(resources.sensor().getObserverCount()).isOne();
  }

  @Test
  void aLostRenewSignalIsSentAgain() {
    resources.sensor().setObserveType(CoAP.Type.NON);
    Watch watch = lamp.observe("sensor");
    network.withhold(2, it -> it.to().equals(lamp.address()));
    rig.move("lamp", Rig.HOME);

    publish("1");
    rig.time().advance(Duration.ofSeconds(10));

    assertThat(watch.seen()).containsExactly("0", "1");
  }

  @Test
  void aRetransmittedRegistrationDoesNotStallTheObservation() {
    lamp.get("sensor");
    network.withhold(2, it -> it.to().equals(lamp.address()));
    Watch watch = lamp.startObserving(lamp.request(Code.GET, "sensor", ""));
    rig.time().advance(Duration.ofMillis(500));
    publish("1", "2");
    rig.time().advance(Duration.ofSeconds(10));

    publish("3", "4");

    assertThat(watch.seen()).endsWith("3", "4");
  }

  @Test
  void aLateOrReplayedNotificationIsDropped() {
    resources.sensor().setObserveType(CoAP.Type.NON);
    Watch watch = lamp.observe("sensor");
    List<Datagram> late = network.withhold(1, it -> it.to().equals(lamp.address()));
    publish("1", "2");
    Datagram newest = network.sent().get(network.sent().size() - 1);

    for (Datagram old : List.of(late.get(0), newest)) {
      rig.inject(old.edited(it -> it.setMID(it.getMID() + 500).getOptions().setObserve(900)));
    }
    publish("3");

    assertThat(watch.seen()).containsExactly("0", "2", "3");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRestartedClientsNewObservationEndsItsOldOne(boolean usesGrants) {
    Supplier<Device> start = () -> usesGrants ? rig.device("door") : rig.stockDevice("door");
    Device before = start.get();
    before.observe("sensor");
    before.kill();

    Watch watch = start.get().observe("sensor");
    rig.pause();
    publish("1");
    assertThat(resources.sensor().getObserverCount()).isOne();
    rig.time().advance(Duration.ofMinutes(3));
    publish("2");

    // A quiet observation is registered again after its Max-Age, about once a minute.
    assertThat(watch.seen()).containsExactly("0", "1", "1", "1", "2");
  }

  @Test
  void observeFromAnUnverifiedAddressIsChallengedBeforeItRuns() {
    Puppet stock = new Puppet(rig, rig.enrol("stock", Cipher.AES_256_GCM)).introduce();

    Response challenge =
        stock.moveTo(network.newAddress()).ask(request(Code.GET, "sensor", "").setObserve());
    assertThat(resources.executed()).isEmpty();

    assertThat(
            stock
                .ask(withEcho(request(Code.GET, "sensor", "").setObserve(), challenge))
                .isNotification())
        .isTrue();
  }

  @Test
  void oneChallengeSettlesBothTheWindowAndTheAddress() {
    Puppet stock = new Puppet(rig, rig.enrol("stock", Cipher.AES_256_GCM));
    Response challenge = stock.ask(request(Code.GET, "sensor", "").setObserve());

    Puppet.Sealed answer =
        stock.seal(withEcho(request(Code.GET, "sensor", "").setObserve(), challenge));
    Datagram first = rig.inject(answer.datagram()).get(0);

    assertThat(answer.open(first).getOptions().getObserve()).as("inner Observe is empty").isZero();
    assertThat(first.oscore().sequenceNumber()).isNotNegative();
  }

  @Test
  void aClientAnswersTheChallengeAfterItsAddressChanged() {
    lamp.get("sensor");
    lamp.port().rebind();
    Watch watch = lamp.observe("sensor");
    publish("1");

    assertThat(watch.seen()).containsExactly("0", "1");
    assertThat(rig.grants()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRestoredObservationCanBeCancelled(boolean proactively) {
    Watch watch = lamp.observe("sensor");
    rig.move("lamp", Rig.HOME);
    publish("1");

    if (proactively) {
      watch.relation().proactiveCancel();
    } else {
      watch.relation().reactiveCancel();
    }
    rig.pause();
    publish("2", "3");

    assertThat(watch.seen()).doesNotContain("2", "3", "failed");
    assertThat(resources.sensor().getObserverCount()).isZero();
  }

  @Test
  void anObservationThatIsCancelledDuringARenewalStaysCancelled() {
    Watch watch = lamp.observe("sensor");
    lamp.client().networkChanged();
    rig.time().settle();

    watch.relation().proactiveCancel();
    rig.pause();
    publish("1");

    assertThat(watch.seen()).doesNotContain("1");
    assertThat(resources.sensor().getObserverCount()).isZero();
  }

  @Test
  void theApplicationCanRegisterAgainAfterARestore() {
    Watch watch = lamp.observe("sensor");
    rig.move("lamp", Rig.HOME);
    publish("1");

    assertThat(watch.relation().reregister()).isTrue();
    rig.pause();
    rig.move("lamp", Rig.OFFICE);
    publish("2", "3");

    assertThat(watch.seen()).containsExactly("0", "1", "1", "2", "3");
  }

  @Test
  void largeNotificationsArriveWholeAcrossARenewal() {
    String first = Resources.numbered("first", 300);
    String second = Resources.numbered("second", 300);
    Watch watch = lamp.observe("sensor");
    publish(first);
    rig.move("lamp", Rig.HOME);
    publish(second, first);

    assertThat(watch.seen()).containsExactly("0", first, second, first);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
  void aRenewalInTheMiddleOfALargeFirstNotificationLosesNothing(int millis) {
    String large = Resources.numbered("first", 300);
    lamp.get("sensor");
    publish(large);
    Watch watch = lamp.startObserving(lamp.request(Code.GET, "sensor", ""));
    rig.time().advance(Duration.ofMillis(millis));

    rig.move("lamp", Rig.HOME);
    rig.pause();
    publish("end");

    assertThat(watch.seen()).startsWith(large).containsOnly(large, "end").endsWith("end");
  }

  @Test
  void aResourceCanEndItsObservations() {
    Watch watch = lamp.observe("sensor");

    resources.sensor().clearAndNotifyObserveRelations(null, ResponseCode.NOT_FOUND);
    rig.pause();

    assertThat(watch.seen()).containsExactly("0", "4.04");
  }

  @Test
  void aDeviceHasABoundedNumberOfObservations() {
    for (int i = 0; i < 70; i++) {
      assertThat(lamp.observe("sensor").seen()).containsExactly("0");
    }

    assertThat(resources.sensor().getObserverCount()).isEqualTo(64);
  }
}
