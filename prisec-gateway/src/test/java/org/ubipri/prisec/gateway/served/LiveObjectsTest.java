package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;

import org.eclipse.californium.core.coap.CoAP.Code;
import org.junit.jupiter.api.Test;
import org.ubipri.prisec.Keyring;
import org.ubipri.prisec.testkit.ObjectGraph;
import org.ubipri.prisec.testkit.SecretSearch;

class LiveObjectsTest extends SiteCase {
  @Test
  void nothingInARunningGatewayPrintsASecret() throws Exception {
    SecretSearch search = new SecretSearch();
    String payload = search.invent("payload");
    search.add("token", site.token);
    site.configure(
        """
        routes: [{path: /readings, to: 'SERVICE/?key=%s', headers: {X-Key: %s}}]
        ubipri: {url: SERVICE, token: %s, tokens: {alice: %s}}
        """
            .formatted(
                search.invent("query"),
                search.invent("header"),
                search.invent("UbiPri's token"),
                search.invent("Alice's token")));
    Sensor sensor = site.sensor("");
    site.api("PUT", "/devices/" + sensor.id() + "/inbox", payload).expect(204);
    assertThat(sensor.observe("/inbox").next().getPayloadString()).isEqualTo(payload);
    assertThat(sensor.send(Code.POST, "/readings", payload.repeat(200)).isSuccess()).isTrue();

    ObjectGraph graph = new ObjectGraph(site.gateway, sensor.client());
    new ObjectGraph(Keyring.load(site.home.keys())).addKeysTo(search);

    assertThat(graph.addKeysTo(search)).contains("Credentials.masterSecret", "SessionKey.key");
    assertThat(graph.printed()).contains("Store: ", "Http: ", "Ubipri: ", "ValueReader: ");
    assertThat(search.in(graph.printed())).isEmpty();
  }
}
