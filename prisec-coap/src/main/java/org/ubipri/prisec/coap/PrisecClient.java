package org.ubipri.prisec.coap;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.eclipse.californium.core.CoapClient;
import org.eclipse.californium.core.coap.Request;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.AddressEndpointContext;
import org.eclipse.californium.elements.util.ClockUtil;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.Prisec;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.coap.context.DeviceContext;
import org.ubipri.prisec.coap.exchange.ProtectionException;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.internal.client.ClientCall;
import org.ubipri.prisec.coap.internal.endpoint.ClientRole;
import org.ubipri.prisec.coap.internal.session.GrantHolder;
import org.ubipri.prisec.coap.internal.session.Reporter;
import org.ubipri.prisec.error.UnavailableException;
import org.ubipri.prisec.internal.wiring.Wiring;
import org.ubipri.prisec.selection.Offer;

/**
 * A device's protected link to one server. It gets and renews grants by itself, so that callers use
 * Californium's client as they always have.
 *
 * <pre>{@code
 * try (CredentialsFile credentials = CredentialsFile.open(path);
 *     PrisecClient client = PrisecClient.builder(prisec, credentials).build()) {
 *   client.coapClient("coap://gateway/readings").post("21.5", TEXT_PLAIN);
 * }
 * }</pre>
 *
 * <p>A refusal by policy is a 4.03 response. A request that ends with no protected response fails
 * with a {@link ProtectionException}, or times out. It is safe for concurrent use.
 */
public final class PrisecClient implements AutoCloseable {
  private final GrantHolder grants;
  private final ClientRole role;
  private final Endpoint endpoint;

  private PrisecClient(Builder builder) {
    SecureRandom random = new SecureRandom();
    Offer offer = builder.offer != null ? builder.offer : builder.prisec.offer();
    this.grants =
        new GrantHolder(
            builder.context,
            builder.usesGrants ? offer : null,
            Wiring.backendsOf(builder.prisec),
            random);
    this.role = new ClientRole(grants);
    Reporter reporter = new Reporter(builder.listener, ClockUtil.nanoRealtime());
    this.endpoint = builder.transport.protect(role, reporter, random).coap();
  }

  /**
   * Starts on a client.
   *
   * @param prisec brings this device's profile, ciphers and backends
   * @param context serves this client alone; the caller closes it after the client
   */
  public static Builder builder(Prisec prisec, DeviceContext context) {
    return new Builder(prisec, context);
  }

  /**
   * Lets an unsafe request be sent again when it is unknown whether it ran, as after a server's
   * restart. GET and FETCH always are.
   */
  public static Request repeatable(Request request) {
    ClientCall.of(request).markRepeatable();
    return request;
  }

  /**
   * A Californium client for a URI on the server. It starts the endpoint if need be.
   *
   * @throws UnavailableException if the socket cannot be opened
   */
  public CoapClient coapClient(String uri) {
    start();
    return new CoapClient(uri).setEndpoint(endpoint);
  }

  /** The endpoint. Add it to a {@code CoapServer} before it starts, to serve resources as well. */
  public Endpoint endpoint() {
    return endpoint;
  }

  /**
   * Gets a grant now, rather than with the first request, and keeps one from then on. A device that
   * serves resources needs this, since the server can reach it only under a grant.
   *
   * @return the cipher, or a failure with a {@link ProtectionException}
   */
  public CompletableFuture<Cipher> connect(InetSocketAddress server) {
    start();
    return role.connect(new AddressEndpointContext(server))
        .thenApply(session -> session.context().cipher());
  }

  /**
   * Says that the device has moved to another network. Nothing more is sent under the old grant;
   * the client gets a new one and restores its observations.
   */
  public void networkChanged() {
    role.networkChanged();
  }

  /** The cipher of the next request; empty if a grant must be got first. */
  public Optional<Cipher> cipher() {
    return Optional.ofNullable(grants.usable(ClockUtil.nanoRealtime()))
        .map(session -> session.context().cipher());
  }

  /** Closes the socket, stops the endpoint's threads and erases the grants. */
  @Override
  public void close() {
    role.close();
    endpoint.destroy();
    grants.eraseKeys();
  }

  private void start() {
    try {
      endpoint.start();
    } catch (IOException e) {
      throw new UnavailableException("Cannot open the client's socket: " + e.getMessage(), e);
    }
  }

  /** Not safe for concurrent use. */
  public static final class Builder {
    private final Prisec prisec;
    private final DeviceContext context;
    private Transport transport = Transport.udp(new InetSocketAddress(0));
    private ProtectionListener listener = new ProtectionListener() {};
    private @Nullable Offer offer;
    private boolean usesGrants = true;

    private Builder(Prisec prisec, DeviceContext context) {
      this.prisec = prisec;
      this.context = context;
    }

    /** Replaces the default, which is any free UDP port. */
    public Builder transport(Transport value) {
      transport = value;
      return this;
    }

    /** Replaces {@link Prisec#offer}, for instance to give a message size or a higher floor. */
    public Builder offer(Offer value) {
      offer = value;
      return this;
    }

    /** Sends everything under the base context, for an OSCORE server that knows no grants. */
    public Builder withoutGrants() {
      usesGrants = false;
      return this;
    }

    /** Hears of every message that is dropped. */
    public Builder listener(ProtectionListener value) {
      listener = value;
      return this;
    }

    public PrisecClient build() {
      return new PrisecClient(this);
    }
  }
}
