package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.eclipse.californium.elements.util.ClockUtil;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.testkit.ObjectGraph;

/** A device whose clock stood still while its grant expired, and the server erased the keys. */
class OversleptTest extends RigTest {
  @Test
  void itsNextReadingRunsOnce() {
    Device lamp = rig.device("lamp");
    rig.move("lamp", Rig.THEATRE);
    lamp.post("echo", "before");
    Authority authority = new ObjectGraph(rig.server()).all(Authority.class).get(0);
    authority.tick(ClockUtil.nanoRealtime() + Duration.ofHours(2).toNanos());

    assertThat(lamp.post("echo", "after").getPayloadString()).isEqualTo("after");

    assertThat(rig.reasons()).contains(Reason.UNKNOWN_CONTEXT);
    assertThat(resources.executed())
        .map(it -> it.getPayloadString())
        .containsExactly("before", "after");
  }
}
