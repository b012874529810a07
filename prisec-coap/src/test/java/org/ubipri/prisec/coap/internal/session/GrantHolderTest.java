package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.selection.ForwardSecrecy;

class GrantHolderTest extends GrantCase {
  @Test
  void aClientWithoutAnOfferUsesItsBaseContextForEverything() {
    assertThat(holder.receiving()).as("with an offer").isEmpty();
    GrantHolder stock = holderWith(null);

    assertThat(stock.usable(START)).isSameAs(stock.base());
    assertThat(stock.receiving()).containsExactly(stock.base());
    assertThat(stock.base().judge(null, START)).isInstanceOf(Verdict.Serve.class);
    assertThatThrownBy(stock::newOffer).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void noTwoOffersAreAlike() {
    assertThat(holder.newOffer().encoded()).isNotEqualTo(holder.newOffer().encoded());
  }

  @Test
  void aKeyOfJustTheClientsOwnFloorIsAccepted() {
    holder = holderWith(AES.withMinKeyBits(192));

    assertThat(grant().context().cipher().keyBits()).isEqualTo(192);
  }

  @Test
  void anAnswerWithoutAKeyIsAGrantUnlessTheClientRequiresOne() {
    byte[] answer =
        Answer.of(new byte[16], Cipher.AES_128_GCM, Duration.ofHours(1), new byte[4], null, null)
            .encoded();
    assertThat(holder.accept(holder.newOffer(), answer, START)).isSameAs(holder.usable(START));

    holder = holderWith(AES.withForwardSecrecy(ForwardSecrecy.REQUIRED));

    assertFails(() -> holder.accept(holder.newOffer(), answer, START), Reason.NO_GRANT);
    assertThat(holder.usable(START)).isNull();
    assertThat(grant()).isSameAs(holder.usable(START));
  }

  @Test
  void aMalformedAnswerIsNoGrant() {
    assertFails(() -> holder.accept(holder.newOffer(), new byte[1], START), Reason.NO_GRANT);
  }

  @Test
  void aGrantIsRenewedATenthBeforeItsEnd() {
    OscoreSession grant = grant();
    long due = START + 24 * HOUR / 10 * 9;

    assertThat(holder.usable(due - 1)).isSameAs(grant);
    assertThat(holder.usable(due)).isNull();
    assertThat(grant.device()).isNull();
    assertThat(List.of(grant.owner(), grant.transferScope())).containsOnly(holder);
  }

  @Test
  void theGrantBeforeCarriesDataOnlyIfItsSuccessorHasItsCipher() {
    OscoreSession first = grant();
    OscoreSession second = grant();
    assertThat(first.judge(null, START)).isEqualTo(new Verdict.Renew(null, true));

    access = THEATRE;
    OscoreSession third = grant();

    assertThat(second.judge(null, START)).isEqualTo(new Verdict.Renew(null, false));
    assertThat(third.judge(null, START)).isInstanceOf(Verdict.Serve.class);
    assertThat(holder.receiving()).containsExactly(third, second);
  }

  @Test
  void aLateSignalUnderAnOldGrantLeavesTheNewOneInUse() {
    OscoreSession old = grant();
    OscoreSession current = grant();

    assertThat(holder.retire(old)).isFalse();
    assertThat(holder.usable(START)).isSameAs(current);
    assertThat(holder.retire(current)).isTrue();
    assertThat(holder.usable(START)).isNull();
    assertThat(current.judge(null, START).allowsData()).isFalse();
  }

  @Test
  void afterAMoveNothingIsSentUnderAnEarlierGrant() {
    List<OscoreSession> earlier = List.of(grant(), grant());

    holder.abandonGrants();

    assertThat(holder.usable(START)).isNull();
    assertThat(earlier).allMatch(GrantHolder::isAbandoned);
    assertThat(List.of(holder.base(), grant())).noneMatch(GrantHolder::isAbandoned);
  }

  @Test
  void expandedKeysDoNotPileUpAndAreWipedAtTheEnd() {
    long none = expandedKeysIn(holder);
    repeat(2, this::usedGrant);
    long steady = expandedKeysIn(holder);

    repeat(3, this::usedGrant);
    assertThat(expandedKeysIn(holder)).isEqualTo(steady).isGreaterThan(none);
    holder.eraseKeys();
    assertThat(expandedKeysIn(holder)).isEqualTo(none);
  }
}
