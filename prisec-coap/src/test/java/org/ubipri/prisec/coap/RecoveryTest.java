package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.DeviceContext;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Puppet;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.coap.rig.Watch;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Offer;

/** Restarts, moves, rotation and failing storage. */
class RecoveryTest extends RigTest {
  private final Device lamp = rig.device("lamp");

  private Request post(Device device) {
    return device.send(device.request(Code.POST, "echo", "x"));
  }

  @ParameterizedTest
  @EnumSource(names = {"CON", "NON"})
  void aPostThatIsMarkedRepeatableSurvivesARestart(CoAP.Type type) {
    lamp.get("sensor");
    rig.restartServer();
    Request post = PrisecClient.repeatable(lamp.request(Code.POST, "echo", "again"));
    post.setType(type);

    assertThat(lamp.responseTo(lamp.send(post)).getPayloadString()).isEqualTo("again");
  }

  @Test
  void aStockClientLosesNothingToARestart() {
    Device stock = rig.stockDevice("stock");
    stock.get("sensor");
    rig.restartServer();

    assertThat(stock.post("echo", "x").isSuccess()).isTrue();
    assertThat(resources.executed()).hasSize(2);
  }

  @Test
  void aRestartedClientContinuesAboveEveryNumberThatItUsed() {
    List<Long> numbers = new ArrayList<>();
    for (int life = 0; life < 3; life++) {
      Device stock = rig.stockDevice("stock");
      for (int i = 0; i < 70; i++) {
        assertThat(stock.post("echo", "x").isSuccess()).isTrue();
      }
      network.sentFrom(stock.address()).forEach(it -> numbers.add(it.oscore().sequenceNumber()));
      stock.kill();
    }

    assertThat(numbers).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void aNewAddressNeedsNoHandshake() {
    lamp.get("sensor");
    lamp.port().rebind();
    network.sent().clear();

    assertThat(lamp.post("echo", "x").isSuccess()).isTrue();
    assertThat(network.sent()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRemovedOrRotatedKeyStopsWithTheNextMessageAndEndsObservations(boolean rotated) {
    Device stock = rig.stockDevice("stock");
    List<Watch> watches = List.of(lamp.observe("sensor"), stock.observe("sensor"));
    for (String name : List.of("lamp", "stock")) {
      if (rotated) {
        rig.store().put(name, rig.store().credentialsOf(name).rotated());
      } else {
        rig.store().remove(name);
      }
    }
    network.sent().clear();

    assertThat(lamp.failureOf(post(lamp))).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(stock.failureOf(post(stock))).isEqualTo(Reason.OUTCOME_UNKNOWN);
    rig.time().advance(Duration.ofSeconds(5));

    assertThat(resources.executed()).hasSize(2);
    assertThat(resources.sensor().getObserverCount()).isZero();
    assertThat(watches).allSatisfy(it -> assertThat(it.seen()).containsExactly("0", "failed"));
    assertThat(network.sentFrom(rig.serverAddress())).noneMatch(Datagram::isProtected);
    if (rotated) {
      assertThat(rig.device("lamp").post("echo", "x").isSuccess()).isTrue();
    }
  }

  @Test
  void aRequestDoesNotRunIfNoNumberCanBeReservedForItsReply() {
    Device stock = rig.stockDevice("stock");
    rig.store().failWith(new UnavailableException("No space left on device."));

    stock.await(post(stock));

    assertThat(resources.executed()).isEmpty();
    assertThat(rig.refusals())
        .singleElement()
        .matches(it -> it.reason() == Reason.STORE_FAILED && it.detail().contains("No space"));
    rig.store().failWith(null);
    assertThat(stock.post("echo", "x").isSuccess()).isTrue();
  }

  @Test
  void aServerThatLostAContextForgetsItsWindowAndGrants() {
    lamp.get("sensor");
    Puppet base = new Puppet(rig, rig.store().credentialsOf("lamp")).numberFrom(1000);
    rig.store().failWith(new ProtectionException(Reason.OWNERSHIP_LOST, "Another replica has it."));
    for (int i = 0; i < 100 && rig.refusals().isEmpty(); i++) {
      base.ask(Puppet.request(Code.GET, "sensor", ""));
    }
    rig.store().failWith(null);
    resources.executed().clear();

    assertThat(rig.reasons()).containsExactly(Reason.OWNERSHIP_LOST);
    assertThat(base.ask(Puppet.request(Code.GET, "sensor", "")).getCode())
        .isEqualTo(ResponseCode.UNAUTHORIZED);
    assertThat(resources.executed()).isEmpty();
    rig.pause();
    assertThat(lamp.responseTo(post(lamp)).isSuccess()).isTrue();
    assertThat(rig.grants()).hasSize(2);
    assertThat(resources.executed()).hasSize(1);
  }

  @Test
  void aPolicyThatLeavesACipherNoBackendMovesItsDevicesOn(@TempDir Path folder) throws IOException {
    Device any = rig.device("any", it -> it.offer(Offer.any().withProfileId("redmi-note-3")));
    rig.enrol("stock", Cipher.AES_256_GCM);
    Device stock = rig.stockDevice("stock");
    any.get("sensor");
    String json =
        """
        {"schemaVersion": 1, "name": "timing", "extends": "default", "constantTime": true}
        """;

    rig.server().setPolicy(Policy.load(Files.writeString(folder.resolve("policy.json"), json)));

    assertThat(any.get("sensor").isSuccess()).isTrue();
    assertThat(rig.grants()).containsExactly(Cipher.AES_128_GCM, Cipher.CHACHA20_POLY1305);
    assertThat(stock.failureOf(post(stock))).isEqualTo(Reason.OUTCOME_UNKNOWN);
    assertThat(log()).contains("NO_BACKEND from device 'stock'");
  }

  @Test
  void aRepeatablePostThatMayHaveRunNeverEndsAsOneThatDidNot() {
    lamp.get("sensor");
    rig.store().remove("lamp");

    assertThat(
            lamp.failureOf(
                lamp.send(PrisecClient.repeatable(lamp.request(Code.POST, "echo", "x")))))
        .isEqualTo(Reason.OUTCOME_UNKNOWN);
  }

  @Test
  void aClientWhoseStoreFailsSendsNothing() {
    Credentials credentials = rig.store().credentialsOf("lamp");
    DeviceContext full =
        new DeviceContext() {
          @Override
          public Credentials credentials() {
            return credentials;
          }

          @Override
          public long reserve(int count) {
            throw new UnavailableException("No space left on device.");
          }
        };
    Device device = rig.device(full, network.newAddress(), rig.serverAddress(), it -> it);

    assertThat(device.failureOf(post(device))).isEqualTo(Reason.STORE_FAILED);
    assertThat(network.sent()).isEmpty();
  }

  @Test
  void theLogNamesASilentDeviceAndTheCauseOnce() {
    Device wrongKey = rig.stockDevice("wrong\nkey");
    rig.store().put("wrong\nkey", rig.store().credentialsOf("wrong\nkey").rotated());
    Device blocked = rig.device("blocked");
    rig.move("blocked", Rig.VAULT);
    Device weak = rig.device("weak", it -> it.offer(Offer.any().withCiphersNamed("Ascon")));
    rig.move("weak", Rig.HOME);
    lamp.get("sensor");
    Datagram recorded = network.sentFrom(lamp.address()).get(2).sentFrom(network.newAddress());

    for (int i = 0; i < 10; i++) {
      List.of(wrongKey, blocked, weak).forEach(device -> device.await(post(device)));
      rig.inject(recorded);
    }

    assertThat(log())
        .containsOnlyOnce("BAD_TAG from device 'wrong\\u000akey'")
        .containsOnlyOnce("BLOCKED from device 'blocked'")
        .containsOnlyOnce("NO_COMMON_CIPHER from device 'weak'")
        .containsOnlyOnce("REPLAY from device 'lamp'");
    assertThat(rig.refusals()).hasSize(40);
  }
}
