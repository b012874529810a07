package org.ubipri.prisec.coap.exchange;

import java.net.InetSocketAddress;
import org.eclipse.californium.core.network.Endpoint;
import org.eclipse.californium.elements.EndpointContext;

/**
 * The source or destination of a message on a {@link SecureTransport}. Californium keeps all that
 * it knows of a peer by address, so {@code getPeerAddress} gives one that stands for the session
 * alone.
 */
public interface SessionContext extends EndpointContext {
  /** Where the device is, for the context of any message. */
  static InetSocketAddress addressOf(EndpointContext context) {
    return context instanceof SessionContext it
        ? it.transportSession().address()
        : context.getPeerAddress();
  }

  SecureTransport.Session transportSession();

  /** The only one that can send in this session. */
  Endpoint endpoint();
}
