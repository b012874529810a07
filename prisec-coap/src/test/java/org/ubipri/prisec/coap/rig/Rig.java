package org.ubipri.prisec.coap.rig;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import org.eclipse.californium.core.CoapServer;
import org.eclipse.californium.core.config.CoapConfig;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.config.Configuration;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.PrisecClient;
import org.ubipri.prisec.coap.PrisecServer;
import org.ubipri.prisec.coap.Transport;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.Credentials;
import org.ubipri.prisec.coap.context.DeviceContext;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.CopyCheck;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.exchange.Reason;
import org.ubipri.prisec.coap.exchange.Refusal;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.policy.AccessContext;
import org.ubipri.prisec.policy.AccessLevel;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

/**
 * The real server and clients, on the real Californium stack, in virtual time and without sockets.
 */
public final class Rig implements AutoCloseable, ProtectionListener {
  /** Floors of 128, 192 and 256 bits under the default policy, and none. */
  public static final AccessContext OFFICE =
      AccessContext.of(AccessLevel.BASIC, Environment.PRIVATE);

  public static final AccessContext THEATRE =
      AccessContext.of(AccessLevel.GUEST, Environment.PUBLIC);
  public static final AccessContext HOME = AccessContext.of(AccessLevel.ADMIN, Environment.PRIVATE);
  public static final AccessContext VAULT =
      AccessContext.of(AccessLevel.BLOCKED, Environment.RESTRICTED);

  /** One family, so that the cipher shows the floor. */
  public static final Offer AES = Offer.any().withCiphersNamed("AES");

  private static final Prisec SHARED = Prisec.builder().build();

  private final VirtualTime time = new VirtualTime();
  private final Network network = new Network(time);
  private final MemoryStore store = new MemoryStore();
  private final Resources resources = new Resources();
  private final InetSocketAddress serverAddress = network.newAddress();
  private final Map<String, AccessContext> places = new HashMap<>();
  private final List<Refusal> refusals = new ArrayList<>();
  private final List<Cipher> grants = new ArrayList<>();
  private final List<String> rotationsDue = new ArrayList<>();
  private final List<Runnable> cleanUp = new ArrayList<>();
  private final List<Network.Port> serverPorts = new ArrayList<>();
  private final Prisec prisec;
  private PrisecServer server;
  private CopyCheck copies;
  private Executor keyExchanges = time;
  private CoapServer coapServer;

  public Rig() {
    this(SHARED);
  }

  public Rig(Prisec prisec) {
    this.prisec = prisec;
    restartServer();
  }

  /** Without Californium's own random choices, so that every run takes the same course. */
  public static Configuration configuration() {
    return Transport.defaultConfiguration()
        .set(CoapConfig.ACK_INIT_RANDOM, 1f)
        .set(CoapConfig.MAX_ACTIVE_PEERS, 100)
        .set(CoapConfig.USE_RANDOM_MID_START, false);
  }

  /** Kills the server if it runs, and starts one that knows only what the store does. */
  public void restartServer() {
    restartServer(store);
  }

  public void restartServer(ContextStore contexts) {
    restartServer(contexts, places::get, new Throttle() {});
  }

  public void restartServer(ContextStore contexts, AccessResolver access, Throttle throttle) {
    killServer();
    store.tenureTable().endAll();
    startServer(contexts, access, throttle);
  }

  /** Kills the server, and has a replica take its address, which cannot know that it is dead. */
  public void failOver() {
    killServer();
    startServer(store, places::get, new Throttle() {});
  }

  /** Has a replica take the server's address, and returns the one at which the server lives on. */
  public InetSocketAddress moveToReplica() {
    Network.Port port = serverPorts.get(0);
    port.rebind();
    serverPorts.clear();
    startServer(store, places::get, new Throttle() {});
    return port.getAddress();
  }

  private void startServer(ContextStore contexts, AccessResolver access, Throttle throttle) {
    PrisecServer.Builder builder =
        PrisecServer.builder(prisec, contexts, access)
            .listener(this)
            .throttle(throttle)
            .keyExchangeExecutor(task -> keyExchanges.execute(task));
    server = (copies == null ? builder : builder.copyCheck(copies)).build();
    coapServer = start(server.endpoint(listenAt(serverAddress)), resources);
  }

  /** For the servers that start from now on. */
  public void checkCopiesWith(CopyCheck check) {
    copies = check;
  }

  public void exchangeKeysOn(Executor executor) {
    keyExchanges = executor;
  }

  public void killServer() {
    if (coapServer != null) {
      serverPorts.forEach(Network.Port::stop);
      serverPorts.clear();
      store.tenureTable().cutOffDuring(coapServer::destroy);
    }
  }

  /** Stops the server cleanly, without waiting for the requests under way. */
  public void stopServer() {
    coapServer.destroy();
  }

  private Transport listenAt(InetSocketAddress address) {
    Network.Port port = network.port(address);
    serverPorts.add(port);
    return transportOn(port);
  }

  /** Adds a listener that is tied to an environment. */
  public InetSocketAddress listenIn(Environment environment) {
    InetSocketAddress address = network.newAddress();
    Endpoint endpoint = server.endpoint(listenAt(address), environment);
    coapServer.addEndpoint(endpoint);
    try {
      endpoint.start();
    } catch (IOException e) {
      throw new AssertionError(e);
    }
    return address;
  }

  /** Enrols a device, which starts in the office. */
  public Credentials enrol(String name, Cipher baseCipher) {
    return enrol(name, Credentials.generate(baseCipher));
  }

  public Credentials enrol(String name, Credentials credentials) {
    move(name, OFFICE);
    return store.put(name, credentials);
  }

  /** Starts a client that offers AES, enrolling it first if it is new. */
  public Device device(String name) {
    return device(name, builder -> builder.offer(AES));
  }

  /** Starts a client that knows no grants. */
  public Device stockDevice(String name) {
    return device(name, PrisecClient.Builder::withoutGrants);
  }

  public Device device(String name, UnaryOperator<PrisecClient.Builder> settings) {
    if (store.find(name).isEmpty()) {
      enrol(name, Cipher.CHACHA20_POLY1305);
    }
    return device(
        store.deviceSideOf(store.credentialsOf(name)),
        network.newAddress(),
        serverAddress,
        settings);
  }

  public Device device(
      DeviceContext context,
      InetSocketAddress address,
      InetSocketAddress listener,
      UnaryOperator<PrisecClient.Builder> settings) {
    Network.Port port = network.port(address);
    PrisecClient client =
        settings.apply(PrisecClient.builder(prisec, context).transport(transportOn(port))).build();
    Resources served = new Resources();
    start(client.endpoint(), served);
    return new Device(this, client, port, listener, served);
  }

  /** The server as a client of a device's resources. */
  public Caller serverCalling(String device) {
    return new Caller(
        this, coapServer.getEndpoints().get(0), () -> server.destinationOf(device).orElseThrow());
  }

  public AccessContext placeOf(String device) {
    return places.get(device);
  }

  public void move(String device, AccessContext place) {
    places.put(device, place);
  }

  /** Lets what is under way finish, and the once-a-second housekeeping run. */
  public void pause() {
    time.advance(Duration.ofMillis(1500));
  }

  /** Delivers a datagram from anyone, and returns what is sent to its sender in reply. */
  public List<Datagram> inject(Datagram datagram) {
    int before = network.sentTo(datagram.from()).size();
    network.deliver(datagram);
    time.advance(Duration.ofMillis(50));
    return network.sentTo(datagram.from()).stream().skip(before).toList();
  }

  private Transport transportOn(Network.Port port) {
    return Transport.of(port).withConfiguration(configuration());
  }

  private CoapServer start(Endpoint endpoint, Resources served) {
    CoapServer started = new CoapServer(configuration());
    served.addTo(started);
    started.setExecutors(time, time, true);
    started.addEndpoint(endpoint);
    started.start();
    return started;
  }

  void onClose(Runnable action) {
    cleanUp.add(action);
  }

  @Override
  public void close() {
    cleanUp.forEach(Runnable::run);
    time.close();
  }

  @Override
  public void refused(Refusal refusal) {
    refusals.add(refusal);
  }

  @Override
  public void granted(String device, Decision decision) {
    grants.add(decision.cipher());
  }

  @Override
  public void rotationDue(String device) {
    rotationsDue.add(device);
  }

  public VirtualTime time() {
    return time;
  }

  public Network network() {
    return network;
  }

  public MemoryStore store() {
    return store;
  }

  public Resources resources() {
    return resources;
  }

  public PrisecServer server() {
    return server;
  }

  public InetSocketAddress serverAddress() {
    return serverAddress;
  }

  public List<Refusal> refusals() {
    return refusals;
  }

  public List<Reason> reasons() {
    return refusals.stream().map(Refusal::reason).toList();
  }

  /** The cipher of each grant that the server has issued. */
  public List<Cipher> grants() {
    return grants;
  }

  public List<String> rotationsDue() {
    return rotationsDue;
  }
}
