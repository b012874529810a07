package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.eclipse.californium.core.coap.CoAP.Code.GET;
import static org.eclipse.californium.core.coap.CoAP.Code.POST;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.CHANGED;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.testkit.DtlsDevice;

/** What has left once meets the floor again before it is repeated. */
class DtlsRepeatsTest extends DtlsCase {
  private static final String WHY = "The floor here is 192 key bits, and this session has 128.";
  private static final String PRIVATE = "{`environment`:`private`}";

  /** CoAP's first retransmission comes within three seconds. */
  private static final Duration FIRST_RETRANSMISSION = Duration.ofMillis(3200);

  private static Message nextUnacknowledged(DtlsDevice device) throws InterruptedException {
    return new UdpDataParser().parseMessage(device.nextRaw());
  }

  @Test
  void aKeptReplyIsWithheldUnderTheFloorAndARefusalIsRepeated() throws Exception {
    String id = enrol(SHORT_KEY);
    putInbox(id, "secret");
    DtlsDevice device = connect(id, SHORT_KEY, STRONG);
    Request read = request(GET, "inbox", "");
    Request write = request(POST, "echo", "a");
    Request refused = request(POST, "echo", "b");
    assertThat(exchange(device, read).getPayloadString()).isEqualTo("secret");
    assertThat(exchange(device, write).getCode()).isEqualTo(CHANGED);
    setContext(id, PUBLIC);

    assertRefused(exchange(device, read), WHY);
    assertRefused(exchange(device, write), WHY + " The request has run.");
    assertRefused(exchange(device, refused), WHY);
    assertRefused(exchange(device, refused), WHY);
    setContext(id, PRIVATE);
    assertThat(exchange(device, write).getPayloadString()).isEqualTo("a");
  }

  @Test
  void aCommandAndALateResponseAreRetransmittedOnlyAboveTheFloor() throws Exception {
    site.configure(ROUTE);
    CompletableFuture<Void> acknowledged = new CompletableFuture<>();
    site.handler =
        exchange -> {
          acknowledged.join();
          Site.respond(exchange, 200, "secret");
        };
    String id = enrol(SHORT_KEY);
    DtlsDevice device = connect(id, SHORT_KEY, STRONG);
    byte[] acknowledgement = device.exchangeRaw(bytesOf(request(POST, "data", "a")));
    acknowledged.complete(null);
    assertThat(acknowledgement).hasSize(4);
    assertThat(nextUnacknowledged(device).getPayloadString()).isEqualTo("secret");
    new Orders(site, id).send("?method=put&path=/lock", "open");
    Message probe = nextUnacknowledged(device);
    Response awake = new Response(ResponseCode.NOT_FOUND);
    awake.setType(CoAP.Type.ACK).setMID(probe.getMID()).setToken(probe.getToken());
    device.sendRaw(bytesOf(awake));
    await()
        .pollInSameThread()
        .until(() -> nextUnacknowledged(device).getPayloadString().equals("open"));
    setContext(id, PUBLIC);

    int datagrams = device.wire.size();
    Thread.sleep(FIRST_RETRANSMISSION.toMillis());
    assertThat(device.wire).hasSize(datagrams);
    setContext(id, PRIVATE);
    await().until(() -> device.wire.size() >= datagrams + 2);
  }
}
