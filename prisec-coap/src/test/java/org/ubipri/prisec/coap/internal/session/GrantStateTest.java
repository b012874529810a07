package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.rig.MemoryStore;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.internal.wiring.Wiring;

/** Both halves of the grant exchange, with no network between them. */
class GrantStateTest {
  private static final Prisec PRISEC = Prisec.builder().build();
  private static final InetSocketAddress SOURCE =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);

  private final MemoryStore store = new MemoryStore();
  private final Credentials credentials =
      store.put("lamp", Credentials.generate(Cipher.AES_256_GCM));
  private final Random random = new Random(1);
  private final Authority authority =
      new Authority(
          PRISEC,
          store,
          device -> Rig.OFFICE,
          new Reporter(new ProtectionListener() {}, 0),
          random,
          0);
  private final GrantHolder holder =
      new GrantHolder(
          store.deviceSideOf(credentials),
          Rig.AES.withMinKeyBits(192),
          Wiring.backendsOf(PRISEC),
          random);
  private long serial;

  private Session serverEndOf(Session client) {
    SecurityContext context = client.context();
    Binding request = context.protectRequest(new byte[17]);
    return authority.sessionFor(OscoreOption.parse(context.optionOf(request)));
  }

  private Session grant() {
    byte[] offer = holder.newOffer();
    Answer answer =
        authority.issue(serverEndOf(holder.base()), serial++, offer, SOURCE, null, 0).answer();
    return holder.accept(offer, answer.encoded(), 0);
  }

  @Test
  void aDeviceHoldsAtMostFiveGrantsHoweverManyItAsksFor() {
    for (int i = 0; i < 200; i++) {
      Session grant = grant();
      if (random.nextBoolean()) {
        serverEndOf(grant).confirm(SOURCE);
      }
      assertThat(authority.liveGrants()).isBetween(1, 5);
    }
  }

  @Test
  void bothEndsRenewBeforeTheMessageLimit() {
    Session client = grant();
    Session server = serverEndOf(client);
    int limit = client.context().cipher().messageLimit();

    int served = 0;
    for (; server.judge(null, 0) instanceof Verdict.Serve && served < limit; served++) {
      server.countRequest();
    }
    while (holder.usable(0) != null) {
      client.context().protectRequest(new byte[17]);
    }

    assertThat(served).isBetween(limit * 9 / 10, limit - 1000);
    assertThat(server.judge(null, 0)).isInstanceOf(Verdict.Renew.class);
    assertThat(client.context().sealed()).isEqualTo(served);
  }

  @Test
  void anExpiredGrantSignalsRenewalForADayAndIsThenForgotten() {
    Session client = grant();
    long expired = Duration.ofHours(47).toNanos();

    authority.tick(expired);
    assertThat(serverEndOf(client).judge(null, expired)).isInstanceOf(Verdict.Renew.class);

    authority.tick(Duration.ofHours(49).toNanos());
    assertThat(serverEndOf(client)).isNull();
  }

  @Test
  void anOldRequestThatPassedTheWindowJustBeforeItWasSetIsStillChallenged() {
    Session base = serverEndOf(holder.base());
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

    authority.tick(Duration.ofMinutes(2).toNanos());

    assertThat(authority.liveGrants()).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"LEA_256_GCM", "AES_128_GCM"})
  void aClientRejectsACipherThatItDidNotOfferOrIsUnderItsOwnFloor(Cipher cipher) {
    byte[] answer = Answer.of(new byte[16], cipher, Duration.ofHours(1), new byte[4]).encoded();

    assertThatThrownBy(() -> holder.accept(holder.newOffer(), answer, 0))
        .hasMessageContaining("not offered");
    assertThat(holder.usable(0)).isNull();
  }
}
