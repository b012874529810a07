package org.ubipri.prisec.coap;

import java.security.Principal;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.coap.Response;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.core.network.Exchange;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.EndpointContext;
import org.eclipse.californium.elements.config.Configuration;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.exchange.AccessResolver;
import org.ubipri.prisec.coap.exchange.CopyCheck;
import org.ubipri.prisec.coap.exchange.Peer;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.exchange.Receipt;
import org.ubipri.prisec.coap.exchange.SecureTransport;
import org.ubipri.prisec.coap.exchange.Throttle;
import org.ubipri.prisec.coap.internal.bounds.Perishable;
import org.ubipri.prisec.coap.internal.endpoint.ChannelEndpoint;
import org.ubipri.prisec.coap.internal.endpoint.KeyExchanges;
import org.ubipri.prisec.coap.internal.endpoint.ServerEndpoints;
import org.ubipri.prisec.coap.internal.endpoint.ServerRole;
import org.ubipri.prisec.coap.internal.server.RunningRequest;
import org.ubipri.prisec.coap.internal.session.Authority;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.coap.internal.wire.Requests;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.policy.Policy;

/**
 * Protects a Californium server. Its resources stay as they are, see only requests that were
 * verified and allowed, and learn who sent one from {@link Peer#of}.
 *
 * <pre>{@code
 * PrisecServer prisecServer = PrisecServer.builder(prisec, store, places::get).build();
 * coapServer.addEndpoint(prisecServer.endpoint(Transport.udp(address)));
 * }</pre>
 *
 * <p>Build one for each store, and take all endpoints from it. It is safe for concurrent use.
 */
public final class PrisecServer {
  private record DeviceName(String name) implements Principal {
    @Override
    public String getName() {
      return name;
    }
  }

  private final SecureRandom random = new SecureRandom();
  private final Reporter reporter;
  private final Authority authority;
  private final ServerEndpoints listeners;
  private final Throttle throttle;

  private PrisecServer(Builder builder) {
    long now = ClockUtil.nanoRealtime();
    this.throttle = builder.throttle;
    this.reporter = new Reporter(builder.listener, now);
    this.authority =
        new Authority(builder.prisec, builder.store, builder.access, reporter, random, now);
    this.listeners =
        new ServerEndpoints(authority, builder.copies, new KeyExchanges(builder.keyExchanges));
  }

  /**
   * Starts on a server.
   *
   * @param prisec brings the policy, the known profiles and the backends
   * @param store holds the enrolled devices; the caller closes it after the endpoints have stopped
   */
  public static Builder builder(Prisec prisec, ContextStore store, AccessResolver access) {
    return new Builder(prisec, store, access);
  }

  /** A new endpoint, for {@code CoapServer.addEndpoint}, which then starts and stops it. */
  public Endpoint endpoint(Transport transport) {
    return build(transport, null);
  }

  /**
   * A new endpoint on a network of a known kind, such as a guest Wi-Fi. The stricter of this
   * environment and the device's own holds there.
   */
  public Endpoint endpoint(Transport transport, Environment environment) {
    return build(transport, environment);
  }

  /**
   * A new endpoint on a transport that proves devices itself, such as DTLS. Its messages meet the
   * same policy, limits and bounds as those under OSCORE. Its resources must never wait.
   *
   * @param environment that of the transport's network, if it is known
   */
  public Endpoint endpoint(
      SecureTransport transport, Configuration configuration, @Nullable Environment environment) {
    Reporter own = reporter.at(environment);
    return new ChannelEndpoint(listeners, own, throttle, transport, configuration, environment)
        .coap();
  }

  /** Takes effect with the next message. Devices whose decision changes renew by themselves. */
  public void setPolicy(Policy policy) {
    authority.setPolicy(policy);
  }

  /**
   * The destination context for a request to a resource that a device serves, at the address of its
   * last verified message. Empty until it has sent this process one. For a device on a {@link
   * SecureTransport} it is a {@link org.ubipri.prisec.coap.exchange.SessionContext}.
   */
  public Optional<EndpointContext> destinationOf(String device) {
    return listeners
        .channels()
        .latestOf(device)
        .or(
            () ->
                authority
                    .addressOf(device)
                    .map(address -> new AddressEndpointContext(address, new DeviceName(device))));
  }

  /**
   * Begins a clean stop: tells observers, records which requests ran, and leaves new requests
   * unanswered, so that their retransmissions reach the next server. Those under way are still
   * answered. Stopping the endpoints does this too, and waits five seconds for unsafe requests;
   * call it first if you want to wait longer. An endpoint that is stopped and started admits again.
   */
  public void stopAdmitting() {
    listeners.stopAdmitting();
  }

  /**
   * A UUID that is the same for every copy of an unsafe request, and differs from that of any
   * other. Only a request that its device marked repeatable, or that a {@link CopyCheck} covers,
   * can have copies. Empty for GET and FETCH.
   *
   * @throws IllegalArgumentException if it did not arrive at a PRISEC server's endpoint
   */
  public static Optional<String> idempotencyKeyOf(Request request) {
    RunningRequest running = RunningRequest.of(request);
    return Requests.isSafe(request)
        ? Optional.empty()
        : Optional.of(running.idempotencyKey().toString());
  }

  /**
   * What a resource that a {@link CopyCheck} covers must store with the request. Empty if its
   * device has no way to send a copy, as with a stock client.
   *
   * @throws IllegalArgumentException if it did not arrive at a PRISEC server's endpoint
   */
  public static Optional<Receipt> receiptOf(Request request) {
    return RunningRequest.of(request).receipt();
  }

  /**
   * Whether the request may have run before, and was let in only because a {@link CopyCheck} covers
   * it. Ask this if what that covers can change while a request is on its way.
   *
   * @throws IllegalArgumentException if it did not arrive at a PRISEC server's endpoint
   */
  public static boolean isCopyInDoubt(Request request) {
    return RunningRequest.of(request).isCopyInDoubt();
  }

  /**
   * Applies the current level, environment and policy to a request that has waited in a queue of
   * yours. If it is empty, the device has been answered, and the request <b>must not</b> run.
   *
   * @return the device as it stands now
   * @throws IllegalArgumentException if it did not arrive at a PRISEC server's endpoint
   */
  public static Optional<Peer> readmit(Exchange exchange) {
    return RunningRequest.of(exchange.getRequest()).repeatFor(exchange);
  }

  /**
   * Keeps a response to a GET from going out again once {@code holds} gives false. It is then not
   * retransmitted, a retransmitted request is refused as a replay, and a request for a later block
   * reaches the resource. Call it before you send the response.
   *
   * @param holds runs on the threads that read datagrams, so it must be quick
   */
  public static void repeatOnlyWhile(Response response, BooleanSupplier holds) {
    response.addMessageObserver(new Perishable(holds));
  }

  private Endpoint build(Transport transport, @Nullable Environment environment) {
    Reporter own = reporter.at(environment);
    ServerRole role = new ServerRole(listeners, own, throttle, environment);
    return transport.protect(role, own, random).coap();
  }

  /** Not safe for concurrent use. */
  public static final class Builder {
    private final Prisec prisec;
    private final ContextStore store;
    private final AccessResolver access;
    private ProtectionListener listener = new ProtectionListener() {};
    private Throttle throttle = new Throttle() {};
    private @Nullable CopyCheck copies;
    private @Nullable Executor keyExchanges;

    private Builder(Prisec prisec, ContextStore store, AccessResolver access) {
      this.prisec = prisec;
      this.store = store;
      this.access = access;
    }

    /** Hears of every refusal and grant. Refusals are logged with or without one. */
    public Builder listener(ProtectionListener value) {
      listener = value;
      return this;
    }

    /** Sets rate limits. By default there are none. */
    public Builder throttle(Throttle value) {
      throttle = value;
      return this;
    }

    /** Names the resources that drop copies. By default there are none. */
    public Builder copyCheck(CopyCheck value) {
      copies = value;
      return this;
    }

    /**
     * Runs the key exchanges of grants. By default, threads of the server's own do, one for each
     * core. It must run each task that it accepts, and should not be one that carries traffic.
     */
    public Builder keyExchangeExecutor(Executor value) {
      keyExchanges = value;
      return this;
    }

    public PrisecServer build() {
      return new PrisecServer(this);
    }
  }
}
