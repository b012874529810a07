package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.internal.session.EchoGuard.Freshness;

class EchoGuardTest extends GrantCase {
  /** Returns the challenge, or null if the request may run. */
  private byte[] send(
      OscoreSession session, long number, InetSocketAddress source, byte[] echo, boolean observe) {
    Freshness freshness = session.echo().accept(session.context().bind(number));
    assertThat(freshness).isNotEqualTo(Freshness.REPLAY);
    return session.echo().challenge(number, freshness, source, echo, observe, random);
  }

  private static Freshness freshnessOf(OscoreSession session, long number) {
    return session.echo().accept(session.context().bind(number));
  }

  @Test
  void theAnswerSetsTheWindowOnceAndAllBeforeItCountAsSeen() {
    OscoreSession base = serverBase();
    byte[] echo = send(base, 10, SOURCE, null, false);
    assertThat(freshnessOf(base, 11)).isEqualTo(Freshness.UNPROVEN);

    assertThat(send(base, 20, SOURCE, echo, false)).isNull();
    assertThat(freshnessOf(base, 19)).isEqualTo(Freshness.REPLAY);

    assertThat(send(base, 30, SOURCE, echo, false)).isNull();
    assertThat(freshnessOf(base, 29)).isEqualTo(Freshness.FRESH);
    assertThat(send(base, 31, SOURCE, null, true)).as("it has proved the address too").isNull();
  }

  @Test
  void anEchoHoldsOnlyForItsAddressAndItsWindow() throws UnknownHostException {
    OscoreSession base = serverBase();
    assertThat(send(base, 1, SOURCE, new byte[8], false)).as("before any challenge").isNotNull();
    byte[] echo = send(base, 2, SOURCE, null, false);
    InetSocketAddress otherHost =
        new InetSocketAddress(
            InetAddress.getByAddress(new byte[] {127, 0, 0, 2}), SOURCE.getPort());

    assertThat(send(base, 3, ELSEWHERE, echo, false)).isNotNull().isNotEqualTo(echo);
    assertThat(send(base, 4, otherHost, echo, false)).isNotNull().isNotEqualTo(echo);

    authority = authorityOn(store, random);
    OscoreSession restarted = serverBase();
    assertThat(send(restarted, 5, SOURCE, null, false)).isNotEqualTo(echo);
    assertThat(send(restarted, 6, SOURCE, echo, false)).isNotNull();
  }

  @Test
  void aGrantIsChallengedOnlyToObserveFromANewAddress() {
    OscoreSession grant = usedGrant();

    assertThat(send(grant, 1, SOURCE, null, true)).isNull();
    assertThat(send(grant, 2, ELSEWHERE, null, false)).isNull();
    assertThat(send(grant, 3, ELSEWHERE, new byte[8], false)).isNull();
    byte[] echo = send(grant, 4, ELSEWHERE, null, true);
    assertThat(echo).isNotNull();
    assertThat(send(grant, 5, ELSEWHERE, echo, false)).isNull();
    assertThat(send(grant, 6, ELSEWHERE, null, true)).isNull();
  }

  @Test
  void aBaseContextForgetsItsChallengesOnlyWhenANewGrantIsFirstUsed() {
    OscoreSession base = serverBase();
    byte[] earlier = send(base, 1, SOURCE, null, false);
    OscoreSession grant = usedGrant();
    byte[] echo = send(base, 2, SOURCE, earlier, false);
    assertThat(echo).isNotNull();

    grant.confirm(SOURCE);

    assertThat(send(base, 3, SOURCE, echo, false)).isNull();
  }
}
