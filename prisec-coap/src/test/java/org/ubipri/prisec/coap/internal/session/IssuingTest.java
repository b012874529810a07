package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.coap.internal.grant.Offers;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.testkit.ObjectGraph;

/** Which grants the server makes, and how it finds them again. */
class IssuingTest extends GrantCase {
  @Test
  void bothEndsGetTheSameKeysAndTheListenerHearsOfIt() {
    OscoreSession client = grant();
    OscoreSession server = serverEndOf(client);
    byte[] message = new byte[17];

    Binding request = client.context().protectRequest(message);

    assertThat(server.context().openRequest(request, message)).containsExactly(0);
    assertThat(server.device()).isEqualTo("lamp");
    assertThat(server.owner()).isNotNull().isSameAs(serverBase().owner());
    assertThat(events).containsExactly("offered", "granted AES-128-GCM");
  }

  @Test
  void theSameOfferNeverGivesTheSameAnswer() {
    byte[] offer = holder.newOffer().encoded();

    byte[] first = ask(offer, 1).answer().encoded();
    byte[] second = ask(offer, 2).answer().encoded();

    assertThat(Arrays.copyOf(first, Answer.RANDOM_BYTES))
        .isNotEqualTo(Arrays.copyOf(second, Answer.RANDOM_BYTES));
  }

  @Test
  void aGrantsIdIsNeitherADevicesNorAnotherGrants() {
    byte[] taken = {1, 1, 1, 1};
    store.put(
        "old", Credentials.of(Cipher.AES_256_GCM, new byte[32], new byte[0], taken, new byte[0]));
    Iterator<Integer> ids = List.of(1, 2, 2, 3).iterator();
    authority =
        authorityOn(
            store,
            new Random(1) {
              @Override
              public void nextBytes(byte[] bytes) {
                if (bytes.length == Answer.SENDER_ID_BYTES) {
                  Arrays.fill(bytes, ids.next().byteValue());
                }
              }
            });

    assertThat(ask(holder.newOffer().encoded(), 1).answer().senderId()).containsOnly(2);
    assertThat(ask(holder.newOffer().encoded(), 2).answer().senderId()).containsOnly(3);
  }

  @Test
  void aRequestMustNameItsSessionExactly() {
    String id = HexFormat.of().formatHex(ask(holder.newOffer().encoded(), 1).answer().senderId());
    String base = HexFormat.of().formatHex(credentials.senderId());

    assertThat(Stream.of("0900" + id, "0900" + base).map(this::named)).doesNotContainNull();
    // No id, an ID Context that neither has, and the grant's id behind a byte more.
    assertThat(
            Stream.of("0100", "190001aa" + id, "190001aa" + base, "090000" + id).map(this::named))
        .containsOnlyNulls();
    assertThat(ServerGrant.idOf(new byte[] {1, -2, 3, -4})).isEqualTo(0x01fe03fc);
  }

  private OscoreSession named(String option) {
    return authority.sessionFor(OscoreOption.parse(HexFormat.of().parseHex(option)));
  }

  @Test
  void aRefusalSaysWhy() {
    OscoreSession grant = usedGrant();
    byte[] offer = holder.newOffer().encoded();

    assertRefused(
        GrantApplication.review(grant, 5, offer, SOURCE, null, START).finish(() -> START).refusal(),
        Reason.BAD_OFFER,
        0);
    assertRefused(ask(new byte[1], 6).refusal(), Reason.BAD_OFFER, 0);
    access = THEATRE;
    byte[] weak = holderWith(Offer.any().withCiphersNamed("Ascon")).newOffer().encoded();
    assertRefused(ask(weak, 7).refusal(), Reason.NO_COMMON_CIPHER, 192);
    access = BLOCKED;
    assertRefused(ask(offer, 8).refusal(), Reason.BLOCKED, 0);
    assertThat(authority.liveGrants()).isOne();
  }

  @Test
  void aDelayedRequestDisplacesNoGrant() {
    serial = 10;
    OscoreSession active = usedGrant();
    OscoreSession newest = grant(14);
    OscoreSession newer = grant(13);

    assertRefused(ask(holder.newOffer().encoded(), 9).refusal(), Reason.BAD_OFFER, 0);
    assertRefused(ask(holder.newOffer().encoded(), 12).refusal(), Reason.BAD_OFFER, 0);

    assertThat(active.judge(null, START).allowsData()).isTrue();
    assertThat(Stream.of(newer, newest).map(this::serverEndOf)).doesNotContainNull();
    assertThat(authority.liveGrants()).isEqualTo(3);
  }

  @Test
  void usingAGrantRetiresTheOlderOnesAndTwoOfThoseAreKept() {
    List<OscoreSession> grants = Stream.generate(this::usedGrant).limit(4).toList();

    grants.get(2).confirm(ELSEWHERE);

    assertThat(authority.liveGrants()).isEqualTo(3);
    assertThat(grants.get(2).judge(null, START)).isInstanceOf(Verdict.Renew.class);
    assertThat(grants.get(3).judge(null, START)).isInstanceOf(Verdict.Serve.class);
    assertThat(authority.addressOf("lamp")).as("a retired grant moves nobody").contains(SOURCE);
    grants.get(3).confirm(ELSEWHERE);
    assertThat(authority.addressOf("lamp")).contains(ELSEWHERE);
  }

  @Test
  void theServerCallsUnderTheGrantInUseAndThenUnderTheNewest() {
    OscoreSession active = usedGrant();
    serverEndOf(grant());
    OscoreSession newest = serverEndOf(grant());

    assertThat(authority.sessionToward("lamp", null, null, START)).isSameAs(active);
    assertThat(authority.latestGrantOf("lamp", START)).containsSame(active);
    assertThat(authority.sessionToward("lamp", active, null, START)).isSameAs(newest);
    assertThat(authority.sessionToward("lamp", newest, null, START)).isNull();
    assertThat(authority.sessionToward("lock", null, null, START)).isNull();
    access = THEATRE;
    assertThat(authority.sessionToward("lamp", null, null, START)).isNull();
    access = BLOCKED;
    assertFails(() -> authority.sessionToward("lamp", null, null, START), Reason.BLOCKED);
  }

  @Test
  void theServerCallsUnderTheBaseContextOnlyADeviceThatNeverAskedForAGrant() {
    OscoreSession base = serverBase();
    assertThat(authority.sessionToward("lamp", null, null, START)).isNull();

    base.confirm(SOURCE);
    assertThat(authority.sessionToward("lamp", null, null, START)).isSameAs(base);
    assertThat(authority.latestGrantOf("lamp", START)).isEmpty();

    ask(new byte[1], 1);
    assertThat(authority.sessionToward("lamp", null, null, START)).isNull();
  }

  @Test
  void aSweepComesOnceAMinuteAndFreesAGrantADayAfterItsEnd() {
    long minute = Duration.ofMinutes(1).toNanos();
    long stale = START + 48 * HOUR;
    grant();

    authority.tick(stale - minute);
    authority.tick(stale - 1);
    assertThat(authority.liveGrants()).isOne();
    authority.tick(stale);
    assertThat(authority.liveGrants()).isZero();

    grant();
    authority.tick(stale + minute - 1);
    assertThat(authority.liveGrants()).isOne();
  }

  @Test
  void equalOffersAreKeptOnceAndDifferentOnesNotForEver() {
    repeat(2, this::grant);
    long few = new ObjectGraph(authority).count(Offer.class);
    usedGrant();
    repeat(2, this::grant);
    assertThat(new ObjectGraph(authority).count(Offer.class)).isEqualTo(few);

    for (int bytes = 1; bytes <= 1025; bytes++) {
      ask(Offers.encode(new byte[1], AES.withMessageBytes(bytes), null), serial++);
    }
    assertThat(new ObjectGraph(authority).count(Offer.class)).isLessThan(1024);
  }

  @Test
  void keysAreExpandedOnlyWhileTheyAreInUse() {
    long none = expandedKeys();
    OscoreSession base = serverBase();
    use(base, none);
    OscoreSession grant = usedGrant();
    assertThat(expandedKeys()).as("once a grant is in use").isEqualTo(none);

    use(grant, none);
    authority.setPolicy(PRISEC.policy());
    assertThat(expandedKeys()).as("under a new policy").isEqualTo(none);

    use(grant, none);
    use(base, none);
    store.remove("lamp");
    grant.judge(null, START);
    assertThat(expandedKeys()).as("after removal").isEqualTo(none);
  }

  /** The graph leads through this test to the client, whose keys are not meant. */
  private long expandedKeys() {
    holder.eraseKeys();
    return expandedKeysIn(authority);
  }

  private void use(OscoreSession session, long none) {
    session.context().protectRequest(new byte[17]);
    assertThat(expandedKeys()).isGreaterThan(none);
  }
}
