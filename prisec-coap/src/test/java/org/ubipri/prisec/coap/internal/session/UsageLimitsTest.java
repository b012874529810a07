package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Enrolment;
import org.ubipri.prisec.coap.context.SequenceClock;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.selection.Offer;

class UsageLimitsTest extends GrantCase {
  private static final int MESSAGES = 1 << 20;
  private static final int SHORT_TAG_FORGERIES = 1 << 14;

  @Test
  void aGrantIsRenewedWithASixtyFourthOfItsMessagesLeft() {
    OscoreSession grant = usedGrant();

    repeat(MESSAGES - MESSAGES / 64 - 1, grant::countRequest);
    assertThat(grant.judge(null, START)).isInstanceOf(Verdict.Serve.class);
    grant.countRequest();
    assertThat(grant.judge(null, START)).isInstanceOf(Verdict.Renew.class);
  }

  @Test
  void failedTagsRenewAGrantAtHalfTheLimitAndEndItAtTheLimit() {
    holder = holderWith(Offer.any().withCiphersNamed("AES-CCM-16-64-128"));
    OscoreSession client = grant();
    OscoreSession server = serverEndOf(client);
    Runnable forgery =
        () -> {
          client.countForgery();
          server.countForgery();
        };

    repeat(SHORT_TAG_FORGERIES / 2 - 1, forgery);
    assertThat(holder.usable(START)).isSameAs(client);
    assertThat(server.judge(null, START)).isInstanceOf(Verdict.Serve.class);
    forgery.run();
    assertThat(holder.usable(START)).isNull();
    repeat(SHORT_TAG_FORGERIES / 2 - 1, forgery);
    assertThat(server.judge(null, START)).isInstanceOf(Verdict.Renew.class);
    assertThat(authority.liveGrants()).isOne();

    forgery.run();
    assertUnusable(server.judge(null, START), Reason.KEY_EXHAUSTED);
    assertUnusable(client.judge(null, START), Reason.KEY_EXHAUSTED);
    assertThat(authority.liveGrants()).isZero();
  }

  @Test
  void failedTagsFlagABaseContextAndNeverLockItOut() {
    enrolWith(Cipher.AES_CCM_16_64_256);
    OscoreSession base = serverBase();

    repeat(SHORT_TAG_FORGERIES, base::countForgery);

    assertThat(events).containsExactly("rotate lamp");
    assertThat(base.judge(null, START).allowsData()).isTrue();
  }

  @Test
  void theDevicesLastMessageFlagsABaseContextOnce() {
    OscoreSession base = serverBase();

    receive(base, MESSAGES - 2);
    assertThat(events).isEmpty();
    receive(base, MESSAGES - 1);
    assertThat(events).containsExactly("rotate lamp");
    receive(base, MESSAGES);
    assertThat(events).hasSize(1);
  }

  @Test
  void soDoTheRepliesOfEarlierProcesses() {
    store.reserve(new Enrolment("lamp", credentials), MESSAGES);
    OscoreSession base = serverBase();

    base.context().prepareToRespond();
    receive(base, 0);

    assertThat(events).containsExactly("rotate lamp");
  }

  @Test
  void numbersFromTheClockAreNoCountOfMessages() {
    store.followTheClock(SequenceClock.now());
    OscoreSession base = serverBase();
    base.context().prepareToRespond();

    receive(base, SequenceClock.now());
    assertThat(events).isEmpty();
    repeat(MESSAGES, base::countRequest);
    receive(base, SequenceClock.now() + 1);
    assertThat(events).containsExactly("rotate lamp");
  }

  @Test
  void aCounterThatALeapOfTheClockHasLeftAheadFlagsItsContext() {
    store.followTheClock(SequenceClock.at(Instant.now().plusSeconds(3600)));
    OscoreSession base = serverBase();

    base.context().prepareToRespond();
    receive(base, 0);

    assertThat(events).containsExactly("rotate lamp");
  }

  private static void receive(OscoreSession base, long number) {
    base.context().accept(base.context().bind(number));
    base.confirm(SOURCE);
  }
}
