package org.ubipri.prisec.gateway.listeners;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.UdpConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.Addresses;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.forwarding.Dispatch;
import org.ubipri.prisec.gateway.listeners.dtls.DtlsLimits;
import org.ubipri.prisec.gateway.listeners.dtls.DtlsTransport;
import org.ubipri.prisec.gateway.listeners.dtls.KeyHolder;
import org.ubipri.prisec.policy.Environment;

/** The CoAP listeners. They start after all else, and stop first, once requests have finished. */
public final class Listeners implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
  private static final Duration DRAIN_TIME = Duration.ofSeconds(15);

  /** Lets the last responses leave, and a device fetch the blocks of one. */
  private static final Duration LINGER = Duration.ofMillis(200);

  /** Room for a fleet that wakes at once. The kernel may allow less. */
  private static final int SOCKET_BUFFER_BYTES = 4 << 20;

  private static final int MAX_UNSENT_DATAGRAMS = 8192;

  private final CoapServer server;
  private final PrisecServer protection;
  private final RouteTable routes;
  private final List<DtlsTransport> dtls = new ArrayList<>();
  private volatile boolean running;

  /** What a DTLS listener needs to prove devices, which {@code protection} does for the others. */
  public record Doorman(KeyHolder.Directory keys, Throttle throttle, DtlsTransport.Diary diary) {}

  public Listeners(
      GatewayConfig.Startup settings,
      PrisecServer protection,
      Doorman doorman,
      Router router,
      Dispatch dispatch) {
    Configuration configuration =
        Transport.defaultConfiguration()
            .set(CoapConfig.MAX_RESOURCE_BODY_SIZE, settings.maxBodyBytes())
            .set(UdpConfig.UDP_RECEIVE_BUFFER_SIZE, SOCKET_BUFFER_BYTES)
            .set(UdpConfig.UDP_CONNECTOR_OUT_CAPACITY, MAX_UNSENT_DATAGRAMS)
            // The protection bounds them by their memory, and fairly.
            .set(CoapConfig.MAX_SERVER_OBSERVES, 0);
    this.protection = protection;
    this.routes = router.routes();
    this.server = new CoapServer(configuration);
    // So an upstream's response reaches the device on the thread that read it.
    server.setExecutors(dispatch.loop(), dispatch.timer(), /* detach= */ true);
    Map<Endpoint, @Nullable Environment> ties = new HashMap<>();
    server.setMessageDeliverer(
        FrontDoor.deliverer(configuration, it -> router.handle(it, ties.get(it.getEndpoint()))));
    for (GatewayConfig.Listener listener : settings.listeners()) {
      Environment network = listener.environment();
      Endpoint endpoint =
          switch (listener.protocol()) {
            case OSCORE -> oscore(listener.address(), configuration, network);
            case DTLS ->
                protection.endpoint(dtls(listener, settings, doorman), configuration, network);
          };
      ties.put(endpoint, network);
      server.addEndpoint(endpoint);
    }
  }

  private Endpoint oscore(
      InetSocketAddress address, Configuration configuration, @Nullable Environment network) {
    Transport transport =
        Transport.udp(address).withConfiguration(configuration).withNonBlockingResources();
    return network == null
        ? protection.endpoint(transport)
        : protection.endpoint(transport, network);
  }

  private DtlsTransport dtls(
      GatewayConfig.Listener listener, GatewayConfig.Startup settings, Doorman doorman) {
    long count =
        settings.listeners().stream().filter(it -> it.protocol() == listener.protocol()).count();
    DtlsTransport transport =
        new DtlsTransport(
            listener.address(),
            SOCKET_BUFFER_BYTES,
            DtlsLimits.amongListeners((int) count),
            doorman.keys(),
            doorman.throttle(),
            doorman.diary());
    dtls.add(transport);
    return transport;
  }

  public RouteTable routes() {
    return routes;
  }

  public int dtlsSessions() {
    return dtls.stream().mapToInt(it -> it.sessions()).sum();
  }

  public int dtlsHandshakes() {
    return dtls.stream().mapToInt(it -> it.handshakes()).sum();
  }

  public List<Endpoint> endpoints() {
    return List.copyOf(server.getEndpoints());
  }

  public List<String> addresses() {
    return server.getEndpoints().stream()
        .map(it -> it.getUri().getScheme() + "://" + Addresses.textOf(it.getAddress()))
        .toList();
  }

  /** Californium would carry on with some listeners missing, and only log why. */
  public void start() {

    for (Endpoint endpoint : server.getEndpoints()) {
      try {
        endpoint.start();
      } catch (IOException e) {
        throw new UnavailableException(
            "Cannot listen for CoAP on "
                + Addresses.textOf(endpoint.getAddress())
                + ": "
                + e.getMessage()
                + ".",
            e);
      }
    }
    server.start();
    running = true;
  }

  public void stop() {
    running = false;
    protection.stopAdmitting();
    long start = System.nanoTime();
    try {
      while (routes.underWay() > 0 && System.nanoTime() - start < DRAIN_TIME.toNanos()) {
        Thread.sleep(20);
      }
      if (routes.underWay() > 0) {
        LOG.warn("Giving up on {} requests, in order to stop.", routes.underWay());
        routes.giveUp();
      }
      Thread.sleep(LINGER.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    server.stop();
  }

  public boolean isRunning() {
    return running;
  }

  @Override
  public void close() {
    server.destroy();
  }
}
