package org.ubipri.prisec.coap.exchange;

import java.net.InetSocketAddress;
import org.eclipse.californium.core.network.Endpoint;
import org.jspecify.annotations.Nullable;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

record ListenerPair(ProtectionListener first, ProtectionListener second)
    implements ProtectionListener {
  @Override
  public void refused(Refusal refusal) {
    first.refused(refusal);
    second.refused(refusal);
  }

  @Override
  public void offered(String device, Offer offer, @Nullable Environment listener) {
    first.offered(device, offer, listener);
    second.offered(device, offer, listener);
  }

  @Override
  public void heard(String device, InetSocketAddress address, Endpoint endpoint) {
    first.heard(device, address, endpoint);
    second.heard(device, address, endpoint);
  }

  @Override
  public void opened(String device, TransportSuite suite, @Nullable Environment listener) {
    first.opened(device, suite, listener);
    second.opened(device, suite, listener);
  }

  @Override
  public void granted(String device, Decision decision) {
    first.granted(device, decision);
    second.granted(device, decision);
  }

  @Override
  public void challenged(String device) {
    first.challenged(device);
    second.challenged(device);
  }

  @Override
  public void rotationDue(String device) {
    first.rotationDue(device);
    second.rotationDue(device);
  }
}
