package org.ubipri.prisec.coap.internal.bounds;

import java.net.InetSocketAddress;
import org.eclipse.californium.elements.AddressEndpointContext;

/** A source that has nothing of OSCORE's, as that of another kind of listener would. */
final class NamedSource extends AddressEndpointContext implements RequestSource {
  private final String device;

  NamedSource(InetSocketAddress address, String device) {
    super(address);
    this.device = device;
  }

  @Override
  public String device() {
    return device;
  }

  @Override
  public Object request() {
    return this;
  }

  @Override
  public boolean sharesTransferWith(RequestSource next) {
    return device.equals(next.device());
  }
}
