package org.ubipri.prisec.coap.internal.endpoint;

import java.time.Duration;
import java.util.function.IntSupplier;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.option.StandardOptionRegistry;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.CoapEndpoint;
import org.eclipse.californium.core.network.InMemoryMessageExchangeStore;
import org.eclipse.californium.core.network.Outbox;
import org.eclipse.californium.core.network.RandomTokenGenerator;
import org.eclipse.californium.core.network.TokenGenerator;
import org.eclipse.californium.core.network.stack.BaseCoapStack;
import org.eclipse.californium.core.network.stack.BlockwiseLayer;
import org.eclipse.californium.core.network.stack.CongestionControlLayer;
import org.eclipse.californium.core.network.stack.ExchangeCleanupLayer;
import org.eclipse.californium.core.network.stack.Layer;
import org.eclipse.californium.core.network.stack.ObserveLayer;
import org.eclipse.californium.elements.Connector;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.coap.exchange.SecureTransport;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;
import org.ubipri.prisec.coap.internal.bounds.RecentBodiesLayer;
import org.ubipri.prisec.coap.internal.bounds.RecentExchanges;
import org.ubipri.prisec.coap.internal.bounds.TransferLimitLayer;
import org.ubipri.prisec.coap.internal.channel.ChannelConnector;
import org.ubipri.prisec.coap.internal.channel.ChannelGate;
import org.ubipri.prisec.coap.internal.channel.ChannelLayer;
import org.ubipri.prisec.coap.internal.channel.RepeatsLayer;
import org.ubipri.prisec.coap.internal.server.AssemblyLayer;
import org.ubipri.prisec.coap.internal.server.RetransmissionLayer;
import org.ubipri.prisec.coap.internal.server.ServedObservations;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.wire.WireParser;
import org.ubipri.prisec.policy.Environment;

/**
 * Builds a Californium endpoint on a transport that protects its own sessions. Above the
 * protection, its stack is that of a {@link ProtectedEndpoint}, with the same bounds.
 */
public final class ChannelEndpoint {
  /** With the time that a change takes to get here, a session ends within a second. */
  private static final Duration REVIEW_PERIOD = Duration.ofMillis(300);

  private final ServerEndpoints listeners;
  private final Reporter reporter;
  private final AssemblyLayer assembly;
  private final TransferLimitLayer transfers;
  private final RecentExchanges recent;
  private final RecentBodiesLayer bodies;
  private final ChannelLayer serving;
  private final RepeatsLayer repeats;
  private final ChannelGate gate;
  private final CoapEndpoint coap;

  public ChannelEndpoint(
      ServerEndpoints listeners,
      Reporter reporter,
      Throttle throttle,
      SecureTransport transport,
      Configuration config,
      @Nullable Environment environment) {
    IntSupplier endpoints = listeners::count;
    ServedObservations observers =
        new ServedObservations(config, HeapShare.OBSERVATIONS.at(endpoints));
    ChannelConnector connector =
        new ChannelConnector(transport, listeners.channels(), reporter, environment, observers);
    this.listeners = listeners;
    this.reporter = reporter;
    this.assembly = new AssemblyLayer(reporter, config, endpoints);
    this.transfers = new TransferLimitLayer(assembly, config, endpoints);
    this.recent = new RecentExchanges(config, HeapShare.RECENT_EXCHANGES.at(endpoints));
    this.bodies = new RecentBodiesLayer(recent, config, HeapShare.RECENT_BODIES.at(endpoints));
    this.serving = new ChannelLayer(connector, reporter, throttle, observers, endpoints);
    this.repeats = new RepeatsLayer(connector);
    this.gate = new ChannelGate(reporter, recent, serving);
    TokenGenerator tokens = new RandomTokenGenerator(config);
    InMemoryMessageExchangeStore exchanges = new InMemoryMessageExchangeStore(config, tokens);
    exchanges.setDeduplicator(recent);
    this.coap = new Coap(connector, config, tokens, exchanges);
    coap.addInterceptor(gate);
    connector.attach(coap, receive -> OneThreadIntake.run(coap(), receive));
    listeners.channelEndpoints().add(this);
  }

  public CoapEndpoint coap() {
    return coap;
  }

  void stopAdmitting() {
    gate.stopAdmitting();
    serving.endObservations();
  }

  private void tick() {
    reporter.tick(ClockUtil.nanoRealtime());
    transfers.tick();
    assembly.tick();
    bodies.tick();
    serving.review();
  }

  private final class Coap extends CoapEndpoint {
    @SuppressWarnings("deprecation") // The newer kind of stack factory only adds a matcher.
    Coap(
        Connector connector,
        Configuration config,
        TokenGenerator tokens,
        InMemoryMessageExchangeStore exchanges) {
      super(
          connector,
          config,
          tokens,
          null,
          exchanges,
          ChannelConnector.matcher(),
          null,
          new WireParser(
              config.get(CoapConfig.STRICT_EMPTY_MESSAGE_FORMAT),
              StandardOptionRegistry.getDefaultOptionRegistry()),
          CoAP.COAP_SECURE_URI_SCHEME,
          (protocol, tag, settings, outbox, argument) -> new Stack(tag, settings, outbox),
          null);
    }

    @Override
    public void execute(Runnable task) {
      if (!OneThreadIntake.takes(this, task)) {
        super.execute(task);
      }
    }
  }

  private final class Stack extends BaseCoapStack {
    Stack(String tag, Configuration config, Outbox outbox) {
      super(outbox);
      setLayers(
          new Layer[] {
            new ExchangeCleanupLayer(config),
            new ObserveLayer(config),
            assembly,
            new BlockwiseLayer(tag, false, config, TransferLimitLayer.matcher()),
            transfers,
            serving,
            bodies,
            CongestionControlLayer.newImplementation(tag, config),
            new RetransmissionLayer(recent),
            repeats,
            new Ticker(
                REVIEW_PERIOD,
                ChannelEndpoint.this::tick,
                () -> listeners.channelEndpoints().remove(ChannelEndpoint.this))
          });
    }
  }
}
