package org.ubipri.prisec.coap.internal.endpoint;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.californium.core.coap.MessageObserverAdapter;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.util.ClockUtil;
import org.ubipri.prisec.coap.internal.client.ClientCall;
import org.ubipri.prisec.coap.internal.session.OscoreSession;
import org.ubipri.prisec.coap.internal.wire.WellKnown;

/**
 * Asks devices to renew. The renew signal is a response, so a server that has something to say to a
 * quiet device needs a request instead. It carries no data, and goes out under the outdated grant.
 */
final class RenewalRequests {
  /** Just over CoAP's MAX_TRANSMIT_WAIT. A forged empty ACK would otherwise stall one for good. */
  static final long TIMEOUT = Duration.ofSeconds(100).toNanos();

  private final Map<OscoreSession, Asking> underWay = new ConcurrentHashMap<>();

  /** Completes, never with a failure, when the device has answered or is not going to. */
  CompletableFuture<Void> ask(Endpoint endpoint, EndpointContext device, OscoreSession grant) {
    Asking asking = new Asking(grant);
    Asking earlier = underWay.putIfAbsent(grant, asking);
    if (earlier != null) {
      return earlier.done;
    }
    asking.request.setDestinationContext(device);
    asking.request.addMessageObserver(asking);
    ClientCall.of(asking.request).fixSession(grant);
    endpoint.sendRequest(asking.request);
    return asking.done;
  }

  void expire(long now) {
    underWay.values().stream()
        .filter(asking -> now - asking.since >= TIMEOUT)
        .forEach(asking -> asking.request.cancel());
  }

  private final class Asking extends MessageObserverAdapter {
    private final Request request = WellKnown.renewalRequest();
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private final long since = ClockUtil.nanoRealtime();
    private final OscoreSession grant;

    Asking(OscoreSession grant) {
      this.grant = grant;
    }

    @Override
    public void onResponse(Response response) {
      finish();
    }

    @Override
    public void onCancel() {
      finish();
    }

    @Override
    protected void failed() {
      finish();
    }

    private void finish() {
      underWay.remove(grant, this);
      done.complete(null);
    }
  }
}
