package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.HexFormat;
import java.util.stream.Collectors;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import tools.jackson.databind.JsonNode;

/** One device's commands, as a service sees them through the admin API. */
record Orders(Site site, String device) {
  /** Returns the command's id. */
  String send(String query, String payload) {
    return post(query, payload).expect(201).json().get("id").asString();
  }

  Site.Reply post(String query, String payload) {
    return site.call("POST", "/api/v1" + path() + query, payload, "text/plain", site.token);
  }

  JsonNode get(String id) {
    return site.api("GET", path() + "/" + id, null).expect(200).json();
  }

  String stateOf(String id) {
    return get(id).get("state").asString();
  }

  JsonNode awaitState(String id, String state) {
    await()
        .atMost(Sensor.PATIENCE)
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(() -> assertThat(stateOf(id)).as("%s", get(id)).isEqualTo(state));
    return get(id);
  }

  Site.Reply cancel(String id) {
    return site.api("DELETE", path() + "/" + id, null);
  }

  String path() {
    return "/devices/" + device + "/commands";
  }

  /** The ETag in hexadecimal and the payload, or nothing for an empty reply. */
  static String shownIn(Response response) {
    assertThat(response.getCode()).isEqualTo(ResponseCode.CONTENT);
    return response.getOptions().getETags().stream()
            .map(tag -> HexFormat.of().formatHex(tag) + " ")
            .collect(Collectors.joining())
        + response.getPayloadString();
  }
}
