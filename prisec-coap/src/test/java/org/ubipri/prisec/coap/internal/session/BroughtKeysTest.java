package org.ubipri.prisec.coap.internal.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.internal.grant.RequestId;
import org.ubipri.prisec.coap.internal.oscore.OscoreOption;
import org.ubipri.prisec.coap.internal.oscore.SecurityContext;

/** Base contexts that the server did not make, whose ids and secrets can be anything. */
class BroughtKeysTest extends GrantCase {
  private static final byte[] NONE = {};

  private static Credentials withId(byte[] senderId) {
    return Credentials.of(Cipher.AES_CCM_16_64_128, new byte[16], NONE, senderId, NONE);
  }

  private static byte[] idOf(OscoreSession client) {
    SecurityContext context = client.context();
    return OscoreOption.parse(context.optionOf(context.protectRequest(new byte[17]))).kid();
  }

  @Test
  void aGrantAvoidsTheIdOfADeviceThatIsNotInMemory() {
    authority = authorityOn(store, new Random(7));
    byte[] drawn = idOf(grant());
    store.put("away", withId(drawn));
    store.keepAway("away", new CompletableFuture<>());

    authority = authorityOn(store, new Random(7));

    assertThat(idOf(grant())).isNotEqualTo(drawn);
  }

  @Test
  void aGrantMakesWayForADeviceThatIsEnrolledWithItsId() {
    OscoreSession grant = grant();
    store.put("newcomer", withId(idOf(grant)));

    authority.tick(START + Duration.ofMinutes(1).toNanos());

    assertThat(serverEndOf(grant).device()).isEqualTo("newcomer");
  }

  @Test
  void devicesThatShareASecretShareNoIdempotencyKey() {
    Set<UUID> keys = new HashSet<>();
    for (byte id = 1; id <= 2; id++) {
      credentials = store.put("meter-" + id, withId(new byte[] {id}));
      holder = holderWith(AES);
      keys.add(((ServerSession) serverBase()).idempotencyKey(new RequestId(0, 5)));
    }

    assertThat(keys).hasSize(2);
  }
}
