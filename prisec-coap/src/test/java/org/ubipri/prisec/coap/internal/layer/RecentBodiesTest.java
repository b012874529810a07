package org.ubipri.prisec.coap.internal.layer;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.List;
import java.util.stream.IntStream;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.KeyMID;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.cipher.NativeMode;
import org.ubipri.prisec.coap.internal.session.GrantHolder;
import org.ubipri.prisec.coap.internal.session.Session;
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;
import org.ubipri.prisec.internal.backend.Backends;

class RecentBodiesTest extends RigTest {
  private final RecentExchanges recent = new RecentExchanges(Rig.configuration(), () -> 1 << 20);
  private final RecentBodiesLayer layer =
      new RecentBodiesLayer(recent, Rig.configuration(), () -> 70_000);
  private final Session quiet = session("quiet");
  private final Session busy = session("busy");

  @BeforeEach
  void sendNowhere() {
    layer.setLowerLayer(
        new AbstractLayer() {
          @Override
          public void sendResponse(Exchange exchange, Response response) {}
        });
  }

  @Test
  void largeBodiesAreKeptOnlyWithinTheirTotalWhateverAddressesFetchedThem() {
    KeyMID small = answer(busy, body(100));
    KeyMID others = answer(quiet, body(10_000));
    List<KeyMID> large = IntStream.range(0, 5).mapToObj(i -> answer(busy, body(10_000))).toList();

    assertThat(List.of(small, others)).allMatch(this::isKept);
    assertThat(large).map(this::isKept).containsExactly(false, false, false, true, true);
  }

  @Test
  void everyBlockOfABodyIsForgottenWithIt() {
    Response whole = body(20_000);
    Body.attach(exchange(busy), whole);
    List<KeyMID> blocks =
        IntStream.range(0, 3)
            .mapToObj(
                i -> {
                  Response block = body(16);
                  block.addMessageObservers(whole.getMessageObservers());
                  return answer(busy, block);
                })
            .toList();
    assertThat(blocks).allMatch(this::isKept);

    answer(busy, body(20_000));

    assertThat(blocks).noneMatch(this::isKept);
  }

  private boolean isKept(KeyMID key) {
    return recent.find(key) != null;
  }

  private static Response body(int bytes) {
    Response response = new Response(ResponseCode.CONTENT);
    response.setPayload(new byte[bytes]);
    return response;
  }

  private KeyMID answer(Session session, Response response) {
    Exchange exchange = exchange(session);
    KeyMID key = new KeyMID(1, exchange.getPeersIdentity());
    recent.findPrevious(key, exchange);
    layer.sendResponse(exchange, response);
    return key;
  }

  private Exchange exchange(Session session) {
    InetSocketAddress address = network.newAddress();
    Request request = Request.newGet();
    request.setMID(1);
    request.setSourceContext(new Arrival(address, session, session.context().bind(0), new byte[1]));
    return new Exchange(request, address, Exchange.Origin.REMOTE, rig.time());
  }

  private Session session(String name) {
    return new GrantHolder(
            rig.store().deviceSideOf(rig.enrol(name, Cipher.AES_256_GCM)),
            null,
            Backends.load(NativeMode.OFF),
            new SecureRandom())
        .base();
  }
}
