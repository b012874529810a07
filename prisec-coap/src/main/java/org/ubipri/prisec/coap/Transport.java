package org.ubipri.prisec.coap;

import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.function.Function;
import org.eclipse.californium.core.coap.option.OptionRegistry;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.UDPConnector;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.config.SystemConfig;
import org.eclipse.californium.elements.config.UdpConfig;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.internal.endpoint.EndpointRole;
import org.ubipri.prisec.coap.internal.endpoint.ProtectedEndpoint;
import org.ubipri.prisec.coap.internal.session.Reporter;

/** Where an endpoint listens, and Californium's settings for it. Immutable. */
public final class Transport {
  /** Replies kept for one address's retransmissions; Californium's default has no bound. */
  private static final int CACHED_REPLIES_PER_PEER = 256;

  private final Function<Configuration, Connector> connector;
  private final @Nullable Configuration configuration;
  private final @Nullable OptionRegistry options;

  private Transport(
      Function<Configuration, Connector> connector,
      @Nullable Configuration configuration,
      @Nullable OptionRegistry options) {
    this.connector = connector;
    this.configuration = configuration;
    this.options = options;
  }

  /** A UDP socket at this address. Port 0 takes any free one. */
  public static Transport udp(InetSocketAddress address) {
    return new Transport(config -> new UDPConnector(address, config), null, null);
  }

  /** A UDP connector of your own, which serves one endpoint. */
  public static Transport of(Connector connector) {
    return new Transport(config -> connector, null, null);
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
    return new Transport(connector, value, options);
  }

  /** For an application that has CoAP options of its own. They are protected like all others. */
  public Transport withOptionRegistry(OptionRegistry value) {
    return new Transport(connector, configuration, value);
  }

  ProtectedEndpoint protect(EndpointRole role, Reporter reporter, SecureRandom random) {
    Configuration config = configuration != null ? configuration : defaultConfiguration();
    return new ProtectedEndpoint(
        role,
        reporter,
        random,
        connector.apply(config),
        config,
        options != null ? options : StandardOptionRegistry.getDefaultOptionRegistry());
  }
}
