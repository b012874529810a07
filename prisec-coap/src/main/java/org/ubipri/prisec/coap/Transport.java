package org.ubipri.prisec.coap;

import java.net.InetSocketAddress;
import java.security.SecureRandom;
import org.eclipse.californium.core.coap.option.OptionRegistry;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.SystemConfig;
import org.eclipse.californium.elements.config.UdpConfig;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.endpoint.EndpointRole;
import org.ubipri.prisec.coap.internal.endpoint.ProtectedEndpoint;
import org.ubipri.prisec.coap.internal.endpoint.ServerRole;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.udp.UdpSockets;

/** Where an endpoint listens, and Californium's settings for it. Immutable. */
public final class Transport {
  /** Replies kept for one address's retransmissions; Californium's default has no bound. */
  private static final int CACHED_REPLIES_PER_PEER = 256;

  private interface Sockets {
    Connector open(Configuration config, boolean serves, int readers);
  }

  /** More would only wait for each other at what all devices share. */
  private static final int MAX_READERS = 8;

  private final Sockets sockets;
  private final boolean nonBlocking;
  private final @Nullable Configuration configuration;
  private final @Nullable OptionRegistry options;

  private Transport(
      Sockets sockets,
      boolean nonBlocking,
      @Nullable Configuration configuration,
      @Nullable OptionRegistry options) {
    this.sockets = sockets;
    this.nonBlocking = nonBlocking;
    this.configuration = configuration;
    this.options = options;
  }

  /**
   * UDP at this address. Port 0 takes any free one. A server on the wildcard address replies from
   * the one that was asked.
   */
  public static Transport udp(InetSocketAddress address) {
    return new Transport(
        (config, serves, readers) ->
            serves
                ? UdpSockets.ofServer(address, config, readers)
                : UdpSockets.ofClient(address, config),
        false,
        null,
        null);
  }

  /** A UDP connector of your own, which serves one endpoint. */
  public static Transport of(Connector connector) {
    return new Transport((config, serves, readers) -> connector, false, null, null);
  }

  /**
   * A new copy of the settings that are used unless others are given: Californium's defaults, with
   * the replies that are kept for retransmissions bounded. It reads no file.
   */
  public static Configuration defaultConfiguration() {
    return new Configuration(
            CoapConfig.DEFINITIONS, UdpConfig.DEFINITIONS, SystemConfig.DEFINITIONS)
        .set(CoapConfig.DEDUPLICATOR, CoapConfig.DEDUPLICATOR_PEERS_MARK_AND_SWEEP)
        .set(CoapConfig.PEERS_MARK_AND_SWEEP_MESSAGES, CACHED_REPLIES_PER_PEER);
  }

  public Transport withConfiguration(Configuration value) {
    return new Transport(sockets, nonBlocking, value, options);
  }

  /** For an application that has CoAP options of its own. They are protected like all others. */
  public Transport withOptionRegistry(OptionRegistry value) {
    return new Transport(sockets, nonBlocking, configuration, value);
  }

  /**
   * Runs each request on the thread that read it, which is faster than handing it to the server's
   * executor. Choose it only if your resources, store, resolver and listener never wait: while one
   * does, the devices that share its thread are not heard. A resource may still respond later, from
   * any thread.
   */
  public Transport withNonBlockingResources() {
    return new Transport(sockets, true, configuration, options);
  }

  ProtectedEndpoint protect(EndpointRole role, Reporter reporter, SecureRandom random) {
    Configuration config = configuration != null ? configuration : defaultConfiguration();
    // A reader for every core is slower: they keep the threads that they feed from running.
    int readers =
        nonBlocking
            ? (config.get(CoapConfig.PROTOCOL_STAGE_THREAD_COUNT) + 1) / 2
            : config.get(UdpConfig.UDP_RECEIVER_THREAD_COUNT);
    Connector connector =
        sockets.open(config, role instanceof ServerRole, Math.min(readers, MAX_READERS));
    return new ProtectedEndpoint(
        role,
        reporter,
        random,
        connector,
        nonBlocking,
        config,
        options != null ? options : StandardOptionRegistry.getDefaultOptionRegistry());
  }
}
