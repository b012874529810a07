package org.ubipri.prisec.coap.exchange;

import java.security.Principal;
import org.eclipse.californium.core.coap.Message;
import org.eclipse.californium.core.server.resources.CoapExchange;
import org.eclipse.californium.elements.EndpointContext;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.cipher.Cipher;
import org.ubipri.prisec.policy.AccessContext;

/**
 * The authenticated device behind a message, as the server saw it when the message arrived.
 *
 * @param device the name under which it was enrolled
 * @param access its level, and the stricter of its own and the listener's environment
 * @param cipher the cipher that protected the message, or that stands for its suite in a policy
 * @param suite null unless the message came over a {@link SecureTransport}
 * @param forwardSecret whether a recording of it stays closed if the device's secret is taken later
 */
public record Peer(
    String device,
    AccessContext access,
    Cipher cipher,
    @Nullable TransportSuite suite,
    boolean forwardSecret)
    implements Principal {
  /** For a message under OSCORE, without forward secrecy. */
  public Peer(String device, AccessContext access, Cipher cipher) {
    this(device, access, cipher, null, false);
  }

  /** The name of what protected the message: its suite, or else its cipher. */
  public String protection() {
    return suite == null ? cipher.toString() : suite.name();
  }

  /**
   * The device that sent the request which a resource is handling.
   *
   * @throws IllegalArgumentException if it did not arrive at a PRISEC server's endpoint
   */
  public static Peer of(CoapExchange exchange) {
    return of(exchange.advanced().getRequest());
  }

  /**
   * The device that sent a request or a response.
   *
   * @throws IllegalArgumentException if it did not arrive at a PRISEC server's endpoint
   */
  public static Peer of(Message message) {
    EndpointContext source = message.getSourceContext();
    if (source != null && source.getPeerIdentity() instanceof Peer peer) {
      return peer;
    }
    throw new IllegalArgumentException("The message did not arrive at a PRISEC server's endpoint");
  }

  @Override
  public String getName() {
    return device;
  }
}
