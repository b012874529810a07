package org.ubipri.prisec.comparison.coap;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.core.network.interceptors.MessageInterceptor;
import org.eclipse.californium.core.network.serialization.UdpDataParser;
import org.eclipse.californium.core.network.stack.AbstractLayer;
import org.eclipse.californium.core.network.stack.BaseCoapStack;
import org.eclipse.californium.core.network.stack.Layer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the OSCORE layer out of a working server, to time it alone.
 *
 * <p>A real client makes the requests, and they are parsed before the clock starts. The endpoint's
 * interceptors and the layer then turn each into an inner request, and a ready inner response into
 * its protected form. After the clock stops, the responses go on to the client, which checks them.
 */
final class LayerProbe {
  /** Few enough to stay in the processor's cache, as a request that was just parsed does. */
  private static final int BATCH = 64;

  private static final Set<String> OSCORE_LAYERS = Set.of("ServingLayer", "ObjectSecurityLayer");
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  /** For one request and its response. */
  record Cost(double nanos, double bytes) {}

  /** One exchange, on its way through the layer. */
  private static final class Trip {
    final Request sent;
    final Request outer;
    final Exchange exchange;
    final Response response;
    @Nullable Request inner;
    @Nullable Response sealed;

    Trip(Request sent, Request outer) {
      this.sent = sent;
      this.outer = outer;
      this.exchange =
          new Exchange(
              outer, outer.getSourceContext().getPeerAddress(), Exchange.Origin.REMOTE, null);
      this.response = Echo.response(sent.getPayload().clone());
      response.setType(CoAP.Type.ACK).setMID(outer.getMID());
      response.setToken(outer.getToken()).setDestinationContext(outer.getSourceContext());
    }
  }

  private final UdpDataParser parser = new UdpDataParser();
  private final Trip[] trips = new Trip[BATCH];
  private final Bench bench;
  private final Endpoint client;
  private final MessageInterceptor[] interceptors;
  private final Layer layer;
  private final Layer below;
  private int current;

  LayerProbe(Bench bench) throws IOException, ReflectiveOperationException {
    this.bench = bench;
    this.client = bench.connect();
    this.interceptors = bench.server().getInterceptors().toArray(MessageInterceptor[]::new);
    Object stack = field(CoapEndpoint.class, "coapstack").get(bench.server());
    List<?> layers = (List<?>) field(BaseCoapStack.class, "layers").get(stack);
    this.layer =
        (Layer)
            layers.stream()
                .filter(it -> OSCORE_LAYERS.contains(it.getClass().getSimpleName()))
                .findFirst()
                .orElseThrow();
    this.below = (Layer) layers.get(layers.indexOf(layer) + 1);
    field(AbstractLayer.class, "upperLayer")
        .set(
            layer,
            new AbstractLayer() {
              @Override
              public void receiveRequest(Exchange exchange, Request request) {
                trips[current].inner = request;
              }
            });
    field(AbstractLayer.class, "lowerLayer")
        .set(
            layer,
            new AbstractLayer() {
              @Override
              public void sendResponse(Exchange exchange, Response response) {
                trips[current].sealed = response;
              }
            });
  }

  Cost runBatch() {
    Arrays.setAll(
        trips,
        i ->
            new Trip(
                bench.sendEcho(client), (Request) parser.parseMessage(bench.wire().intercept())));
    long allocated = THREADS.getCurrentThreadAllocatedBytes();
    long start = System.nanoTime();
    for (current = 0; current < BATCH; current++) {
      unprotectAndProtect(trips[current]);
    }
    double nanos = (double) (System.nanoTime() - start);
    double bytes = (double) (THREADS.getCurrentThreadAllocatedBytes() - allocated);
    for (Trip trip : trips) {
      check(trip);
    }
    return new Cost(nanos / BATCH, bytes / BATCH);
  }

  private void unprotectAndProtect(Trip trip) {
    for (MessageInterceptor interceptor : interceptors) {
      interceptor.receiveRequest(trip.outer);
    }
    layer.receiveRequest(trip.exchange, trip.outer);
    layer.sendResponse(trip.exchange, trip.response);
  }

  private void check(Trip trip) {
    Request inner = trip.inner;
    if (inner == null
        || !inner.getOptions().getUriPath().equals(List.of(Echo.PATH))
        || !Arrays.equals(inner.getPayload(), trip.sent.getPayload())) {
      throw new IllegalStateException(trip.sent + " arrived as " + inner);
    }
    below.sendResponse(trip.exchange, trip.sealed);
    bench.wire().flush();
    Echo.requireEchoed(trip.sent);
  }

  /** Californium does not give out an endpoint's layers, and its setters cannot link one twice. */
  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
