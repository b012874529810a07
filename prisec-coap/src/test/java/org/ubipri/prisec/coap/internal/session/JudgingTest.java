package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Offer;

/** What the server lets a session do, as the place, the policy and the enrolment change. */
class JudgingTest extends GrantCase {
  private static Peer peer(AccessContext where, Cipher cipher) {
    return new Peer("lamp", where, cipher, null, true);
  }

  @Test
  void aGrantIsRenewedWhenTheDecisionChangesAndCarriesDataOnlyAboveTheFloor() {
    OscoreSession weak = usedGrant();
    assertThat(weak.judge(null, START))
        .isEqualTo(new Verdict.Serve(peer(HOME, Cipher.AES_128_GCM)));

    access = THEATRE;
    assertThat(weak.judge(null, START))
        .isEqualTo(new Verdict.Renew(peer(THEATRE, Cipher.AES_128_GCM), false));

    OscoreSession strong = usedGrant();
    access = HOME;
    assertThat(strong.judge(null, START))
        .isEqualTo(new Verdict.Renew(peer(HOME, Cipher.AES_192_GCM), true));
  }

  @Test
  void aNewPolicyHoldsAtOnce() {
    OscoreSession grant = usedGrant();
    assertThat(grant.judge(null, START)).isSameAs(grant.judge(null, START));

    authority.setPolicy(policy("\"ciphers\": [\"LEA\"]"));

    assertRefused(grant.judge(null, START), Reason.NO_COMMON_CIPHER, 128);
    assertRefused(serverBase().judge(null, START), Reason.BELOW_FLOOR, 128);
  }

  @Test
  void theServersTermsNarrowTheOfferAndRaiseTheFloor() {
    holder = holderWith(Offer.any().withCiphersNamed("AES", "SPECK128", "LEA"));
    OscoreSession grant = usedGrant();
    assertThat(grant.judge(null, START).allowsData()).isTrue();

    terms = Offer.any().withMinKeyBits(192);
    assertThat(grant.judge(null, START).allowsData()).isFalse();
    terms = Offer.any().withCiphersNamed("LEA", "RC6").withMinKeyBits(256);
    assertThat(grant().context().cipher()).isEqualTo(Cipher.LEA_256_GCM);
    assertThat(serverBase().judge(null, START).allowsData()).isTrue();
    terms = Offer.any().withProfileId("redmi-note-3-soft-aes");
    assertThat(grant().context().cipher()).isEqualTo(Cipher.SPECK128_128_GCM);
  }

  @Test
  void aBaseContextIsServedWhileItMeetsTheFloor() {
    enrolWith(Cipher.AES_128_GCM);
    OscoreSession base = serverBase();
    assertThat(base.judge(null, START + 10_000 * HOUR))
        .isEqualTo(new Verdict.Serve(new Peer("lamp", HOME, Cipher.AES_128_GCM)));

    access = THEATRE;
    assertRefused(base.judge(null, START), Reason.BELOW_FLOOR, 192);
    assertThat(((Verdict.Refuse) base.judge(null, START)).detail())
        .as("a store's rotation keeps the cipher")
        .contains("AES-128-GCM, has a key under 192 bits", "Enrol it again");
    assertThat(grant().context().cipher()).as("asking is exempt").isEqualTo(Cipher.AES_192_GCM);
  }

  @Test
  void aGrantEndsWithTheShorterOfItsOwnLifetimeAndThatOfThePlace() {
    access = AccessContext.of(AccessLevel.ADMIN, Environment.PRIVATE);
    OscoreSession grant = usedGrant();
    Verdict.Renew renew = new Verdict.Renew(peer(access, Cipher.AES_256_GCM), true);

    assertThat(grant.judge(null, START + 24 * HOUR - 1)).isInstanceOf(Verdict.Serve.class);
    assertThat(grant.judge(null, START + 24 * HOUR)).isEqualTo(renew);
    assertThat(grant.judge(Environment.PUBLIC, START + HOUR)).isInstanceOf(Verdict.Renew.class);
  }

  /** Each row's policy makes the private place, which is last in line, win by one rule. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "minKeyBits": {"basic": {"private": 256}}                  | PRIVATE
          "minKeyBits": {"basic": 192}, "grantSeconds": {"private": 60}   | PRIVATE
          "minKeyBits": {"basic": 192}, "grantSeconds": {"private": 3600} | PUBLIC
          "grantSeconds": {"private": 60}                            | PUBLIC
          """)
  void theStricterOfTheListenersAndTheDevicesPlaceHolds(String members, Environment stricter) {
    authority.setPolicy(policy(members));
    OscoreSession base = serverBase();

    assertThat(base.judge(Environment.PUBLIC, START).peer().access().environment())
        .isEqualTo(stricter);
    access = THEATRE;
    assertThat(base.judge(Environment.PRIVATE, START).peer().access().environment())
        .isEqualTo(stricter);
  }

  @Test
  void blockedEndsTransfersAndLeavesOnlyTheExit() {
    OscoreSession grant = usedGrant();
    Object scope = grant.transferScope();
    List<String> door = List.of("leave");
    assertThat(scope).isNotNull().isSameAs(serverBase().transferScope());

    access = BLOCKED;
    assertRefused(grant.judge(null, START), Reason.BLOCKED, 0);
    assertThat(grant.transferScope()).isNotSameAs(scope);
    assertThat(authority.judgeAtExit(grant, door, null, START)).isEmpty();

    exit = Optional.of(new AccessResolver.Exit(door, HOME));
    assertThat(authority.judgeAtExit(grant, door, null, START))
        .containsInstanceOf(Verdict.Serve.class);
    assertThat(authority.judgeAtExit(grant, List.of("other"), null, START)).isEmpty();
    assertThat(ask(holder.newOffer().encoded(), serial++).answer()).isNotNull();

    exit = Optional.of(new AccessResolver.Exit(door, BLOCKED));
    assertThat(authority.judgeAtExit(grant, door, null, START)).isEmpty();
  }

  @Test
  void aResolverThatFailsLetsNobodyIn() {
    OscoreSession grant = usedGrant();
    exit = Optional.of(new AccessResolver.Exit(List.of(), HOME));

    access = null;
    assertRefused(grant.judge(null, START), Reason.ACCESS_UNKNOWN, 0);
    assertRefused(ask(holder.newOffer().encoded(), serial++).refusal(), Reason.ACCESS_UNKNOWN, 0);
    access = BLOCKED;
    terms = null;
    assertRefused(ask(holder.newOffer().encoded(), serial++).refusal(), Reason.BLOCKED, 0);
  }

  @Test
  void rotationEndsTheOldSessionsAndStartsANewOne() {
    OscoreSession base = serverBase();
    OscoreSession grant = usedGrant();

    credentials = store.put("lamp", credentials.rotated());

    assertThat(serverBase()).isNotSameAs(base);
    assertThat(authority.liveGrants()).isZero();
    assertUnusable(base.judge(null, START), Reason.REVOKED);
    assertUnusable(grant.judge(null, START), Reason.REVOKED);
  }

  @Test
  void aContextThatAnotherServerTookStaysDeadThoughTheStoreStillHasIt() {
    OscoreSession base = serverBase();
    OscoreSession grant = usedGrant();

    store.failWith(new IllegalStateException("disk full"));
    assertFails(base.context()::prepareToRespond, Reason.STORE_FAILED);
    assertThat(grant.judge(null, START).allowsData()).isTrue();

    store.failWith(new ProtectionException(Reason.OWNERSHIP_LOST, "taken"));
    assertFails(base.context()::prepareToRespond, Reason.OWNERSHIP_LOST);
    assertUnusable(grant.judge(null, START), Reason.REVOKED);
    assertThat(serverBase()).isNotSameAs(base);
  }

  @Test
  void aStoreThatCannotBeReadSuspendsADeviceAndDoesNotRevokeIt() {
    AtomicBoolean down = new AtomicBoolean();
    InvocationHandler flaky =
        (proxy, method, arguments) -> {
          if (down.get()) {
            throw new IllegalStateException("down");
          }
          return method.getName().equals("retain")
              ? InvocationHandler.invokeDefault(proxy, method, arguments)
              : method.invoke(store, arguments);
        };
    Class<?>[] type = {ContextStore.class};
    authority =
        authorityOn(
            (ContextStore) Proxy.newProxyInstance(type[0].getClassLoader(), type, flaky), random);
    OscoreSession base = serverBase();
    OscoreSession grant = usedGrant();

    down.set(true);
    assertUnusable(grant.judge(null, START), Reason.STORE_FAILED);
    assertFails(this::serverBase, Reason.STORE_FAILED);
    assertThat(base.claim(1, true)).isCompletedExceptionally();
    down.set(false);
    assertThat(grant.judge(null, START).allowsData()).isTrue();
  }

  @Test
  void onlyRequestsUnderTheBaseContextAreClaimedFromTheStore() {
    assertThat(usedGrant().claim(1, true)).isNull();
    assertThat(serverBase().claim(1, true)).isCompletedWithValue(true);
    store.answerClaimsWith(CompletableFuture.completedFuture(false));
    assertThat(serverBase().claim(1, true)).isCompletedWithValue(false);

    ProtectionException lost = new ProtectionException(Reason.OWNERSHIP_LOST, "taken");
    store.answerClaimsWith(CompletableFuture.failedFuture(new CompletionException(lost)));
    assertThatThrownBy(() -> serverBase().claim(1, true).getNow(true)).cause().isSameAs(lost);
  }
}
