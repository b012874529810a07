package org.ubipri.prisec.coap;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Request;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.rig.Datagram;
import org.ubipri.prisec.coap.rig.Device;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.error.UnavailableException;

/** A store that must fetch a device. The rig has one thread, so a wait would stop the test. */
class FetchTest extends RigTest {
  private final Device away = rig.stockDevice("away");
  private final CompletableFuture<Boolean> fetch = new CompletableFuture<>();

  private Request postAndWait(Duration time) {
    rig.store().keepAway("away", fetch);
    Request post = away.send(away.request(Code.POST, "echo", "x"));
    rig.time().advance(time);
    assertThat(network.sentFrom(rig.serverAddress())).isEmpty();
    return post;
  }

  @Test
  void aRequestIsAnsweredWithoutARetransmission() {
    Request post = postAndWait(Duration.ofMillis(100));

    rig.store().bringBack("away");
    fetch.complete(true);
    rig.time().advance(Duration.ofSeconds(1));

    assertThat(post.getResponse().getPayloadString()).isEqualTo("x");
    assertThat(rig.reasons()).isEmpty();
  }

  @Test
  void othersAreServedMeanwhileAndItsCopiesRunOnce() {
    Request post = postAndWait(Duration.ofSeconds(10));
    assertThat(rig.device("lamp").post("echo", "y").isSuccess()).isTrue();

    rig.store().bringBack("away");
    fetch.complete(true);

    assertThat(away.responseTo(post).getPayloadString()).isEqualTo("x");
    assertThat(resources.executed()).hasSize(2);
  }

  @Test
  void aFetchThatFailsIsRefusedWithItsCause() {
    Request post = postAndWait(Duration.ofMillis(100));

    fetch.completeExceptionally(new UnavailableException("The database is down."));
    away.await(post);

    assertThat(rig.refusals().get(0))
        .matches(it -> it.reason() == Reason.STORE_FAILED && it.detail().contains("is down"));
    assertThat(network.sentFrom(rig.serverAddress())).isNotEmpty().noneMatch(Datagram::isProtected);
    assertThat(resources.executed()).isEmpty();
  }

  @Test
  void aRequestWaitsOnlyOnceForAStoreThatKeepsNothing() {
    Request post = postAndWait(Duration.ofMillis(100));

    fetch.complete(true);
    away.await(post);

    assertThat(rig.reasons()).contains(Reason.NO_ROOM);
    assertThat(resources.executed()).isEmpty();
  }
}
