package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.eclipse.californium.elements.util.ClockUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.exchange.Reason;

/** A server with room for sixteen devices, of which one is kept for a newcomer. */
class ResidentsTest extends GrantCase {
  private static final int ROOM = 16;

  private long now = START;
  private int enrolled;

  @BeforeEach
  void startSmall() {
    ClockUtil.setRealtimeHandler(() -> now);
    Reporter reporter = new Reporter(new ProtectionListener() {}, START);
    authority =
        new Authority(
            PRISEC, store, device -> HOME, reporter, random, START, ROOM * Residents.DEVICE_BYTES);
  }

  @AfterEach
  void restoreTheClock() {
    ClockUtil.setRealtimeHandler(System::nanoTime);
  }

  @Test
  void forgeriesThatNameDevicesDisplaceOnlyEachOther() {
    OscoreSession grant = usedGrant();
    OscoreSession stock = proven(false);
    OscoreSession challenged = named();
    challenged.claim(0, false).join();
    OscoreSession first = named();

    repeat(10 * ROOM, this::named);
    pass(Duration.ofMinutes(5));

    assertThat(List.of(grant, stock, challenged)).allMatch(this::isServed);
    assertUnusable(first.judge(null, now), Reason.NO_ROOM);
    assertThat(store.retained()).hasSizeLessThanOrEqualTo(ROOM).contains("lamp");
  }

  @Test
  void aNewcomerIsRefusedWhileAllAreActiveAndAdmittedOnceTheOldestIsIdle() {
    OscoreSession oldest = proven(false);
    pass(Duration.ofSeconds(1));
    List<OscoreSession> others = fill(false);
    pass(Duration.ofSeconds(43));
    assertFails(this::named, Reason.NO_ROOM);

    pass(Duration.ofSeconds(5));

    assertThat(isServed(proven(false))).isTrue();
    assertThat(others).allMatch(this::isServed);
    assertThat(store.retained()).hasSize(ROOM).doesNotContain(oldest.device());
  }

  @Test
  void aReplayWindowOutlivesEveryCopyOfARequestThatHadAnEffect() {
    fill(true);

    pass(Duration.ofSeconds(246));
    assertFails(this::named, Reason.NO_ROOM);
    pass(Duration.ofSeconds(1));
    assertThat(isServed(proven(true))).isTrue();
  }

  @Test
  void aLiveGrantOutlastsDevicesThatWereHeardLater() {
    OscoreSession grant = usedGrant();
    pass(Duration.ofSeconds(10));
    List<OscoreSession> others = fill(false);

    pass(Duration.ofMinutes(1));

    assertThat(isServed(grant)).isTrue();
    assertThat(others).anyMatch(it -> !isServed(it));
  }

  @Test
  void replacedGrantsGoBeforeAnyDevice() {
    usedGrant();
    usedGrant();
    OscoreSession grant = usedGrant();
    List<OscoreSession> others = new ArrayList<>();
    repeat(ROOM - 3, () -> others.add(proven(false)));

    pass(Duration.ofMinutes(5));

    assertThat(authority.liveGrants()).isOne();
    assertThat(others).allMatch(this::isServed);
    assertThat(isServed(grant)).isTrue();
  }

  /** It can then still be told that a request which it sent since did not run. */
  @Test
  void aDeviceThatReturnsHasForgottenNothingSinceItsLastRequest() {
    OscoreSession grant = usedGrant();
    pass(Duration.ofSeconds(10));
    assertThat(isServed(grant)).isTrue();
    fill(true);
    pass(Duration.ofSeconds(100));
    assertThat(authority.liveGrants()).isZero();

    assertThat(((ServerSession) serverBase()).state().sinceItForgotAGrant()).hasSeconds(100);
  }

  private List<OscoreSession> fill(boolean hasEffect) {
    List<OscoreSession> sessions = new ArrayList<>();
    while (store.retained().size() < ROOM - authority.liveGrants()) {
      sessions.add(proven(hasEffect));
    }
    return sessions;
  }

  private OscoreSession proven(boolean hasEffect) {
    OscoreSession session = named();
    session.claim(0, hasEffect).join();
    session.confirm(SOURCE);
    return session;
  }

  private OscoreSession named() {
    Credentials own = credentials;
    credentials = store.put("device " + ++enrolled, Credentials.generate(Cipher.AES_256_GCM));
    OscoreSession client = holderWith(AES).base();
    credentials = own;
    return serverEndOf(client);
  }

  private boolean isServed(OscoreSession session) {
    return session.judge(null, now) instanceof Verdict.Serve;
  }

  private void pass(Duration time) {
    now += time.toNanos();
    authority.tick(now);
  }
}
