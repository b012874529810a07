package org.ubipri.prisec.coap.internal.endpoint;

import org.ubipri.prisec.coap.internal.client.SessionSource;
import org.ubipri.prisec.coap.internal.server.ServingRules;

/** What differs between a server and a client. The layers, and all that they do, are the same. */
public interface EndpointRole extends ServingRules, SessionSource {

  /** Called once, before the endpoint starts. */
  void attach(ProtectedEndpoint endpoint);

  /**
   * Called when the endpoint admits no more requests, and is about to close its socket.
   *
   * @param patient whether its threads still run, so that requests under way can be waited for
   */
  default void stop(boolean patient) {}

  /** Called when the endpoint is destroyed. */
  default void detach() {}

  /** Called about once a second. */
  void tick();
}
