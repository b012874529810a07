package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.californium.scandium.dtls.cipher.CipherSuite;
import org.ubipri.prisec.testkit.DtlsDevice;

/** Devices with pre-shared keys, at the shared gateway's DTLS listener. */
abstract class DtlsCase extends SiteCase {
  static final String LONG_KEY = "a key of thirty-two bytes, no 1.";
  static final String SHORT_KEY = "one of 16 bytes.";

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
}
