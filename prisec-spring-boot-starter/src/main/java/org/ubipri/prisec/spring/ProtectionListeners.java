package org.ubipri.prisec.spring;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.ubipri.prisec.coap.exchange.ProtectionListener;
import org.ubipri.prisec.coap.exchange.Refusal;
import org.ubipri.prisec.policy.Environment;
import org.ubipri.prisec.selection.Decision;
import org.ubipri.prisec.selection.Offer;

/** Passes each event on to every listener bean, even if an earlier one fails. */
record ProtectionListeners(List<ProtectionListener> all) implements ProtectionListener {
  private static final Logger LOG = LoggerFactory.getLogger(ProtectionListeners.class);

  @Override
  public void refused(Refusal refusal) {
    tell(listener -> listener.refused(refusal));
  }

  @Override
  public void offered(String device, Offer offer, @Nullable Environment tie) {
    tell(listener -> listener.offered(device, offer, tie));
  }

  @Override
  public void granted(String device, Decision decision) {
    tell(listener -> listener.granted(device, decision));
  }

  @Override
  public void challenged(String device) {
    tell(listener -> listener.challenged(device));
  }

  @Override
  public void rotationDue(String device) {
    tell(listener -> listener.rotationDue(device));
  }

  private void tell(Consumer<ProtectionListener> event) {
    for (ProtectionListener listener : all) {
      try {
        event.accept(listener);
      } catch (RuntimeException e) {
        LOG.debug("A protection listener failed", e);
      }
    }
  }
}
