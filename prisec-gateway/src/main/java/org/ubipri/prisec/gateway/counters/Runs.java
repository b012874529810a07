package org.ubipri.prisec.gateway.counters;

import java.util.concurrent.CompletionStage;
import org.ubipri.prisec.coap.context.ContextStore;
import org.ubipri.prisec.coap.context.TenureStore;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;

/** The records that keep a request from running again after a restart, or on another replica. */
public interface Runs extends AutoCloseable {
  TenureStore tenures();

  /** As in {@link ContextStore}. */
  CompletionStage<Boolean> claim(LoadedDevice device, long number, boolean hasEffect);

  /** As in {@link ContextStore}. */
  CompletionStage<Boolean> claimUnchallenged(
      LoadedDevice device, long number, boolean mustBeHighest);

  @Override
  void close();
}
