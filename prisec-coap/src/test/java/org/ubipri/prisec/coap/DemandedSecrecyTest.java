package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.coap.internal.wire.Replies;
import org.ubipri.prisec.coap.rig.Caller;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.coap.rig.Watch;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.ForwardSecrecy;
import org.ubipri.prisec.selection.Offer;

class DemandedSecrecyTest extends RigTest {
  private static final Offer OLD = Rig.AES.withForwardSecrecy(ForwardSecrecy.NONE);

  private void demand(String where) {
    String json =
        "{`schemaVersion`: 1, `name`: `test`, `extends`: `default`, `forwardSecrecy`: %s}";
    rig.server().setPolicy(Policy.parse(json.formatted(where).replace('`', '"'), "test"));
  }

  private static Signal assertRefused(Response response) {
    assertThat(response.getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(response.getPayloadString()).contains("Needs a forward-secret grant");
    Signal signal = Replies.signalIn(response);
    assertThat(signal.refusal()).contains("demands forward secrecy");
    return signal;
  }

  private boolean hadIt(Device device) {
    assertThat(device.post("echo", "x").isSuccess()).isTrue();
    return Peer.of(resources.lastExecuted()).forwardSecret();
  }

  @Test
  void aResourceIsToldAndOnlyThoseWithoutItAreRefusedWhereItIsDemanded() {
    Device lamp = rig.device("lamp");
    Device old = rig.device("old", it -> it.offer(OLD));
    Device stock = rig.stockDevice("stock");
    demand("{`admin`: true}");
    assertThat(hadIt(lamp)).isTrue();
    assertThat(hadIt(old)).isFalse();
    assertThat(hadIt(stock)).isFalse();

    demand("{`basic`: {`private`: true}}");

    assertThat(hadIt(lamp)).isTrue();
    assertRefused(old.post("echo", "x"));
    assertRefused(stock.post("echo", "x"));
    assertThat(resources.executed()).hasSize(4);
    assertThat(rig.reasons()).containsOnly(Reason.NO_FORWARD_SECRECY);
  }

  @Test
  void aGrantWithoutItEndsWithItsObservationsAndResponsesAndNoOtherIsGiven() {
    Device old = rig.device("old", it -> it.offer(OLD));
    Watch watch = old.observe("sensor");
    Request running = old.send(old.request(Code.POST, "slow", "x"));
    rig.pause();

    demand("true");
    resources.finishSlow("private");
    rig.pause();

    assertThat(assertRefused(old.responseTo(running)).hasRun()).isTrue();
    assertThat(watch.last()).isEqualTo("4.03");
    Caller server = rig.serverCalling("old");
    assertThat(server.failureOf(server.send(server.request(Code.GET, "sensor", ""))))
        .isEqualTo(Reason.NO_FORWARD_SECRECY);
    old.client().networkChanged();
    var connected = old.client().connect(rig.serverAddress());
    rig.pause();
    assertThat(connected)
        .failsWithin(Duration.ZERO)
        .withThrowableOfType(ExecutionException.class)
        .havingCause()
        .hasFieldOrPropertyWithValue("reason", Reason.NO_FORWARD_SECRECY);
    assertThat(rig.grants()).hasSize(1);
  }

  @Test
  void aListenerWithAHigherFloorDoesNotLiftTheDemand() {
    InetSocketAddress guests = rig.listenIn(Environment.PUBLIC);
    rig.device("old").kill();
    Device old =
        rig.device(
            rig.store().deviceSideOf(rig.store().credentialsOf("old")),
            network.newAddress(),
            guests,
            it -> it.offer(OLD));
    assertThat(hadIt(old)).isFalse();

    demand("{`basic`: {`private`: true}}");
    assertRefused(old.post("echo", "x"));
    demand("{`basic`: {`public`: true}}");
    assertRefused(old.post("echo", "x"));
  }

  @Test
  void anExceptionToTheFloorDoesNotLiftIt() {
    AccessResolver lenient =
        new AccessResolver() {
          @Override
          public AccessContext accessOf(String device) {
            return Rig.HOME;
          }

          @Override
          public int acceptedKeyBitsOf(String device) {
            return 128;
          }
        };
    rig.restartServer(rig.store(), lenient, new Throttle() {});
    demand("true");

    assertRefused(rig.stockDevice("stock").post("echo", "x"));
    assertRefused(rig.device("old", it -> it.offer(OLD)).post("echo", "x"));
  }
}
