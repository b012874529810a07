package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.random.RandomGenerator;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.oscore.Binding;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;
import org.ubipri.prisec.coap.rig.MemoryStore;
import org.ubipri.prisec.internal.backend.RawKey;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;
import org.ubipri.prisec.testkit.ObjectGraph;

/** Both halves of the grant exchange, with no network between them. */
abstract class GrantCase {
  static final Prisec PRISEC = Prisec.builder().build();
  static final InetSocketAddress SOURCE =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
  static final InetSocketAddress ELSEWHERE = new InetSocketAddress(SOURCE.getAddress(), 2);
  static final AccessContext HOME = AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);
  static final AccessContext THEATRE = AccessContext.of(AccessLevel.BASIC, Environment.PUBLIC);
  static final AccessContext BLOCKED = AccessContext.of(AccessLevel.BLOCKED, Environment.PRIVATE);
  static final Offer AES = Offer.any().withCiphersNamed("AES");
  static final long HOUR = Duration.ofHours(1).toNanos();

  /** Not zero, which would hide a sum in place of a difference. */
  static final long START = 1000 * HOUR;

  final MemoryStore store = new MemoryStore();
  final Random random = new Random(1);
  final List<String> events = new ArrayList<>();
  AccessContext access = HOME;
  Offer terms = Offer.any();
  Optional<AccessResolver.Exit> exit = Optional.empty();
  Authority authority = authorityOn(store, random);
  Credentials credentials = store.put("lamp", Credentials.generate(Cipher.AES_256_GCM));
  GrantHolder holder = holderWith(AES);
  long serial;

  final Authority authorityOn(ContextStore contexts, RandomGenerator randomness) {
    AccessResolver resolver =
        new AccessResolver() {
          @Override
          public AccessContext accessOf(String device) {
            return access;
          }

          @Override
          public Offer termsFor(String device) {
            return terms;
          }

          @Override
          public Optional<Exit> exitFor(String device) {
            return exit;
          }
        };
    ProtectionListener listener =
        new ProtectionListener() {
          @Override
          public void offered(String device, Offer offer, Environment tie) {
            events.add("offered");
          }

          @Override
          public void granted(String device, Decision decision) {
            events.add("granted " + decision.cipher());
          }

          @Override
          public void rotationDue(String device) {
            events.add("rotate " + device);
          }
        };
    return new Authority(
        PRISEC, contexts, resolver, new Reporter(listener, START), randomness, START);
  }

  final GrantHolder holderWith(Offer offer) {
    return new GrantHolder(
        store.deviceSideOf(credentials), offer, Wiring.backendsOf(PRISEC), random);
  }

  final void enrolWith(Cipher cipher) {
    credentials = store.put("lamp", Credentials.generate(cipher));
    holder = holderWith(AES);
  }

  /** Null if the server does not know the session. */
  final OscoreSession serverEndOf(OscoreSession client) {
    SecurityContext context = client.context();
    Binding request = context.protectRequest(new byte[17]);
    return authority.sessionFor(OscoreOption.parse(context.optionOf(request)));
  }

  final OscoreSession serverBase() {
    return serverEndOf(holder.base());
  }

  final GrantApplication.Reviewed review(byte[] offer, long number) {
    return GrantApplication.review(serverBase(), number, offer, SOURCE, null, START);
  }

  final GrantApplication.Issue ask(byte[] offer, long number) {
    return review(offer, number).finish(() -> START);
  }

  /** Returns the client's end. */
  final OscoreSession grant() {
    return grant(serial++);
  }

  final OscoreSession grant(long number) {
    GrantHolder.Proposal offer = holder.newOffer();
    return holder.accept(offer, ask(offer.encoded(), number).answer().encoded(), START);
  }

  /** Returns the server's end of a new grant that the device has used. */
  final OscoreSession usedGrant() {
    OscoreSession server = serverEndOf(grant());
    server.confirm(SOURCE);
    return server;
  }

  static void repeat(int times, Runnable action) {
    for (int i = 0; i < times; i++) {
      action.run();
    }
  }

  static long expandedKeysIn(Object end) {
    return new ObjectGraph(end).count(RawKey.class);
  }

  static void assertRefused(Verdict verdict, Reason reason, int floor) {
    assertThat(verdict)
        .isInstanceOfSatisfying(
            Verdict.Refuse.class,
            it ->
                assertThat(List.of(it.reason(), it.minKeyBits()))
                    .isEqualTo(List.of(reason, floor)));
    assertThat(verdict.allowsData()).isFalse();
  }

  static void assertUnusable(Verdict verdict, Reason reason) {
    assertThat(verdict)
        .isInstanceOfSatisfying(
            Verdict.Unusable.class, it -> assertThat(it.reason()).isEqualTo(reason));
  }

  static void assertFails(ThrowingCallable call, Reason reason) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            ProtectionException.class, it -> assertThat(it.reason()).isEqualTo(reason));
  }

  static Policy policy(String members) {
    return Policy.parse(
        "{\"schemaVersion\": 1, \"name\": \"test\", \"extends\": \"default\", " + members + "}",
        "test");
  }
}
