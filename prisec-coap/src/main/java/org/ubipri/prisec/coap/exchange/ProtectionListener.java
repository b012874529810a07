package org.ubipri.prisec.coap.exchange;

import java.net.InetSocketAddress;
import org.eclipse.californium.core.network.Endpoint;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

/**
 * Hears what the protection does, for metrics and audit logs. Methods run on Californium's threads,
 * and anyone can cause a refusal, so they must be quick and keep bounded state.
 */
public interface ProtectionListener {

  /** A message was refused or dropped. */
  default void refused(Refusal refusal) {}

  /**
   * A device asked for a grant, which it may yet be refused.
   *
   * @param listener the environment that the endpoint is tied to, if any
   */
  default void offered(String device, Offer offer, @Nullable Environment listener) {}

  /**
   * A request of a device has verified and is no replay, though it may yet be refused. Requests to
   * the device should leave by this endpoint.
   */
  default void heard(String device, InetSocketAddress address, Endpoint endpoint) {}

  /** A device was asked for an Echo, since its replay window is not known. */
  default void challenged(String device) {}

  /**
   * A device has proved itself to a {@link SecureTransport}, though its requests may yet be
   * refused.
   *
   * @param listener the environment that the endpoint is tied to, if any
   */
  default void opened(String device, TransportSuite suite, @Nullable Environment listener) {}

  /** The server gave a device a grant. */
  default void granted(String device, Decision decision) {}

  /** A base context has reached a usage limit. It keeps working, but should be rotated. */
  default void rotationDue(String device) {}

  /** One that tells this listener of each event, and then {@code next}. */
  default ProtectionListener andThen(ProtectionListener next) {
    return new ListenerPair(this, next);
  }
}
