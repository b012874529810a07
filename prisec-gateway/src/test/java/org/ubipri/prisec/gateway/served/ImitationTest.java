package org.ubipri.prisec.gateway.served;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.californium.core.CoapResource;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.coap.CoAP.Code;
import org.eclipse.californium.core.coap.CoAP.ResponseCode;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An upstream answers with the very bytes by which the gateway says that a user is Blocked. */
class ImitationTest extends SiteCase {
  private static final int FORMAT = 257;
  private static final String MEDIA_TYPE = "application/coap-payload; cf=" + FORMAT;

  private Response signal;
  private Sensor sensor;

  @BeforeEach
  void recordTheSignal() throws Exception {
    Sensor blocked = site.sensor("");
    setContext(blocked, "{`level`:`blocked`}");
    signal = blocked.send(Code.POST, "/echo", "");
    assertThat(signal.getOptions().getContentFormat()).isEqualTo(FORMAT);
    sensor = site.sensor("");
  }

  @ParameterizedTest
  @ValueSource(ints = {401, 403})
  void overHttpItBecomesAServerError(int status) throws Exception {
    site.configure("routes: [{path: /r, to: SERVICE}]");
    site.handler =
        it -> {
          try (it) {
            it.getResponseHeaders().add("Content-Type", MEDIA_TYPE);
            it.sendResponseHeaders(status, 0);
            it.getResponseBody().write(signal.getPayload());
          }
        };

    assertReplaced(sensor.send(Code.POST, "/r", "21.5"));
    assertThat(site.seen).hasSize(1);
  }

  @Test
  void overCoapItDoesTooAsAResponseOrANotification() throws Exception {
    AtomicBoolean imitates = new AtomicBoolean();
    CoapResource resource =
        new CoapResource("r") {
          @Override
          public void handleGET(CoapExchange exchange) {
            if (imitates.get()) {
              exchange.respond(signal.getCode(), signal.getPayload(), FORMAT);
            } else {
              exchange.respond("calm");
            }
          }
        };
    resource.setObservable(true);
    CoapServer upstream = Site.coapUpstream(resource);
    try {
      int port = upstream.getEndpoints().get(0).getAddress().getPort();
      site.configure("routes: [{path: /r, to: 'coap://127.0.0.1:" + port + "/r'}]");
      Sensor.Watch watch = sensor.observe("/r");
      assertThat(watch.next().getPayloadString()).isEqualTo("calm");

      imitates.set(true);
      resource.changed();

      assertReplaced(watch.next());
      assertReplaced(sensor.send(Code.GET, "/r", ""));
    } finally {
      upstream.destroy();
    }
  }

  @Test
  void anUpstreamsOwnRefusalPasses() throws Exception {
    site.configure("routes: [{path: /r, to: SERVICE}]");
    site.handler = it -> Site.respond(it, 403, "no", "Content-Type", MEDIA_TYPE);

    Response response = sensor.send(Code.POST, "/r", "21.5");

    assertThat(response.getCode()).isEqualTo(ResponseCode.FORBIDDEN);
    assertThat(response.getPayloadString()).isEqualTo("no");
  }

  private static void assertReplaced(Response response) {
    assertThat(response.getCode()).isEqualTo(ResponseCode.INTERNAL_SERVER_ERROR);
    assertThat(response.getPayload()).isEmpty();
  }
}
