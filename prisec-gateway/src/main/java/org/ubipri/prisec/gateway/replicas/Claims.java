package org.ubipri.prisec.gateway.replicas;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.ubipri.prisec.gateway.common.Batches;
import org.ubipri.prisec.gateway.devices.Device;
import org.ubipri.prisec.gateway.devices.cache.LoadedDevice;

/**
 * Asks the database whether another replica has accepted a request under a base context. One commit
 * serves all that arrived during the last, and no CoAP thread waits for it.
 */
final class Claims implements AutoCloseable {
  private record Claim(
      LoadedDevice loaded, long number, boolean mustBeHighest, AtomicBoolean isFirst) {}

  private final Batches<Claim> waiting = new Batches<>("claims", Integer.MAX_VALUE, this::settle);
  private final SharedContexts contexts;

  Claims(SharedContexts contexts) {
    this.contexts = contexts;
  }

  CompletableFuture<Boolean> claim(LoadedDevice loaded, long number, boolean mustBeHighest) {
    Claim claim = new Claim(loaded, number, mustBeHighest, new AtomicBoolean());
    return waiting.add(claim).thenApply(settled -> claim.isFirst().get());
  }

  private void settle(List<Claim> batch) {
    // Around a rotation a device can be here with two secrets, of which only the later counts.
    Map<String, LoadedDevice> holders = new HashMap<>();
    batch.forEach(claim -> holders.put(claim.loaded().id(), claim.loaded()));
    Map<Device, Long> highest = new HashMap<>();
    Set<String> withoutWindow = new HashSet<>();
    List<Claim> current = new ArrayList<>();
    for (Claim claim : batch) {
      Device latest = Objects.requireNonNull(holders.get(claim.loaded().id())).device();
      if (latest.credential().equals(claim.loaded().device().credential())) {
        highest.merge(latest, claim.number(), Math::max);
        current.add(claim);
        if (claim.mustBeHighest()) {
          withoutWindow.add(latest.id());
        }
      }
    }
    Map<String, Long> heldAbove = contexts.claim(highest, withoutWindow);
    for (Claim claim : current) {
      claim
          .isFirst()
          .set(claim.number() > heldAbove.getOrDefault(claim.loaded().id(), Long.MAX_VALUE));
    }
  }

  @Override
  public void close() {
    waiting.close();
  }
}
