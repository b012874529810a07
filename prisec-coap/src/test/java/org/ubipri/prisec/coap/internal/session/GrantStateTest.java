package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.selection.ForwardSecrecy;

class GrantStateTest extends GrantCase {
  @Test
  void aDeviceHoldsAtMostFiveGrantsHoweverManyItAsksFor() {
    for (int i = 0; i < 200; i++) {
      OscoreSession grant = grant();
      if (random.nextBoolean()) {
        serverEndOf(grant).confirm(SOURCE);
      }
      assertThat(authority.liveGrants()).isBetween(1, 5);
    }
  }

  @Test
  @Tag("million")
  void bothEndsRenewBeforeTheMessageLimit() {
    OscoreSession client = grant();
    OscoreSession server = serverEndOf(client);
    int limit = client.context().cipher().messageLimit();

    int served = 0;
    for (; server.judge(null, START) instanceof Verdict.Serve && served < limit; served++) {
      server.countRequest();
    }
    while (holder.usable(START) != null) {
      client.context().protectRequest(new byte[17]);
    }

    assertThat(served).isBetween(limit * 9 / 10, limit - 1000);
    assertThat(server.judge(null, START)).isInstanceOf(Verdict.Renew.class);
    assertThat(client.context().sealed()).isEqualTo(served);
  }

  @Test
  void anExpiredGrantWithoutAKeyExchangeSignalsRenewalForADayAndIsThenForgotten() {
    holder = holderWith(AES.withForwardSecrecy(ForwardSecrecy.NONE));
    OscoreSession client = grant();
    long expired = START + Duration.ofHours(47).toNanos();

    authority.tick(expired);
    assertThat(serverEndOf(client).judge(null, expired)).isInstanceOf(Verdict.Renew.class);

    authority.tick(START + Duration.ofHours(49).toNanos());
    assertThat(serverEndOf(client)).isNull();
  }

  @Test
  void anOldRequestThatPassedTheWindowJustBeforeItWasSetIsStillChallenged() {
    OscoreSession base = serverEndOf(holder.base());
    EchoGuard guard = base.echo();
    byte[] echo =
        guard.challenge(50, guard.accept(base.context().bind(50)), SOURCE, null, false, random);

    // As two threads would interleave them.
    EchoGuard.Freshness old = guard.accept(base.context().bind(7));
    assertThat(
            guard.challenge(51, guard.accept(base.context().bind(51)), SOURCE, echo, false, random))
        .isNull();

    assertThat(guard.challenge(7, old, SOURCE, null, false, random)).isNotNull();
  }

  @Test
  void aRemovedDevicesGrantsAreFreedWithoutAMessage() {
    grant();
    store.remove("lamp");

    authority.tick(START + Duration.ofMinutes(2).toNanos());

    assertThat(authority.liveGrants()).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"LEA_256_GCM", "AES_128_GCM"})
  void aClientRejectsACipherThatItDidNotOfferOrIsUnderItsOwnFloor(Cipher cipher) {
    holder = holderWith(AES.withMinKeyBits(192));
    byte[] answer =
        Answer.of(new byte[16], cipher, Duration.ofHours(1), new byte[4], null, null).encoded();

    assertThatThrownBy(() -> holder.accept(holder.newOffer(), answer, START))
        .hasMessageContaining("not offered");
    assertThat(holder.usable(START)).isNull();
  }
}
