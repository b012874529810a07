package org.ubipri.prisec.coap.internal.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.grant.Signal;
import org.ubipri.prisec.coap.internal.session.ClockReading;

/** One server has asked for a copy, and another may give the grant that it would go under. */
class CopyInDoubtTest {
  private static final RequestId FIRST = new RequestId(7, 1);
  private static final ClockReading NOW = new ClockReading(0, 0);

  private final Recovery recovery = new Recovery(false);
  private RecoveryStep copy;

  @BeforeEach
  void beAskedForACopy() {
    RecoveryStep sent =
        recovery.begin(RecoveryStep.Part.DECISIVE).sentAs(new RecoveryStep.Sent(FIRST, NOW, false));
    Action.Retry inquiry = (Action.Retry) recovery.interrupted(sent, true, "It has restarted.", 0);
    assertThat(recovery.signalled(inquiry.step(), Signal.decode(Signal.copyWanted()), 0))
        .isInstanceOf(Action.StartOver.class);
    copy = recovery.begin(RecoveryStep.Part.DECISIVE);
  }

  @Test
  void underANamedGrantItGoesOutWithItsFirstName() {
    assertThat(recovery.granted(copy, NOW, 0)).isEqualTo(new Action.Send(FIRST, true));
  }

  @Test
  void aServerThatGivesNoNamesNeverGetsIt() {
    assertThat(recovery.granted(copy, null, 0))
        .isInstanceOfSatisfying(
            Action.Fail.class, it -> assertThat(it.reason()).isEqualTo(Reason.OUTCOME_UNKNOWN));
  }
}
