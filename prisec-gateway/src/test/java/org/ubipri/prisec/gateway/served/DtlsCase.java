package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.eclipse.californium.core.coap.CoAP.Code.GET;
import static org.eclipse.californium.core.coap.CoAP.ResponseCode.FORBIDDEN;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.californium.core.coap.BlockOption;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.core.network.serialization.UdpDataSerializer;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.ubipri.prisec.testkit.DtlsDevice;

/** Devices with pre-shared keys, at the shared gateway's DTLS listener. */
abstract class DtlsCase extends SiteCase {
  static final String LONG_KEY = "a key of thirty-two bytes, no 1.";
  static final String SHORT_KEY = "one of 16 bytes.";

  static final CipherSuite STRONG = CipherSuite.TLS_PSK_WITH_AES_256_GCM_SHA378;
  static final String ROUTE = "routes: [{path: /data, to: SERVICE/data}]";
  static final String PUBLIC = "{`environment`:`public`}";
  static final String BLOCKED = "{`level`:`blocked`}";

  int messageIds;

  private static final AtomicInteger ENROLLED = new AtomicInteger();

  /** A Basic device in a private place. Its identity is not its id. */
  String enrol(String key) {
    String id = "meter-" + ENROLLED.incrementAndGet();
    site.api(
            "POST",
            "/devices",
            "{`id`:`%s`,`level`:`basic`,`environment`:`private`,`keys`:%s}"
                .formatted(id, keys(id, key)))
        .expect(201);
    return id;
  }

  static String keys(String id, String key) {
    return "{`pskIdentity`:`%s`,`pskText`:`%s`}".formatted(identityOf(id), key);
  }

  static String identityOf(String id) {
    return "urn:dev:" + id;
  }

  String listener() {
    return site.gateway.coapAddresses().get(2);
  }

  /** It uses Connection ID. */
  DtlsDevice connect(String id, String key, CipherSuite suite) throws IOException {
    InetSocketAddress gateway =
        new InetSocketAddress(Site.ANY_PORT.getAddress(), URI.create(listener()).getPort());
    DtlsDevice device =
        new DtlsDevice(gateway, identityOf(id), key.getBytes(StandardCharsets.UTF_8), true, suite);
    site.clients.add(device);
    return device;
  }

  void setContext(String id, String json) {
    site.api("PUT", "/devices/" + id + "/context", json).expect(200);
  }

  void putInbox(String id, String text) {
    assertThat(
            site.call("PUT", "/api/v1/devices/" + id + "/inbox", text, "text/plain", site.token)
                .status())
        .isLessThan(300);
  }

  void awaitFinding(String id, String text) {
    await().untilAsserted(() -> assertThat(findingsOf(id)).contains(text));
  }

  String findingsOf(String id) {
    return site.api("GET", "/devices/" + id, null).expect(200).json().get("findings").toString();
  }

  static Sensor.Watch observe(DtlsDevice device, String path) throws InterruptedException {
    Sensor.Watch watch = new Sensor.Watch();
    watch.relation = device.client(path).observe(watch);
    assertThat(watch.next().isNotification()).isTrue();
    return watch;
  }

  static void assertRefused(Response response, String why) {
    assertThat(response.getCode()).isEqualTo(FORBIDDEN);
    assertThat(response.getPayloadString()).isEqualTo(why);
  }

  /** Every one has the same token, as with many small clients. */
  Request request(Code method, String path, String payload) {
    Request request = new Request(method).setPayload(payload);
    request.setMID(++messageIds).setToken(new byte[] {1}).getOptions().setUriPath(path);
    return request;
  }

  Request block(String path, int number) {
    Request request = request(GET, path, "");
    request.getOptions().setBlock2(BlockOption.size2Szx(512), false, number);
    return request;
  }

  static byte[] bytesOf(Message message) {
    return new UdpDataSerializer().getByteArray(message);
  }

  /** The next response, which it acknowledges if it must. */
  static Response next(DtlsDevice device) throws Exception {
    Message message = new UdpDataParser().parseMessage(device.nextRaw());
    if (message.isConfirmable()) {
      device.sendRaw(new byte[] {0x60, 0, (byte) (message.getMID() >> 8), (byte) message.getMID()});
    }
    return message instanceof Response response ? response : next(device);
  }

  static Response exchange(DtlsDevice device, Request request) throws Exception {
    device.sendRaw(bytesOf(request));
    return next(device);
  }
}
