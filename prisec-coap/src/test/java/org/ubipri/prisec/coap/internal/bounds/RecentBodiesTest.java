package org.ubipri.prisec.coap.internal.bounds;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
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
import org.ubipri.prisec.coap.rig.Rig;
import org.ubipri.prisec.coap.rig.RigTest;

class RecentBodiesTest extends RigTest {
  private final RecentExchanges recent = new RecentExchanges(Rig.configuration(), () -> 1 << 20);
  private final RecentBodiesLayer layer =
      new RecentBodiesLayer(recent, Rig.configuration(), () -> 70_000);
  private final String quiet = "quiet";
  private final String busy = "busy";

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
    ResponseBody.attach(exchange(busy), whole);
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

  private KeyMID answer(String device, Response response) {
    Exchange exchange = exchange(device);
    KeyMID key = new KeyMID(1, exchange.getPeersIdentity());
    recent.findPrevious(key, exchange);
    layer.sendResponse(exchange, response);
    return key;
  }

  private Exchange exchange(String device) {
    InetSocketAddress address = network.newAddress();
    Request request = Request.newGet();
    request.setMID(1);
    request.setSourceContext(new NamedSource(address, device));
    return new Exchange(request, address, Exchange.Origin.REMOTE, rig.time());
  }
}
