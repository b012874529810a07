package org.ubipri.prisec.coap.internal.bounds;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.KeyMID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.rig.VirtualTime;

class RecentExchangesTest {
  private final VirtualTime time = new VirtualTime();
  private final RecentExchanges recent =
      new RecentExchanges(
          Transport.defaultConfiguration().set(CoapConfig.PEERS_MARK_AND_SWEEP_MESSAGES, 4),
          () -> 10 * HeapShare.EXCHANGE_BYTES);

  @AfterEach
  void restoreTheClock() {
    time.close();
  }

  @Test
  void aBusySenderDisplacesOnlyItsOwnExchanges() {
    Exchange quiet = add("quiet", 1);
    for (int mid = 0; mid < 100; mid++) {
      add("busy", mid);
    }

    assertThat(recent.findPrevious(new KeyMID(1, "quiet"), exchange())).isSameAs(quiet);
    assertThat(recent.find(new KeyMID(95, "busy"))).isNull();
    assertThat(recent.find(new KeyMID(96, "busy"))).isNotNull();
  }

  @Test
  void manySendersKeepTheNewestWithinTheTotal() {
    for (int sender = 0; sender < 100; sender++) {
      add(sender, 1);
    }

    assertThat(recent.size()).isEqualTo(10);
    assertThat(recent.find(new KeyMID(1, 89))).isNull();
    assertThat(recent.find(new KeyMID(1, 90))).isNotNull();
  }

  @Test
  void onlyTheExpectedExchangeIsReplaced() {
    Exchange first = add("lamp", 1);
    Exchange second = exchange();
    KeyMID key = new KeyMID(1, "lamp");

    assertThat(recent.replacePrevious(key, exchange(), second)).isFalse();
    assertThat(recent.replacePrevious(key, first, second)).isTrue();
    assertThat(recent.find(key)).isSameAs(second);
    assertThat(recent.size()).isOne();
  }

  @Test
  void aFinishedExchangeLeavesItsReplyWhichNoLateCopyDisplaces() {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), 5683);
    KeyMID key = new KeyMID(7, address);
    NamedSource source = new NamedSource(address, "lamp");
    Exchange first = exchangeFrom(source);
    recent.findPrevious(key, first);
    recent.keepOnly(first, sentAs(new byte[] {1, 2}));

    assertThat(recent.find(key)).isNull();
    assertThat(recent.findPrevious(key, exchangeFrom(source))).as("a duplicate").isNotNull();
    assertThat(recent.replyTo(key).datagram()).containsExactly(1, 2);

    Exchange other = exchangeFrom(new NamedSource(address, "lamp"));
    assertThat(recent.findPrevious(key, other)).as("another with its message id").isNull();
    recent.keepOnly(first, sentAs(new byte[1]));
    recent.keepOnly(other, sentAs(new byte[2049]));
    assertThat(recent.find(key)).isSameAs(other);
    assertThat(recent.size()).isOne();
  }

  private static Response sentAs(byte[] datagram) {
    Response response = new Response(ResponseCode.CONTENT);
    response.setBytes(datagram);
    return response;
  }

  private Exchange exchangeFrom(NamedSource source) {
    Request request = Request.newGet();
    request.setMID(7).setSourceContext(source);
    return new Exchange(request, source.getPeerAddress(), Exchange.Origin.REMOTE, time);
  }

  @Test
  void anExchangeLastsItsLifetime() {
    recent.setExecutor(time);
    recent.start();
    add("lamp", 1);

    time.advance(Duration.ofSeconds(246));
    assertThat(recent.isEmpty()).isFalse();
    time.advance(Duration.ofSeconds(12));
    assertThat(recent.isEmpty()).isTrue();
  }

  private Exchange add(Object sender, int mid) {
    Exchange exchange = exchange();
    assertThat(recent.findPrevious(new KeyMID(mid, sender), exchange)).isNull();
    return exchange;
  }

  private Exchange exchange() {
    return new Exchange(Request.newGet(), "peer", Exchange.Origin.REMOTE, time);
  }
}
