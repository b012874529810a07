package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.internal.grant.Answer;
import org.ubipri.prisec.testkit.ObjectGraph;
import org.ubipri.prisec.testkit.SecretSearch;

/** When each end lets go of a grant's keys, though something may still refer to the grant. */
class ErasureTest extends GrantCase {
  private static final long LINGER = Duration.ofSeconds(247).toNanos();

  private static boolean isErased(OscoreSession session) {
    try {
      session.context().protectRequest(new byte[17]);
      return false;
    } catch (ProtectionException e) {
      assertThat(e.reason()).isEqualTo(Reason.UNKNOWN_CONTEXT);
      return true;
    }
  }

  private static Set<String> secretsIn(Object root) {
    return new ObjectGraph(root).addKeysTo(new SecretSearch());
  }

  @Test
  void anErasedContextHasNoKeyLeftInAnyForm() {
    OscoreSession grant = grant();
    assertThat(isErased(grant)).isFalse();
    holder.base().context().shrink();
    assertThat(secretsIn(grant.context())).contains("SessionKey.key");

    holder.eraseKeys();

    assertThat(secretsIn(grant.context())).isEmpty();
    assertThat(expandedKeysIn(grant.context())).isZero();
    assertThat(isErased(grant)).isTrue();
    assertThat(holder.usable(START)).isNull();
  }

  @Test
  void theClientErasesAGrantOnceItsSuccessorIsInUseAndNoResponseIsOwed() {
    OscoreSession old = grant();
    OscoreSession next = grant();
    holder.tick(START);
    holder.tick(START + HOUR);
    assertThat(isErased(old)).as("while the server may call under it").isFalse();

    next.confirm(SOURCE);
    holder.tick(START + HOUR);
    holder.tick(START + HOUR + LINGER - 1);
    assertThat(isErased(old)).isFalse();
    holder.tick(START + HOUR + LINGER);

    assertThat(isErased(old)).isTrue();
    assertThat(isErased(next)).isFalse();
    assertThat(holder.receiving()).containsExactly(next);
  }

  @Test
  void theClientErasesAGrantThatTwoUnusedOnesFollowOrThatHasExpired() {
    OscoreSession first = grant();
    grant();
    OscoreSession third = grant();

    holder.tick(START);
    holder.tick(START + LINGER);
    assertThat(isErased(first)).isTrue();
    holder.tick(START + 24 * HOUR + LINGER - 1);
    assertThat(isErased(third)).isFalse();
    holder.tick(START + 24 * HOUR + LINGER);

    assertThat(isErased(third)).isTrue();
    assertThat(holder.receiving()).isEmpty();
  }

  @Test
  void theServerErasesAReplacedGrantAndThoseOfARemovedDevice() {
    OscoreSession old = usedGrant();
    OscoreSession next = usedGrant();
    authority.tick(START + LINGER - 1);
    assertThat(isErased(old)).isFalse();

    authority.tick(START + 2 * LINGER);
    assertThat(isErased(old)).isTrue();
    assertThat(isErased(next)).isFalse();

    store.remove("lamp");
    next.judge(null, START);
    assertThat(isErased(next)).isTrue();
  }

  @Test
  void theServerErasesAnExpiredGrantOnceNoResponseIsOwed() {
    OscoreSession client = grant();
    OscoreSession server = serverEndOf(client);
    long owed = START + 24 * HOUR + LINGER - 1;
    authority.tick(owed);
    assertThat(serverEndOf(client).judge(null, owed)).isInstanceOf(Verdict.Renew.class);

    authority.tick(owed + Duration.ofMinutes(1).toNanos());

    assertThat(secretsIn(server.context())).isEmpty();
    assertThat(serverEndOf(client)).isNull();
    assertThat(authority.latestGrantOf("lamp", owed)).isEmpty();
  }

  @Test
  void aClientTakesNoGrantWhoseKeyHasLowOrder() {
    GrantHolder.Proposal offer = holder.newOffer();
    byte[] answer =
        Answer.of(
                new byte[16],
                Cipher.AES_128_GCM,
                Duration.ofHours(1),
                new byte[4],
                null,
                new byte[32])
            .encoded();

    assertFails(() -> holder.accept(offer, answer, START), Reason.NO_GRANT);

    assertThat(holder.usable(START)).isNull();
    assertThat(secretsIn(offer)).isEmpty();
  }
}
