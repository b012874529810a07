package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.MediaTypeRegistry;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.server.resources.Resource;
import org.junit.jupiter.api.Test;

/** {@code {device}}, {@code {owner}} and {@code format: json} toward HTTP and CoAP services. */
class TemplatesAndJsonTest extends SiteCase {
  private static final String ODD_OWNER = ",`owner`:`a+b#c?d&e=%41 {device}`";

  static Request withCbor(Request request, int format, String hex) {
    request.getOptions().setContentFormat(format);
    return request.setPayload(HexFormat.of().parseHex(hex));
  }

  @Test
  void namesStayTextInAUrl() throws Exception {
    site.configure("routes: {path: /r, to: 'SERVICE/{owner}/{device}?of={owner}'}");
    Sensor sensor = site.sensor(ODD_OWNER);
    String owner = "a%2Bb%23c%3Fd%26e%3D%2541%20%7Bdevice%7D";
    String base = "/" + owner + "/" + sensor.id();
    site.handler = it -> Site.respond(it, 201, "", "Location", base + "/7?of=" + owner);

    Response response = sensor.send(Code.POST, "/r/x?a=1", "");

    assertThat(site.seen.get(0).uri()).hasToString(base + "/x?of=" + owner + "&a=1");
    assertThat(response.getOptions().getLocationPath()).containsExactly("r", "7");
    assertThat(sensor.send(Code.POST, "/r?of=other", "").getCode())
        .isEqualTo(ResponseCode.BAD_REQUEST);
  }

  @Test
  void aRouteThatNamesTheOwnerRefusesADeviceWithoutOne() throws Exception {
    site.configure("routes: {path: /r, to: 'SERVICE/homes/{owner}'}");
    Sensor sensor = site.sensor("");

    for (Code method : List.of(Code.POST, Code.GET)) {
      Response response = sensor.send(method, "/r/ana", "");
      assertThat(response.getCode()).isEqualTo(ResponseCode.FORBIDDEN);
      assertThat(response.getPayloadString()).contains("needs an owner");
    }
    assertThat(site.seen).isEmpty();
  }

  @Test
  void devicesNeverShareWhatTheirOwnUrlsGive() throws Exception {
    site.configure("routes: {path: /r, to: 'SERVICE/{device}'}");
    site.handler =
        it ->
            Site.respond(
                it,
                200,
                it.getRequestURI().getPath().repeat(200),
                "Cache-Control",
                "public, max-age=60");

    for (Sensor sensor : List.of(site.sensor(""), site.sensor(""))) {
      assertThat(sensor.send(Code.GET, "/r", "").getPayloadString())
          .isEqualTo(("/" + sensor.id()).repeat(200));
    }
  }

  @Test
  void anHttpServiceGetsJsonOrNothing() throws Exception {
    site.configure("routes: {path: /r, to: SERVICE, format: json}");
    Sensor sensor = site.sensor("");
    int senml = MediaTypeRegistry.APPLICATION_SENML_CBOR;

    sensor.send(withCbor(sensor.request(Code.POST, "/r", ""), senml, "81a200617402f94d60"));
    Response refusal =
        sensor.send(withCbor(sensor.request(Code.POST, "/r", ""), senml, "81a10260"));

    assertThat(site.seen)
        .map(it -> it.headers().getFirst("Content-Type") + " " + it.body())
        .containsExactly("application/senml+json [{\"n\":\"t\",\"v\":21.5}]");
    assertThat(refusal.getCode()).isEqualTo(ResponseCode.BAD_REQUEST);
    assertThat(refusal.getPayloadString()).contains("SenML's v is a number");
    assertThat(sensor.send(Code.GET, "/r", "").getPayloadString()).isEqualTo("ok");
  }

  @Test
  void aCoapServiceGetsTheNamesAndJson() throws Exception {
    List<Request> arrived = new CopyOnWriteArrayList<>();
    CoapServer upstream =
        Site.coapUpstream(
            new CoapResource("api") {
              @Override
              public Resource getChild(String name) {
                return this;
              }

              @Override
              public void handleRequest(Exchange exchange) {
                arrived.add(exchange.getRequest());
                exchange.sendResponse(new Response(ResponseCode.CHANGED));
              }
            });
    try {
      site.configure(
          "routes: {path: /r, to: 'coap://127.0.0.1:%d/api/{owner}?id={device}', format: json}"
              .formatted(upstream.getEndpoints().get(0).getAddress().getPort()));
      Sensor sensor = site.sensor(ODD_OWNER);
      sensor.send(withCbor(sensor.request(Code.PUT, "/r", ""), 60, "a1617401"));
      Sensor ownerless = site.sensor("");

      assertThat(ownerless.send(Code.PUT, "/r", "1").getCode()).isEqualTo(ResponseCode.FORBIDDEN);
      assertThat(ownerless.observe("/r").next().getCode()).isEqualTo(ResponseCode.FORBIDDEN);
      assertThat(arrived).hasSize(1);
      Request seen = arrived.get(0);
      assertThat(seen.getOptions().getUriPath()).containsExactly("api", "a+b#c?d&e=%41 {device}");
      assertThat(seen.getOptions().getUriQuery()).containsExactly("id=" + sensor.id());
      assertThat(seen.getOptions().getContentFormat())
          .isEqualTo(MediaTypeRegistry.APPLICATION_JSON);
      assertThat(seen.getPayloadString()).isEqualTo("{\"t\":1}");
    } finally {
      upstream.destroy();
    }
  }
}
