package org.ubipri.prisec.coap.internal.session;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.elements.util.ClockUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.RigTest;

/** A request runs once, and gets its response, although its device makes way in memory. */
class EvictionTest extends RigTest {
  private final Device lamp = rig.device("lamp");

  @BeforeEach
  void getAGrant() {
    lamp.get("sensor");
    resources.executed().clear();
  }

  @Test
  void anIdleDeviceLosesNothing() {
    rig.time().advance(ofSeconds(46));
    evict("lamp");

    assertRanOnce(post("echo"));
  }

  @Test
  void aReplyThatWasLostIsFetched() {
    AtomicBoolean cut = cut(it -> it.to().equals(lamp.address()));
    Request post = post("echo");
    rig.time().advance(ofMillis(10));
    AtomicBoolean mute = cut(it -> it.from().equals(lamp.address()));
    rig.time().advance(ofSeconds(46));
    evict("lamp");
    cut.set(false);
    mute.set(false);

    assertRanOnce(post);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10, 30})
  void soIsThatOfARequestWhichStillRuns(int seconds) {
    Request slow = post("slow");
    rig.time().advance(ofSeconds(46));
    evict("lamp");
    rig.time().advance(ofSeconds(seconds));
    resources.finishSlow("x");

    assertRanOnce(slow);
  }

  @Test
  void aRequestThatEndsAfterItsDeviceHasGoneCastsNoDoubtOnOthers() {
    Device door = rig.device("door");
    door.send(door.request(Code.POST, "slow", "y"));
    rig.time().advance(ofSeconds(50));
    evict("door");
    evict("lamp");
    resources.executed().clear();
    network.withhold(1, it -> it.from().equals(lamp.address()));
    Request post = post("echo");
    rig.time().advance(ofSeconds(1));
    resources.finishSlow("y");

    assertRanOnce(post);
  }

  @Test
  void aLateDatagramDoesNotRunAfterItsRepeat() {
    rig.time().advance(ofSeconds(46));
    List<Datagram> late = network.withhold(1, it -> it.from().equals(lamp.address()));
    Request post = post("echo");
    rig.time().advance(ofMillis(10));
    evict("lamp");
    lamp.await(post);

    network.deliver(late.get(0));
    assertRanOnce(post);
  }

  private Request post(String path) {
    return lamp.send(lamp.request(Code.POST, path, "x"));
  }

  private void assertRanOnce(Request sent) {
    assertThat(lamp.responseTo(sent).getPayloadString()).isEqualTo("x");
    rig.time().advance(ofMinutes(2));
    assertThat(resources.executed()).map(Request::getPayloadString).containsExactly("x");
  }

  /** Loses what matches while the result is true. */
  private AtomicBoolean cut(Predicate<Datagram> which) {
    AtomicBoolean cut = new AtomicBoolean(true);
    network.withhold(Integer.MAX_VALUE, it -> cut.get() && which.test(it));
    return cut;
  }

  /** As a crowded server does, which the rig's heap is too large to be. */
  private void evict(String device) {
    DeviceState state = authority().residents().get(device);
    state.evictIfIdle(ClockUtil.nanoRealtime());
    assertThat(state.isEvicted()).isTrue();
  }

  private Authority authority() {
    try {
      Field field = PrisecServer.class.getDeclaredField("authority");
      field.setAccessible(true);
      return (Authority) field.get(rig.server());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}
