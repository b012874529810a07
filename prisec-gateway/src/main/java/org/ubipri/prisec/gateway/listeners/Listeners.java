package org.ubipri.prisec.gateway.listeners;

import java.io.IOException;
import java.time.Duration;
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
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.gateway.common.Addresses;
import org.ubipri.prisec.gateway.config.GatewayConfig;
import org.ubipri.prisec.gateway.forwarding.Dispatch;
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
  private final Router router;
  private volatile boolean running;

  public Listeners(
      GatewayConfig.Startup settings, PrisecServer protection, Router router, Dispatch dispatch) {
    Configuration configuration =
        Transport.defaultConfiguration()
            .set(CoapConfig.MAX_RESOURCE_BODY_SIZE, settings.maxBodyBytes())
            .set(UdpConfig.UDP_RECEIVE_BUFFER_SIZE, SOCKET_BUFFER_BYTES)
            .set(UdpConfig.UDP_CONNECTOR_OUT_CAPACITY, MAX_UNSENT_DATAGRAMS)
            // The protection bounds them by their memory, and fairly.
            .set(CoapConfig.MAX_SERVER_OBSERVES, 0);
    this.protection = protection;
    this.router = router;
    this.server = new CoapServer(configuration);
    // So an upstream's response reaches the device on the thread that read it.
    server.setExecutors(dispatch.loop(), dispatch.timer(), /* detach= */ true);
    Map<Endpoint, @Nullable Environment> ties = new HashMap<>();
    server.setMessageDeliverer(
        FrontDoor.deliverer(configuration, it -> router.handle(it, ties.get(it.getEndpoint()))));
    for (GatewayConfig.Listener listener : settings.listeners()) {
      Transport transport =
          Transport.udp(listener.address())
              .withConfiguration(configuration)
              .withNonBlockingResources();
      Environment network = listener.environment();
      Endpoint endpoint =
          network == null
              ? protection.endpoint(transport)
              : protection.endpoint(transport, network);
      ties.put(endpoint, network);
      server.addEndpoint(endpoint);
    }
  }

  public List<Endpoint> endpoints() {
    return List.copyOf(server.getEndpoints());
  }

  public List<String> addresses() {
    return server.getEndpoints().stream()
        .map(it -> "coap://" + Addresses.textOf(it.getAddress()))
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
      while (router.underWay() > 0 && System.nanoTime() - start < DRAIN_TIME.toNanos()) {
        Thread.sleep(20);
      }
      if (router.underWay() > 0) {
        LOG.warn("Giving up on {} requests, in order to stop.", router.underWay());
        router.giveUp();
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
