package org.ubipri.prisec.coap.internal.endpoint;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.eclipse.californium.core.coap.CoAP;
import org.eclipse.californium.core.coap.Token;
import org.eclipse.californium.core.coap.option.OptionRegistry;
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
import org.ubipri.prisec.coap.internal.bounds.BoundedConnector;
import org.ubipri.prisec.coap.internal.bounds.FetchQueue;
import org.ubipri.prisec.coap.internal.bounds.HeapShare;
import org.ubipri.prisec.coap.internal.bounds.RecentBodiesLayer;
import org.ubipri.prisec.coap.internal.bounds.RecentExchanges;
import org.ubipri.prisec.coap.internal.bounds.TransferLimitLayer;
import org.ubipri.prisec.coap.internal.client.BlockwiseQueue;
import org.ubipri.prisec.coap.internal.client.CallingLayer;
import org.ubipri.prisec.coap.internal.client.ClientObservations;
import org.ubipri.prisec.coap.internal.client.VerifyingLayer;
import org.ubipri.prisec.coap.internal.server.Arrival;
import org.ubipri.prisec.coap.internal.server.AssemblyLayer;
import org.ubipri.prisec.coap.internal.server.RequestGate;
import org.ubipri.prisec.coap.internal.server.RetransmissionLayer;
import org.ubipri.prisec.coap.internal.server.ServingLayer;
import org.ubipri.prisec.coap.internal.server.StopNotices;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.session.Verdict;
import org.ubipri.prisec.coap.internal.wire.MessageCodec;
import org.ubipri.prisec.coap.internal.wire.WireParser;
import org.ubipri.prisec.coap.internal.wire.WireSerializer;
import org.ubipri.prisec.error.InvalidInputException;

/** Builds a Californium endpoint that sends and delivers nothing unprotected. */
public final class ProtectedEndpoint {
  /** RFC 7252's MAX_RETRANSMIT, which peers use whatever our own setting is. */
  private static final int STANDARD_RETRANSMISSIONS = 4;

  private final EndpointRole role;
  private final Reporter reporter;
  private final ClientObservations observations = new ClientObservations();
  private final AssemblyLayer assembly;
  private final BlockwiseQueue queue;
  private final TransferLimitLayer transfers;
  private final RecentExchanges recent;
  private final RecentBodiesLayer bodies;
  private final ServingLayer serving;
  private final CallingLayer calling;
  private final VerifyingLayer verifying;
  private final StopNotices stopNotices;
  private final CoapEndpoint coap;

  public ProtectedEndpoint(
      EndpointRole role,
      Reporter reporter,
      RandomGenerator random,
      Connector connector,
      boolean runsOnReader,
      Configuration config,
      OptionRegistry options) {
    if (!CoAP.PROTOCOL_UDP.equals(connector.getProtocol())) {
      throw new InvalidInputException(
          "PRISEC protects CoAP over UDP, not over " + connector.getProtocol() + ".");
    }
    WireParser parser = new WireParser(config.get(CoapConfig.STRICT_EMPTY_MESSAGE_FORMAT), options);
    TokenGenerator tokens = new RandomTokenGenerator(config);
    InMemoryMessageExchangeStore exchanges = new InMemoryMessageExchangeStore(config, tokens);
    this.recent = new RecentExchanges(config, HeapShare.RECENT_EXCHANGES.at(role::endpoints));
    if (config.get(CoapConfig.DEDUPLICATOR).equals(CoapConfig.DEDUPLICATOR_PEERS_MARK_AND_SWEEP)) {
      exchanges.setDeduplicator(recent);
    }
    this.role = role;
    this.reporter = reporter;
    MessageCodec codec = new MessageCodec(parser);
    this.assembly = new AssemblyLayer(reporter, config, role::endpoints);
    this.queue = new BlockwiseQueue(config);
    this.transfers = new TransferLimitLayer(assembly, config, role::endpoints);
    this.serving = new ServingLayer(role, codec, reporter, random, config);
    this.bodies =
        new RecentBodiesLayer(recent, config, HeapShare.RECENT_BODIES.at(role::endpoints));
    this.calling = new CallingLayer(role, observations, random);
    this.verifying = new VerifyingLayer(codec, reporter, calling, config);
    this.stopNotices = new StopNotices(role, connector, exchanges);
    Executor here = receive -> OneThreadIntake.run(coap(), receive);
    Executor queued = receive -> coap().execute(() -> here.execute(receive));
    BoundedConnector intake =
        new BoundedConnector(
            connector, runsOnReader ? here : queued, queued, HeapShare.BACKLOG.at(role::endpoints));
    this.coap = new Coap(intake, config, tokens, exchanges, parser);
    int repeats = Math.max(STANDARD_RETRANSMISSIONS, config.get(CoapConfig.MAX_RETRANSMIT));
    role.attach(this);
    FetchQueue fetches = new FetchQueue(intake, HeapShare.FETCHES.at(role::endpoints));
    coap.addInterceptor(
        new RequestGate(role, reporter, connector, fetches, exchanges, recent, repeats));
    coap.addInterceptor(verifying.beforeMatching(observations));
  }

  public CoapEndpoint coap() {
    return coap;
  }

  boolean isObserving() {
    return !observations.isEmpty();
  }

  /** Registers again all observations, or those whose grant this side no longer uses. */
  void restoreObservations(boolean all) {
    observations.restore(session -> all || !(role.judge(session) instanceof Verdict.Serve));
  }

  boolean isAdmitting() {
    return serving.isAdmitting();
  }

  void stopAdmitting() {
    serving.setAdmitting(false);
    ServerEndpoints.await(stopNotices.send(serving.observations()), "tell all observers");
  }

  /** Californium tells of a stop only once it has closed the socket. */
  private final class Coap extends CoapEndpoint {
    private boolean destroying;

    @SuppressWarnings("deprecation") // The newer kind of stack factory only adds a matcher.
    Coap(
        Connector connector,
        Configuration config,
        TokenGenerator tokens,
        InMemoryMessageExchangeStore exchanges,
        WireParser parser) {
      super(
          connector,
          config,
          tokens,
          observations,
          exchanges,
          Arrival.matcher(),
          new WireSerializer(),
          parser,
          CoAP.COAP_URI_SCHEME,
          (protocol, tag, settings, outbox, argument) -> new Stack(tag, settings, outbox),
          null);
    }

    @Override
    public void execute(Runnable task) {
      if (!OneThreadIntake.takes(this, task)) {
        super.execute(task);
      }
    }

    @Override
    public synchronized void start() throws IOException {
      if (!isStarted()) {
        serving.setAdmitting(true);
      }
      try {
        super.start();
      } catch (IOException e) {
        serving.setAdmitting(false);
        throw e;
      }
    }

    @Override
    public synchronized void stop() {
      if (isStarted()) {
        stopAdmitting();
        role.stop(!destroying);
      }
      super.stop();
    }

    @Override
    public void cancelObservation(@Nullable Token token) {
      observations.cancel(token);
      super.cancelObservation(token);
    }

    @Override
    public synchronized void destroy() {
      destroying = true;
      super.destroy();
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
            queue.aboveBlockwise(),
            new BlockwiseLayer(tag, false, config, TransferLimitLayer.matcher()),
            queue.belowBlockwise(),
            transfers,
            serving,
            bodies,
            calling,
            CongestionControlLayer.newImplementation(tag, config),
            verifying,
            new RetransmissionLayer(recent),
            new Ticker(Duration.ofSeconds(1), ProtectedEndpoint.this::tick, role::detach)
          });
    }
  }

  private void tick() {
    reporter.tick(ClockUtil.nanoRealtime());
    queue.tick();
    transfers.tick();
    assembly.tick();
    bodies.tick();
    serving.tick();
    role.tick();
    if (isAdmitting()) {
      observations.tick();
    }
  }
}
